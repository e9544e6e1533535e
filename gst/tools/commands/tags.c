#include "gst/tools/command.h"
#include "gst/tools/lens.h"

#include <gst/cl/cl.h>

enum { SIZE };

static Setting settings[] = {
  [SIZE] = { "size", "METRES", "The side of the black square, for poses. Needs --calibration",
             "finder" },
  { "family", "NAME", "tag36h11 (default), tag25h9, tag16h5, or aruco-4x4 to aruco-7x7", "finder" },
  { "max-id", "N", "Leave out higher ids", "finder" },
  { "max-hamming", "BITS", "The number of wrong bits that may be corrected", "finder" },
  { NULL },
};

static GstPadProbeReturn
count_tags (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  g_autoptr (GPtrArray) tags = gst_cl_buffer_get_tags (info->data, NULL);

  if (tags)
    *(guint *) count += tags->len;
  return GST_PAD_PROBE_OK;
}

static gboolean
run (Job *job, GError **error)
{
  gboolean has_lens = lens_settings[LENS_CALIBRATION].value != NULL;
  guint n_tags = 0;

  if (settings[SIZE].value && !has_lens)
    return FAIL_USAGE (error, "--size needs --calibration FILE.");

  job->output->overlay = "";
  job->output->writer = "content=tags";
  if (!job_build (job, error, "in. ! %s clconvert video-direction=auto ! cltag name=finder ! out.",
                  has_lens ? "clundistort name=lens remap=false !" : ""))
    return FALSE;

  pipeline_probe (job->pipeline, "out", count_tags, &n_tags);
  if (!job_play (job, job->pipeline, "Searching", error))
    return FALSE;
  job->summary = g_strdup_printf ("with %u %s", n_tags, n_tags == 1 ? "tag" : "tags");
  return TRUE;
}

const Command command_tags = {
  .name = "tags",
  .summary = "Find AprilTag and ArUco markers, and their poses",
  .examples = "  gst-cl tags photo.jpg marked.png\n"
              "  gst-cl tags --family aruco-4x4 in.mp4 tags.csv\n"
              "  gst-cl tags --calibration camera.yaml --size 0.16 /dev/video0 -",
  .arguments = TAKES_ONE,
  .outputs = OUTPUT_JSON | OUTPUT_CSV | OUTPUT_FRAMES,
  .settings = { settings, lens_settings },
  .analyses = TRUE,
  .run = run,
};
