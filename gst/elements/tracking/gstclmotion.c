#include "gst/base/gstclfilter.h"
#include "gst/base/gstclmetas.h"
#include "gst/cl/gstcllog-private.h"
#include "gst/elements/gstclelements.h"
#include "opencl/geometry/fit/fit.h"

typedef struct {
  OclMotionModel model;
  double threshold;
  int min_inliers;
  gboolean post_messages;
} Settings;

G_DECLARE_FINAL_TYPE (GstClMotion, gst_cl_motion, GST, CL_MOTION, GstClFilter)

struct _GstClMotion {
  GstClFilter parent;
  Settings settings;
};

G_DEFINE_TYPE (GstClMotion, gst_cl_motion, GST_TYPE_CL_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clmotion, "clmotion", GST_RANK_NONE, gst_cl_motion_get_type ())

static GST_CL_DEFINE_ENUM (
    get_model_type, "GstClMotionModel", { OCL_MOTION_TRANSLATION, "A shift", "translation" },
    { OCL_MOTION_SIMILARITY, "A shift, a rotation and a zoom", "similarity" },
    { OCL_MOTION_AFFINE, "A similarity that may also stretch and shear", "affine" },
    { OCL_MOTION_HOMOGRAPHY, "Any view of a flat scene, or a camera that only turns",
      "homography" },
    { OCL_MOTION_FUNDAMENTAL, "Any motion of a camera through a rigid scene", "fundamental" },
    { OCL_MOTION_ESSENTIAL, "The rotation and heading of a calibrated camera", "essential" });

#define FIELD(name) .offset = offsetof (Settings, name)

static const GstClSetting settings_table[] = {
  { "model", "The kind of motion to fit", GST_CL_SETTING_ENUM, FIELD (model),
    .initial = OCL_MOTION_SIMILARITY, .enum_type = get_model_type },
  { "threshold", "A point is an inlier if it is within this many pixels of the model",
    GST_CL_SETTING_DOUBLE, FIELD (threshold), .initial = 1, .lowest = 0.001, .highest = 1000 },
  { "min-inliers", "Report no motion if fewer points than this agree on it", GST_CL_SETTING_INT,
    FIELD (min_inliers), .initial = OCL_FIT_DEFAULT_MIN_INLIERS, .highest = G_MAXINT },
  { "post-messages", "Post an element message with each frame's motion", GST_CL_SETTING_BOOLEAN,
    FIELD (post_messages) },
  { 0 },
};

static gboolean
gst_cl_motion_process (GstClFilter *filter, GstClFrame *in, GstBuffer **out, GError **error)
{
  Settings settings;
  OclCamera camera;

  if (!gst_cl_settings_read (filter, &settings, sizeof settings, error))
    return FALSE;

  gboolean uses_camera =
      !ocl_motion_model_is_planar (settings.model) && gst_cl_camera_meta_peek (in->buffer);
  if (settings.model == OCL_MOTION_ESSENTIAL && !uses_camera)
    return GST_CL_SETTINGS_ERROR (error,
                                  "The model essential needs a calibrated camera, but the frame "
                                  "has no camera meta. Put clundistort first; with remap=false it "
                                  "leaves the picture as it is.");

  g_autoptr (OclKeypoints) keypoints = gst_cl_frame_get_keypoints (in, error);
  if (!keypoints || (uses_camera && !gst_cl_frame_get_camera (in, &camera, error)))
    return FALSE;

  OclFitParams params = { settings.model, settings.threshold, settings.min_inliers };
  gboolean has_matches = ocl_keypoints_find_column (keypoints, OCL_COLUMN_MATCH) != NULL;
  guint8 *inliers = ocl_keypoints_add_column (keypoints, OCL_COLUMN_INLIER);
  OclMotion motion = (has_matches ? ocl_fit_matches : ocl_fit_tracks) (
      &params, keypoints, uses_camera ? &camera : NULL, inliers);

  GST_CL_LOG (filter, "%s with %u inliers among %u %s",
              motion.found ? ocl_motion_model_get_name (motion.model) : "no model", motion.inliers,
              keypoints->count, has_matches ? "points with and without matches" : "tracks");
  gst_cl_keypoint_meta_write (in->buffer, keypoints);
  gst_cl_motion_meta_write (in->buffer, &motion, in->layout.width, in->layout.height);
  if (settings.post_messages)
    gst_cl_post_meta (filter, &filter->parent.segment, in->buffer,
                      gst_cl_motion_meta_peek (in->buffer));
  return TRUE;
}

static void
gst_cl_motion_class_init (GstClMotionClass *klass)
{
  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "Motion estimator", "Filter/Analyzer/Video",
      "Fits a motion model to the attached matches or tracks, and marks the points that agree",
      GST_CL_AUTHORS);
  gst_cl_filter_class_add_pads (klass, GST_CL_VIDEO_CAPS);
  gst_cl_settings_install (klass, settings_table, offsetof (GstClMotion, settings));
  GST_CL_FILTER_CLASS (klass)->annotates = TRUE;
  GST_CL_FILTER_CLASS (klass)->process = gst_cl_motion_process;
}

static void
gst_cl_motion_init (GstClMotion *self)
{
}
