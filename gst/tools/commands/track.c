#include "gst/tools/command.h"

static Setting settings[] = {
  { "max-tracks", "N", "The most points to follow at a time (500)", "tracker" },
  { NULL },
};

static gboolean
run (Job *job, GError **error)
{
  guint max_tracks;

  job->output->overlay = job->output->is_single ? "" : "trail=10 color-by=id";
  if (!job_build (job, error,
                  "in. ! clconvert video-direction=auto ! clharris name=detector method=min-eigen "
                  "! " SHORT_QUEUE " ! cltrack name=tracker max-tracks=500 ! out."))
    return FALSE;

  g_object_get (pipeline_get (job->pipeline, "tracker"), "max-tracks", &max_tracks, NULL);
  g_object_set (pipeline_get (job->pipeline, "detector"), "max-corners", max_tracks, NULL);
  return job_play (job, job->pipeline, "Tracking", error);
}

const Command command_track = {
  .name = "track",
  .summary = "Find corners and follow them from frame to frame",
  .examples = "  gst-cl track in.mp4 tracks.jsonl\n"
              "  gst-cl track in.mp4 tracks.mp4\n"
              "  gst-cl track photo.jpg corners.png",
  .arguments = TAKES_ONE,
  .outputs = OUTPUT_JSON | OUTPUT_CSV | OUTPUT_FRAMES,
  .settings = { settings },
  .analyses = TRUE,
  .run = run,
};
