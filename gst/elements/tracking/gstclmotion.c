#include "gst/base/gstclfilter.h"
#include "gst/base/gstclmetas.h"
#include "gst/cl/gstcllog-private.h"
#include "gst/elements/gstclelements.h"
#include "opencl/geometry/fit/fit.h"
#include "opencl/geometry/keypoints/steps.h"

/* Square pixels get focal lengths that differ by up to this share. */
#define CALIBRATION_TOLERANCE 0.01

typedef struct {
  OclMotionModel model;
  double threshold;
  int min_inliers;
  gboolean post_messages;
} Settings;

/* What is kept of the frames so far. It is zeros before the first. */
typedef struct {
  OclKeypoints *keypoints;
  OclCamera camera; /* It has no width if the frame had none. */
  OclPlaneHistory planes;
  gboolean has_warned;
} Earlier;

G_DECLARE_FINAL_TYPE (GstClMotion, gst_cl_motion, GST, CL_MOTION, GstClFilter)

struct _GstClMotion {
  GstClFilter parent;
  Settings settings;
  Earlier earlier;
  guint64 sequence;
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

/* The planar models can do without a camera, so for them a stale meta is no error. */
static gboolean
read_camera (const GstClFrame *in, OclMotionModel model, OclCamera *camera, GError **error)
{
  gboolean is_planar = ocl_motion_model_is_planar (model);

  if (gst_cl_camera_meta_peek (in->buffer)) {
    if (gst_cl_frame_get_camera (in, camera, is_planar ? NULL : error))
      return TRUE;
    *camera = (OclCamera){ 0 };
    return is_planar;
  }
  if (model != OCL_MOTION_ESSENTIAL)
    return TRUE;
  return GST_CL_SETTINGS_ERROR (error,
                                "The model essential needs a calibrated camera, but the frame has "
                                "no camera meta. Put clundistort first; with remap=false it leaves "
                                "the picture as it is.");
}

/* A pixel's width over its height. A camera knows it also where the caps do not say it. */
static double
get_pixel_aspect (const GstClFrame *in, const OclCamera *camera)
{
  const GstVideoInfo *video = &in->info->video;
  const double *m = camera->matrix.m;

  if (camera->width == 0)
    return (double) video->par_n / video->par_d;

  double aspect = hypot (m[3], m[4]) / hypot (m[0], m[1]);
  return fabs (aspect - 1) > CALIBRATION_TOLERANCE ? aspect : 1;
}

static gboolean
check_tracks (const OclKeypoints *keypoints, GError **error)
{
  if (keypoints->count == 0 || ocl_keypoints_are_tracks (keypoints))
    return TRUE;

  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT, "%s",
               keypoints->match_is_stereo
                   ? "The points are not tracks, and their stereo matches show no motion. Put "
                     "cltrack before clstereo, or clmatch and clmotion before it."
                   : "The points are neither tracks nor matches, so they show no motion. Put "
                     "cltrack, or clorb and clmatch, before clmotion.");
  return FALSE;
}

/* A track's step may start in a frame that never came here, so its place in the last one counts. */
static OclMotion
fit_tracks (GstClMotion *self, const OclFitParams *params, const OclKeypoints *tracks,
            const OclFitContext *context, guint8 *inliers)
{
  const OclKeypoints *earlier = self->earlier.keypoints;
  g_autoptr (OclKeypoints) rebased = NULL;

  if (earlier)
    rebased =
        (context->earlier_camera ? ocl_tracks_rebase : ocl_tracks_step_from) (tracks, earlier);
  if (rebased && (earlier->width != tracks->width || earlier->height != tracks->height))
    return (OclMotion){ .model = params->model };
  return ocl_fit_tracks_in_context (params, rebased ? rebased : tracks, context, inliers);
}

/* Matches cannot be followed back through a frame that never came here. */
static OclMotion
fit_matches (GstClMotion *self, const OclFitParams *params, const OclKeypoints *keypoints,
             const OclFitContext *context, guint8 *inliers)
{
  guint64 last = self->earlier.keypoints ? self->earlier.keypoints->match_sequence : 0;

  if (ocl_count_frames_since (last, keypoints->match_sequence) == 1)
    return ocl_fit_matches (params, keypoints, context, inliers);

  if (!self->earlier.has_warned)
    GST_ELEMENT_WARNING (self, STREAM, FAILED,
                         ("Frames were dropped or repeated after clmatch, so their motion is not "
                          "known. Put videorate or a leaky queue before clmatch."),
                         (NULL));
  self->earlier.has_warned = TRUE;
  self->earlier.planes = (OclPlaneHistory){ 0 };
  return (OclMotion){ .model = params->model };
}

/* Whether the picture has moved against the real camera, as it does behind a stabiliser. */
static gboolean
has_changed (const OclCamera *earlier, const OclCamera *camera)
{
  return earlier->width == camera->width && earlier->height == camera->height &&
         !ocl_matrix_equal (earlier->matrix, camera->matrix);
}

static gboolean
gst_cl_motion_process (GstClFilter *filter, GstClFrame *in, GstBuffer **out, GError **error)
{
  GstClMotion *self = GST_CL_MOTION (filter);
  Earlier *earlier = &self->earlier;
  OclCamera camera = { 0 };
  Settings settings;

  if (!gst_cl_settings_read (self, &settings, sizeof settings, error) ||
      !read_camera (in, settings.model, &camera, error))
    return FALSE;

  g_autoptr (OclKeypoints) keypoints = gst_cl_frame_get_keypoints (in, error);
  if (!keypoints)
    return FALSE;

  gboolean has_matches =
      ocl_keypoints_find_column (keypoints, OCL_COLUMN_MATCH) && !keypoints->match_is_stereo;
  if (!has_matches && !check_tracks (keypoints, error))
    return FALSE;

  OclFitParams params = { settings.model, settings.threshold, settings.min_inliers };
  OclFitContext context = { .camera = camera.width > 0 ? &camera : NULL,
                            .history = &earlier->planes };
  context.aspect = context.earlier_aspect = get_pixel_aspect (in, &camera);
  if (!ocl_motion_model_is_planar (settings.model) && has_changed (&earlier->camera, &camera))
    context.earlier_camera = &earlier->camera;

  guint8 *inliers = ocl_keypoints_add_column (keypoints, OCL_COLUMN_INLIER);
  OclMotion motion = has_matches ? fit_matches (self, &params, keypoints, &context, inliers)
                                 : fit_tracks (self, &params, keypoints, &context, inliers);
  motion.sequence = ++self->sequence;

  GST_CL_LOG (self, "%s with %u inliers among %u %s",
              motion.found ? ocl_motion_model_get_name (motion.model) : "no model", motion.inliers,
              keypoints->count, has_matches ? "points with and without matches" : "tracks");
  gst_cl_keypoint_meta_write (in->buffer, keypoints);
  gst_cl_motion_meta_write (in->buffer, &motion, in->layout.width, in->layout.height);
  if (settings.post_messages)
    gst_cl_post_meta (self, &filter->parent.segment, in->buffer,
                      gst_cl_motion_meta_peek (in->buffer));

  g_clear_pointer (&earlier->keypoints, ocl_keypoints_unref);
  earlier->keypoints = g_steal_pointer (&keypoints);
  earlier->camera = camera;
  return TRUE;
}

static gboolean
gst_cl_motion_stop (GstBaseTransform *trans)
{
  GstClMotion *self = GST_CL_MOTION (trans);

  g_clear_pointer (&self->earlier.keypoints, ocl_keypoints_unref);
  self->earlier = (Earlier){ 0 };
  return TRUE;
}

/* Tracks may go on through a new segment, so reset() would forget too often. */
static gboolean
gst_cl_motion_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    gst_cl_motion_stop (trans);
  return GST_BASE_TRANSFORM_CLASS (gst_cl_motion_parent_class)->sink_event (trans, event);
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
  GST_BASE_TRANSFORM_CLASS (klass)->sink_event = gst_cl_motion_sink_event;
  GST_BASE_TRANSFORM_CLASS (klass)->stop = gst_cl_motion_stop;
  GST_CL_FILTER_CLASS (klass)->annotates = TRUE;
  GST_CL_FILTER_CLASS (klass)->process = gst_cl_motion_process;
}

static void
gst_cl_motion_init (GstClMotion *self)
{
}
