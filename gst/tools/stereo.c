#include "gst/tools/stereo.h"

#include "gst/tools/pipeline.h"
#include "gst/tools/report.h"

enum { MAX_DISPARITY };

Setting stereo_settings[] = {
  [MAX_DISPARITY] = { "max-disparity", "PIXELS",
                      "Raise it if near things have no depth (a tenth of the width, 128 to 512)",
                      "matcher" },
  { "min-disparity", "PIXELS", "The other end of the range that is searched (0)", "matcher" },
  { NULL },
};

/* Pictures are paired by their times if they have any, and else by their order. */
static gboolean
pair_inputs (Input *left, Input *right, GError **error)
{
  guint n_left = input_count_pictures (left), n_right = input_count_pictures (right);

  if (n_left == 0 && n_right == 0)
    return TRUE;
  if (n_left == 0 || n_right == 0)
    return FAIL (error, "The two views must both be videos, or both be pictures.");

  gboolean left_has_times = left->pictures->rate == 0;
  if (left_has_times != (right->pictures->rate == 0))
    return FAIL (error, "Only one view's pictures are named by their times. Add --fps.");
  if (!left_has_times && n_left != n_right)
    return FAIL (error, "%s has %u pictures and %s has %u, so they cannot be paired.", left->name,
                 n_left, right->name, n_right);
  left->pictures->origin = right->pictures->origin =
      MIN (left->pictures->origin, right->pictures->origin);
  return TRUE;
}

/* The calibration describes a half, which is what picture=frame says. */
static gboolean
build_from_halves (Job *job, const char *description, GError **error)
{
  int width = job->input->info.width;

  if (width % 2 != 0)
    return FAIL (error, "%s: Its width of %d is odd, so it has no two halves.", job->input->name,
                 width);
  *(job->input->is_sideways ? &job->output->info.height : &job->output->info.width) /= 2;
  return job_build (job, error,
                    "in. ! tee name=both "
                    "both. ! " SHORT_QUEUE " ! clconvert roi=<0,0,%d,%d> ! lens. "
                    "both. ! " SHORT_QUEUE " ! clconvert roi=<%d,0,%d,%d> ! right-lens. "
                    "clundistort name=lens rectify=true picture=frame "
                    "clundistort name=right-lens rectify=true picture=frame %s",
                    width / 2, job->input->info.height, width / 2, width / 2,
                    job->input->info.height, description);
}

static gboolean
build_from_two (Job *job, const char *description, GError **error)
{
  if (!pair_inputs (job->input, job->other, error))
    return FALSE;
  return job_build (job, error,
                    "in. ! clundistort name=lens rectify=true "
                    "other. ! clundistort name=right-lens rectify=true %s",
                    description);
}

gboolean
stereo_build (Job *job, const char *description, GError **error)
{
  int width = job->input->info.width / (job->other ? 1 : 2);
  guint camera;

  if (!(job->other ? build_from_two : build_from_halves) (job, description, error))
    return FALSE;

  g_object_get (pipeline_get (job->pipeline, "lens"), "camera", &camera, NULL);
  g_object_set (pipeline_get (job->pipeline, "right-lens"), "camera", camera + 1, NULL);
  if (!stereo_settings[MAX_DISPARITY].value)
    g_object_set (pipeline_get (job->pipeline, "matcher"), "max-disparity",
                  CLAMP (width / 10, 128, 512), NULL);
  return TRUE;
}
