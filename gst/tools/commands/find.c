#include "gst/tools/command.h"

#include <gst/cl/cl.h>
#include <math.h>

/* A photo may show its subject at any size, beyond what clorb's levels span. So it is scaled to
 * this side for clorb, and back again, so that the results are in its own pixels. */
#define PICTURE_SIDE 640

/* The low threshold finds a faint picture, and the grid keeps strong clutter from taking all. */
#define DESCRIBE_FRAME "clorb fast-threshold=5 max-features=0 grid=<16,9> cell-features=30"
#define DESCRIBE_PICTURE "clorb fast-threshold=5 max-features=2000"

static GstPadProbeReturn
count_found (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  GstClFrameMotion motion;

  if (gst_cl_buffer_get_motion (info->data, &motion, NULL) && motion.found)
    ++*(guint *) count;
  return GST_PAD_PROBE_OK;
}

static gboolean
run (Job *job, GError **error)
{
  const Input *picture = job->other;
  int width = picture->is_sideways ? picture->info.height : picture->info.width;
  int height = picture->is_sideways ? picture->info.width : picture->info.height;
  double scale = (double) PICTURE_SIDE / MAX (width, height);
  guint n_found = 0;

  if (input_count_pictures (picture) != 1)
    return FAIL (error, "%s: It is not a single picture. The picture to find comes first.",
                 picture->name);

  job->output->overlay = "points=none";
  job->output->writer = "content=motion";
  if (!job_build (
          job, error,
          "clmatch name=matcher ! clmotion model=homography threshold=3 ! out. "
          "in. ! clconvert video-direction=auto ! " DESCRIBE_FRAME " ! matcher.sink "
          "other. ! clconvert video-direction=auto method=%s "
          "! video/x-raw,format=GRAY8,width=%d,height=%d ! " DESCRIBE_PICTURE
          " ! clconvert method=nearest ! video/x-raw,width=%d,height=%d ! matcher.reference",
          scale < 1 ? "area" : "bilinear", (int) ceil (width * scale), (int) ceil (height * scale),
          width, height))
    return FALSE;

  pipeline_probe (job->pipeline, "out", count_found, &n_found);
  if (!job_play (job, job->pipeline, "Searching", error))
    return FALSE;
  job->summary = g_strdup_printf ("with the picture in %u", n_found);
  return TRUE;
}

const Command command_find = {
  .name = "find",
  .summary = "Find a flat picture wherever the input shows it",
  .examples = "  gst-cl find poster.jpg in.mp4 outlined.mp4\n"
              "  gst-cl find poster.jpg photos/ found.csv",
  .arguments = TAKES_PICTURE,
  .outputs = OUTPUT_JSON | OUTPUT_CSV | OUTPUT_FRAMES,
  .analyses = TRUE,
  .run = run,
};
