#include "gst/tools/command.h"
#include "gst/tools/lens.h"

static Setting settings[] = {
  { "fit", "NAME", "calibration (default), crop for no black, or all for every pixel", "lens" },
  { NULL },
};

static gboolean
run (Job *job, GError **error)
{
  if (!job_build (job, error, "in. ! clundistort name=lens method=bicubic ! out."))
    return FALSE;
  return job_play (job, job->pipeline, "Undistorting", error);
}

const Command command_undistort = {
  .name = "undistort",
  .summary = "Remove a lens's distortion",
  .examples = "  gst-cl undistort --calibration camera.yaml in.mp4 straight.mp4\n"
              "  gst-cl undistort --calibration camera.yaml --fit crop photo.jpg straight.png",
  .arguments = TAKES_ONE,
  .outputs = OUTPUT_FRAMES,
  .settings = { lens_settings, settings },
  .required = "calibration",
  .run = run,
};
