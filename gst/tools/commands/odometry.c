#include "gst/tools/command.h"
#include "gst/tools/lens.h"
#include "gst/tools/output/plot.h"
#include "gst/tools/stereo.h"

#include <gst/cl/cl.h>
#include <math.h>

typedef struct {
  /* Only for a plot, so that an endless run needs no more and more memory. */
  GArray *points;
  guint n_lost;
  double position[3], distance;
} Path;

static GstPadProbeReturn
note_pose (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Path *path = data;
  GstClFramePose pose;

  if (!gst_cl_buffer_get_pose (info->data, &pose, NULL))
    return GST_PAD_PROBE_OK;

  const double *from = path->position, *to = pose.translation;
  path->distance += hypot (hypot (to[0] - from[0], to[1] - from[1]), to[2] - from[2]);
  path->n_lost += !pose.tracking;
  memcpy (path->position, to, sizeof path->position);
  if (path->points)
    g_array_append_vals (path->points, &(PlotPoint){ to[0], to[2], !pose.tracking }, 1);
  return GST_PAD_PROBE_OK;
}

/* Nothing in the pictures shows that one view is a frame late, but the path is then wrong. */
static void
compare_lengths (const Input *left, const Input *right)
{
  if (left->pictures || !GST_CLOCK_TIME_IS_VALID (left->duration) ||
      !GST_CLOCK_TIME_IS_VALID (right->duration))
    return;
  if (ABS (GST_CLOCK_DIFF (left->duration, right->duration)) > 2 * GST_MSECOND)
    report_line ("The two videos last %.3f and %.3f s. Unless they begin at the same moment, the "
                 "path is wrong.",
                 (double) left->duration / GST_SECOND, (double) right->duration / GST_SECOND);
}

static gboolean
run (Job *job, GError **error)
{
  g_autoptr (GArray) points = g_array_new (FALSE, FALSE, sizeof (PlotPoint));
  Path path = { job->output->kind == OUTPUT_SVG ? points : NULL };

  job->output->writer = "content=trajectory";
  if (!stereo_build (job,
                     "lens. ! cltrack anchor=true ! " SHORT_QUEUE " "
                     "! matcher.sink right-lens. ! matcher.right "
                     "clstereo name=matcher ! clodometry ! out.",
                     error))
    return FALSE;

  if (job->other)
    compare_lengths (job->input, job->other);
  pipeline_probe (job->pipeline, "out", note_pose, &path);
  if (!job_play (job, job->pipeline, "Following the camera", error))
    return FALSE;
  if (job->frames > 1 && path.n_lost >= job->frames - 1)
    return FAIL (error, "The camera could not be followed at all. Check the calibration, and that "
                        "the left view comes first.");
  if (path.n_lost > 0)
    report_line ("The camera could not be followed in %u of %u frames, so the path lacks the "
                 "motion during those.",
                 path.n_lost, job->frames);

  job->summary = g_strdup_printf ("along a path of %.2f m", path.distance);
  if (!path.points)
    return TRUE;
  g_autoptr (GBytes) plot = plot_draw (points);
  return draft_write (job->output->draft, plot, error);
}

const Command command_odometry = {
  .name = "odometry",
  .summary = "Find a stereo camera's path, in metres",
  .examples = "  gst-cl odometry --calibration calib.txt left/ right/ path.svg\n"
              "  gst-cl odometry --calibration calib.txt --times times.txt left/ right/ tum.txt",
  .arguments = TAKES_STEREO,
  .outputs = OUTPUT_TUM | OUTPUT_SVG | OUTPUT_JSON | OUTPUT_CSV,
  .settings = { lens_settings, stereo_settings },
  .required = "calibration",
  .analyses = TRUE,
  .run = run,
};
