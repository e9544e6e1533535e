#include "gst/base/gstclaggregator.h"
#include "gst/base/gstclmetas.h"
#include "gst/elements/gstclelements.h"
#include "gst/elements/matching/gstclstereopair.h"
#include "opencl/geometry/camera/triangulation.h"
#include "opencl/ops/matching/match.h"
#include "opencl/ops/matching/stereo.h"

#define LEAST_POINTS_FOR_ORDER 20

enum { INPUT_LEFT, INPUT_RIGHT };

G_DECLARE_FINAL_TYPE (GstClStereo, gst_cl_stereo, GST, CL_STEREO, GstClAggregator)

struct _GstClStereo {
  GstClAggregator parent;
  OclStereoParams settings;
  /* Since the last flush or start. */
  gboolean has_warned_of_cameras, has_matched;
};

G_DEFINE_TYPE (GstClStereo, gst_cl_stereo, GST_TYPE_CL_AGGREGATOR)
GST_ELEMENT_REGISTER_DEFINE (clstereo, "clstereo", GST_RANK_NONE, gst_cl_stereo_get_type ())

#define FIELD(name) .offset = offsetof (OclStereoParams, name)

static const GstClSetting settings_table[] = {
  GST_CL_DISPARITY_SETTINGS (OclStereoParams),
  { "window-size", "The side of the window that is compared, in pixels", GST_CL_SETTING_INT,
    FIELD (window_size), .initial = 11, .lowest = 3, .highest = OCL_STEREO_MAX_WINDOW,
    .odd = TRUE },
  { "min-correlation", "The correlation that the windows of a match must exceed",
    GST_CL_SETTING_DOUBLE, FIELD (min_correlation), .initial = 0.6, .lowest = 0, .highest = 1 },
  { 0 },
};

static gboolean
find_matches (GstClFrame *left, GstClFrame *right, OclKeypoints *keypoints,
              const OclStereoParams *settings, OclMatch *matches, GError **error)
{
  if (keypoints->count == 0)
    return TRUE;

  const OclImage *left_luma = gst_cl_frame_read_luma (left, error);
  const OclImage *right_luma = left_luma ? gst_cl_frame_read_luma (right, error) : NULL;
  return right_luma &&
         ocl_stereo_match (left->context->queue, left_luma, right_luma, keypoints->points,
                           keypoints->count, settings, matches, error);
}

/* No calibration shows that the two videos were exchanged. The pictures do, by matching far better
 * in the mirrored range. Once a frame has matched well, the order is known to be right. */
static gboolean
check_order (GstClStereo *self, GstClFrame *left, GstClFrame *right, const OclKeypoints *keypoints,
             const OclStereoParams *settings, GError **error)
{
  guint found =
      ocl_count_matches (ocl_keypoints_get_column (keypoints, OCL_COLUMN_MATCH), keypoints->count);

  if (self->has_matched || keypoints->count < LEAST_POINTS_FOR_ORDER)
    return TRUE;
  if (found > keypoints->count / 3) {
    self->has_matched = TRUE;
    return TRUE;
  }

  g_autoptr (OclKeypoints) trial = ocl_keypoints_copy (keypoints);
  OclMatch *matches = ocl_keypoints_add_matches (trial);
  OclStereoParams mirrored = *settings;
  mirrored.min_disparity = -settings->max_disparity;
  mirrored.max_disparity = -settings->min_disparity;
  if (!find_matches (left, right, trial, &mirrored, matches, error))
    return FALSE;
  if (ocl_count_matches (matches, trial->count) <= MAX (2 * found, trial->count / 3))
    return TRUE;

  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
               "The views are exchanged, mirrored or upside down: the points match at disparities "
               "from %d to %d. Exchange the two inputs, or set min-disparity and max-disparity.",
               mirrored.min_disparity, mirrored.max_disparity);
  return FALSE;
}

static void
measure_depths (GstClStereo *self, const GstClStereoPair *pair, OclKeypoints *keypoints)
{
  if (pair->calibration == GST_CL_STEREO_CALIBRATED) {
    ocl_triangulate (&pair->left, &pair->right, keypoints->points,
                     ocl_keypoints_get_column (keypoints, OCL_COLUMN_MATCH), keypoints->count,
                     ocl_keypoints_get_column (keypoints, OCL_COLUMN_DEPTH));
    return;
  }
  if (pair->calibration == GST_CL_STEREO_NO_CAMERAS || self->has_warned_of_cameras)
    return;

  GST_ELEMENT_WARNING (self, STREAM, FORMAT,
                       ("%s " GST_CL_RECTIFY_ADVICE, gst_cl_stereo_pair_explain (pair)), (NULL));
  self->has_warned_of_cameras = TRUE;
}

static gboolean
gst_cl_stereo_process (GstClAggregator *aggregator, GstClAggregatorPad *const *inputs, int n_inputs,
                       GstBuffer **out, GError **error)
{
  GstClStereo *self = GST_CL_STEREO (aggregator);
  GstClFrame *left = &inputs[INPUT_LEFT]->frame, *right = &inputs[INPUT_RIGHT]->frame;
  OclStereoParams settings;

  if (!gst_cl_settings_read (self, &settings, sizeof settings, error))
    return FALSE;
  if (!gst_cl_check_disparities (settings.min_disparity, settings.max_disparity, error))
    return FALSE;

  g_autoptr (OclKeypoints) given = gst_cl_frame_get_keypoints (left, error);
  if (!given)
    return FALSE;

  g_autoptr (OclKeypoints) keypoints = ocl_keypoints_copy (given);
  OclMatch *matches = ocl_keypoints_add_matches (keypoints);

  /* The column is there whenever the left view has a camera, so all frames have the same keys. */
  if (gst_cl_camera_meta_peek (left->buffer))
    ocl_keypoints_add_column (keypoints, OCL_COLUMN_DEPTH);
  else
    ocl_keypoints_remove_column (keypoints, OCL_COLUMN_DEPTH);

  if (right->buffer) {
    GstClStereoPair pair;
    if (!gst_cl_stereo_pair_read (&pair, left, right, settings.min_disparity,
                                  settings.max_disparity, error) ||
        !find_matches (left, right, keypoints, &settings, matches, error) ||
        !check_order (self, left, right, keypoints, &settings, error))
      return FALSE;
    measure_depths (self, &pair, keypoints);
  }

  GST_CL_LOG (self, "%u of %u keypoints have a match",
              ocl_count_matches (matches, keypoints->count), keypoints->count);
  keypoints->match_width = keypoints->width;
  keypoints->match_height = keypoints->height;
  keypoints->match_is_stereo = TRUE;
  gst_cl_keypoint_meta_write (left->buffer, keypoints);
  return TRUE;
}

static GstFlowReturn
gst_cl_stereo_flush (GstAggregator *aggregator)
{
  GstClStereo *self = GST_CL_STEREO (aggregator);

  self->has_warned_of_cameras = self->has_matched = FALSE;
  return GST_AGGREGATOR_CLASS (gst_cl_stereo_parent_class)->flush (aggregator);
}

static void
gst_cl_stereo_class_init (GstClStereoClass *klass)
{
  GstClAggregatorClass *aggregator_class = GST_CL_AGGREGATOR_CLASS (klass);

  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "OpenCL stereo matcher", "Filter/Analyzer/Video",
      "Finds the keypoints of a left view in the right view, and gives their depth",
      GST_CL_AUTHORS);
  gst_cl_class_add_pad (klass, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_CL_VIDEO_CAPS,
                        GST_TYPE_CL_AGGREGATOR_PAD);
  gst_cl_class_add_pad (klass, "right", GST_PAD_SINK, GST_PAD_ALWAYS, GST_CL_VIDEO_CAPS,
                        GST_TYPE_CL_AGGREGATOR_PAD);
  gst_cl_class_add_pad (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_CL_VIDEO_CAPS,
                        GST_TYPE_AGGREGATOR_PAD);
  gst_cl_settings_install (klass, settings_table, offsetof (GstClStereo, settings));
  GST_AGGREGATOR_CLASS (klass)->flush = gst_cl_stereo_flush;
  aggregator_class->pairing = GST_CL_PAIRING_NEAREST_TIME;
  aggregator_class->process = gst_cl_stereo_process;
}

static void
gst_cl_stereo_init (GstClStereo *self)
{
  gst_cl_aggregator_add_input (&self->parent, "sink");
  gst_cl_aggregator_add_input (&self->parent, "right");
}
