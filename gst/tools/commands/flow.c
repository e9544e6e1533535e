#include "gst/tools/command.h"

#include <math.h>

/* Middlebury's format has these four letters, the width, the height, and x and y for each pixel. */
#define FLO_MAGIC "PIEH"
#define FLO_UNKNOWN 1e10f

static Setting settings[] = {
  { "preset", "NAME", "accurate (default) or fast", "flow" },
  { NULL },
};

static double range;

static const GOptionEntry options[] = {
  { "range", 0, 0, G_OPTION_ARG_DOUBLE, &range,
    "The motion that gets the strongest colour (it follows the data)", "PIXELS" },
  { NULL },
};

static GBytes *
encode_flo (GstSample *map, gpointer unused)
{
  GstBuffer *buffer = gst_sample_get_buffer (map);
  struct {
    char magic[4];
    gint32 width, height;
    float motion[];
  } * file;
  gsize size = gst_buffer_get_size (buffer);

  file = g_malloc (sizeof *file + size);
  g_autoptr (GBytes) bytes = g_bytes_new_take (file, sizeof *file + size);
  if (gst_buffer_extract (buffer, 0, file->motion, size) != size)
    return NULL;

  memcpy (file->magic, FLO_MAGIC, sizeof file->magic);
  gst_structure_get (gst_caps_get_structure (gst_sample_get_caps (map), 0), "width", G_TYPE_INT,
                     &file->width, "height", G_TYPE_INT, &file->height, NULL);
  for (gsize i = 0; i < size / sizeof (float); i++) {
    if (isnan (file->motion[i]))
      file->motion[i] = FLO_UNKNOWN;
  }
  return g_steal_pointer (&bytes);
}

/* Nothing leads to the first frame, so file 0 holds the motion from frame 0 to frame 1. */
static GstPadProbeReturn
drop_first (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  gst_pad_remove_probe (pad, info->id);
  return GST_PAD_PROBE_DROP;
}

static gboolean
run (Job *job, GError **error)
{
  Output *output = job->output;

  if (!(range >= 0 && range < G_MAXINT))
    return FAIL_USAGE (error, "--range must be a positive number.");
  if (output->is_single)
    return FAIL (error, "%s: It is a single picture. Name a video, or a folder of two or more.",
                 job->input->name);

  g_autofree char *scale = range > 0 ? g_strdup_printf ("range=<%f>", range) : g_strdup ("");
  g_autofree char *colors = g_strdup_printf ("clcolormap %s ! video/x-raw,format=RGB", scale);
  output->is_single = input_count_pictures (job->input) == 2;
  output->encode = encode_flo;
  output_set_format (output, GST_VIDEO_FORMAT_RGB);
  if (!job_build (job, error, "in. ! clconvert video-direction=auto ! clflow name=flow ! %s ! out.",
                  output->kind == OUTPUT_FLO ? "other/tensors,layout=interleaved" : colors))
    return FALSE;

  if (output->kind & OUTPUT_SERIES)
    pipeline_probe (job->pipeline, "out", drop_first, NULL);
  return job_play (job, job->pipeline, "Measuring flow", error);
}

const Command command_flow = {
  .name = "flow",
  .summary = "Find every pixel's motion from frame to frame",
  .examples = "  gst-cl flow in.mp4 colored.mp4\n"
              "  gst-cl flow frames/ flow/%04d.flo",
  .arguments = TAKES_ONE,
  .outputs = OUTPUT_FRAMES | OUTPUT_FLO,
  .settings = { settings },
  .options = options,
  .analyses = TRUE,
  .run = run,
};
