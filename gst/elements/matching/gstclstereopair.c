#include "gst/elements/matching/gstclstereopair.h"

#include "gst/base/gstclmetas.h"

#include <math.h>

#define FAIL(error, ...)                                                                           \
  (g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT, __VA_ARGS__), FALSE)

gboolean
gst_cl_check_disparities (int min_disparity, int max_disparity, GError **error)
{
  if (min_disparity > max_disparity)
    return GST_CL_SETTINGS_ERROR (error,
                                  "The property min-disparity (%d) is above max-disparity (%d).",
                                  min_disparity, max_disparity);
  return TRUE;
}

static gboolean
check_rig (GstClStereoPair *pair, int min_disparity, int max_disparity, GError **error)
{
  OclRigLayout layout = ocl_rig_init (&pair->rig, &pair->left, &pair->right);

  if (layout == OCL_RIG_NOT_RECTIFIED)
    return FAIL (error, "The two views are not rectified: their rows do not line up. %s %s",
                 GST_CL_RECTIFY_ADVICE, "After it, scale, crop or turn both views alike.");
  if (layout != OCL_RIG_RECTIFIED)
    return FAIL (error,
                 "One view is above the other, as in a vertical rig or in pictures that were "
                 "turned, but the search runs along rows. Put \"clconvert video-direction=%s\" "
                 "before both pads.",
                 layout == OCL_RIG_RIGHT_IS_ABOVE ? "90r" : "90l");

  double far =
      ocl_rig_get_far_disparity (&pair->rig, pair->left.width / 2.0, pair->left.height / 2.0);
  if (pair->rig.parallax < 0 && (min_disparity + max_disparity) / 2.0 > far + 0.25)
    return FAIL (error,
                 "The views are exchanged, mirrored or upside down: the camera of the pad right "
                 "is on the left. Exchange the two inputs, or set min-disparity=%d "
                 "max-disparity=%d.",
                 (int) round (far) - (max_disparity - min_disparity), (int) round (far));
  return TRUE;
}

gboolean
gst_cl_stereo_pair_read (GstClStereoPair *pair, const GstClFrame *left, const GstClFrame *right,
                         int min_disparity, int max_disparity, GError **error)
{
  gboolean has_left = gst_cl_camera_meta_peek (left->buffer) != NULL;
  gboolean has_right = gst_cl_camera_meta_peek (right->buffer) != NULL;

  if (left->layout.width != right->layout.width || left->layout.height != right->layout.height)
    return FAIL (
        error, "The left view is %dx%d, but the right view is %dx%d. Give both the same size.",
        left->layout.width, left->layout.height, right->layout.width, right->layout.height);
  if (!has_left || !has_right) {
    pair->calibration = has_left || has_right ? GST_CL_STEREO_ONE_CAMERA : GST_CL_STEREO_NO_CAMERAS;
    return TRUE;
  }

  if (!gst_cl_frame_get_camera (left, &pair->left, error) ||
      !gst_cl_frame_get_camera (right, &pair->right, error))
    return FALSE;
  if (!ocl_cameras_have_baseline (&pair->left, &pair->right)) {
    pair->calibration = GST_CL_STEREO_NO_BASELINE;
    return TRUE;
  }
  pair->calibration = GST_CL_STEREO_CALIBRATED;
  return check_rig (pair, min_disparity, max_disparity, error);
}

const char *
gst_cl_stereo_pair_explain (const GstClStereoPair *pair)
{
  static const char *const reasons[] = {
    [GST_CL_STEREO_NO_CAMERAS] = "The views have no camera meta, so there is no depth.",
    [GST_CL_STEREO_ONE_CAMERA] = "Only one view has a camera meta, so there is no depth.",
    [GST_CL_STEREO_NO_BASELINE] = "The cameras have no pose or the same one, so there is no depth.",
    [GST_CL_STEREO_CALIBRATED] = NULL,
  };

  return reasons[pair->calibration];
}
