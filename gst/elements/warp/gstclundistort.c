#include "gst/base/gstclmetas.h"
#include "gst/base/gstclwarping.h"
#include "gst/elements/gstclelements.h"
#include "opencl/geometry/camera/undistortion.h"

typedef struct {
  const char *calibration;
  guint version; /* Counts the times that calibration was set, since its file may have changed. */
  guint camera;
  GstClList intrinsics, distortion;
  double baseline;
  OclLensModel model;
  gboolean remap, rectify;
  OclFit fit;
  OclWarpMethod method;
} Settings;

/* What follows from the settings and the frame's size. It is kept until one of them changes. */
typedef struct {
  Settings settings;
  OclNode *document;
  OclCamera camera;
  OclMapping mapping; /* Only with remap. */
} Plan;

G_DECLARE_FINAL_TYPE (GstClUndistort, gst_cl_undistort, GST, CL_UNDISTORT, GstClFilter)

struct _GstClUndistort {
  GstClFilter parent;
  Settings settings;
  Plan plan;
};

G_DEFINE_TYPE (GstClUndistort, gst_cl_undistort, GST_TYPE_CL_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clundistort, "clundistort", GST_RANK_NONE,
                             gst_cl_undistort_get_type ())

static GST_CL_DEFINE_ENUM (get_model_type, "GstClLensModel",
                           { OCL_LENS_RADIAL_TANGENTIAL,
                             "OpenCV's usual model, with k1, k2, p1, p2 and optionally k3 to k6",
                             "radial-tangential" },
                           { OCL_LENS_EQUIDISTANT, "OpenCV's fisheye model, with k1 to k4",
                             "equidistant" });

static GST_CL_DEFINE_ENUM (get_fit_type, "GstClUndistortFit",
                           { OCL_FIT_CALIBRATION,
                             "Use the file's projection matrix, or else the input's intrinsics",
                             "calibration" },
                           { OCL_FIT_CROP, "Zoom so that no pixel is empty", "crop" },
                           { OCL_FIT_ALL, "Zoom so that every input pixel is shown", "all" });

#define FIELD(name) .offset = offsetof (Settings, name)

static const GstClSetting settings_table[] = {
  { "calibration", "The path of a calibration file from OpenCV, ROS, EuRoC, Kalibr or Gyroflow",
    GST_CL_SETTING_STRING, FIELD (calibration) },
  { "camera", "Which camera of a Kalibr camchain to use", GST_CL_SETTING_UINT, FIELD (camera),
    .highest = 63 },
  { "intrinsics", "<fx,fy,cx,cy> in the frame's pixels, in place of a calibration file",
    GST_CL_SETTING_NUMBERS, FIELD (intrinsics), .lengths = 1 << 4 },
  { "distortion", "The lens's coefficients in OpenCV's order, for use with intrinsics",
    GST_CL_SETTING_NUMBERS, FIELD (distortion), .lengths = 1 << 4 | 1 << 5 | 1 << 8 },
  { "baseline", "With intrinsics: the distance from camera 0 of a rectified pair to camera 1",
    GST_CL_SETTING_DOUBLE, FIELD (baseline), .highest = 1e9 },
  { "model", "The lens model, for use with intrinsics or with a file that names none",
    GST_CL_SETTING_ENUM, FIELD (model), .enum_type = get_model_type },
  { "remap", "Undistort the pixels. If false, only attach the camera, so that keypoints get rays",
    GST_CL_SETTING_BOOLEAN, FIELD (remap), .initial = TRUE },
  { "rectify", "Also rotate the view so that the rows of a stereo pair line up",
    GST_CL_SETTING_BOOLEAN, FIELD (rectify) },
  { "fit", "How much of the scene the output shows", GST_CL_SETTING_ENUM, FIELD (fit),
    .enum_type = get_fit_type },
  GST_CL_WARP_METHOD_SETTING (offsetof (Settings, method)),
  { 0 },
};

static void
plan_clear (Plan *plan)
{
  g_clear_pointer (&plan->document, ocl_node_unref);
  memset (plan, 0, sizeof *plan);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Plan, plan_clear)

static gboolean
check_source (const Settings *settings, GError **error)
{
  gboolean has_numbers = settings->intrinsics.length > 0 || settings->distortion.length > 0;

  if (settings->calibration && has_numbers)
    return GST_CL_SETTINGS_ERROR (
        error, "Set either calibration, or intrinsics and distortion, not both.");
  return settings->calibration || settings->intrinsics.length > 0 ||
         GST_CL_SETTINGS_ERROR (error, "Set calibration to the path of a calibration file, or "
                                       "intrinsics to <fx,fy,cx,cy>.");
}

/* A file is read once, so that the stream does not depend on it afterwards. */
static gboolean
get_calibration (Plan *plan, const Plan *old, OclCalibration *calibration, GError **error)
{
  const Settings *settings = &plan->settings;

  if (!settings->calibration) {
    if (!ocl_calibration_from_numbers (calibration, settings->intrinsics.items, settings->model,
                                       settings->distortion.items, settings->distortion.length,
                                       error))
      return FALSE;
    if (settings->baseline > 0)
      ocl_calibration_set_baseline (calibration, settings->baseline, settings->camera);
    return TRUE;
  }

  plan->document = settings->calibration == old->settings.calibration &&
                           settings->version == old->settings.version
                       ? ocl_node_ref (old->document)
                       : ocl_document_load (settings->calibration, error);
  return plan->document &&
         ocl_calibration_read (calibration, plan->document, settings->camera,
                               settings->remap && settings->rectify, error) &&
         (settings->model != OCL_LENS_EQUIDISTANT ||
          ocl_calibration_make_fisheye (calibration, error));
}

static gboolean
make_plan (Plan *plan, const Plan *old, const OclImage *picture, GError **error)
{
  const Settings *settings = &plan->settings;
  OclCalibration calibration;

  if (!get_calibration (plan, old, &calibration, error) ||
      !ocl_calibration_resize (&calibration, picture->width, picture->height, error))
    return FALSE;
  plan->camera = calibration.camera;
  return !settings->remap || ocl_undistortion_get_mapping (&calibration, settings->rectify,
                                                           settings->fit, &plan->mapping, error);
}

static gboolean
blame_calibration (const Settings *settings, const GError *cause, GError **error)
{
  if (!settings->calibration)
    return GST_CL_SETTINGS_ERROR (error, "Cannot use the calibration in the properties: %s.",
                                  cause->message);

  g_autofree char *name = g_filename_display_name (settings->calibration);
  return GST_CL_SETTINGS_ERROR (error, "Cannot use the calibration file \"%s\": %s.", name,
                                cause->message);
}

static void
log_camera (GstClUndistort *self, const char *side, const OclCamera *camera)
{
  const double *m = camera->matrix.m;

  GST_CL_INFO (self, "%s camera: %dx%d, %s, fx %g, fy %g, cx %g, cy %g", side, camera->width,
               camera->height,
               ocl_lens_distorts (&camera->lens) ? ocl_lens_model_get_name (camera->lens.model)
                                                 : "no distortion",
               m[0], m[4], m[2], m[5]);
}

/* Leaves the old plan in place if it fails, for the earlier settings to go on with. */
static gboolean
update_plan (GstClUndistort *self, const OclImage *picture, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_auto (Plan) plan = { 0 };

  if (!gst_cl_settings_read (self, &plan.settings, sizeof plan.settings, error))
    return FALSE;
  /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): both are copies of the same bytes. */
  if (memcmp (&plan.settings, &self->plan.settings, sizeof plan.settings) == 0 &&
      picture->width == self->plan.camera.width && picture->height == self->plan.camera.height)
    return TRUE;
  if (!check_source (&plan.settings, error))
    return FALSE;
  make_plan (&plan, &self->plan, picture, &cause);
  if (cause)
    return blame_calibration (&plan.settings, cause, error);

  log_camera (self, "input", &plan.camera);
  if (plan.settings.remap) {
    OclCamera ideal = ocl_camera_map (&plan.camera, &plan.mapping);
    log_camera (self, "output", &ideal);
  }
  /* What upstream may send depends on whether its frames are passed on. */
  if (self->plan.camera.width > 0 && plan.settings.remap != self->plan.settings.remap)
    gst_base_transform_reconfigure_sink (GST_BASE_TRANSFORM (self));
  plan_clear (&self->plan);
  memcpy (&self->plan, &plan, sizeof plan);
  plan.document = NULL;
  return TRUE;
}

static gboolean
update_rays (const GstClFrame *frame, GError **error)
{
  if (!gst_cl_keypoint_meta_peek (frame->buffer))
    return TRUE;

  g_autoptr (OclKeypoints) keypoints = gst_cl_frame_get_keypoints (frame, error);
  return keypoints && gst_cl_frame_set_keypoints (frame, keypoints, error);
}

static gboolean
gst_cl_undistort_process (GstClFilter *filter, GstClFrame *in, GstBuffer **out, GError **error)
{
  GstClUndistort *self = GST_CL_UNDISTORT (filter);
  const Plan *plan = &self->plan;

  if (!update_plan (self, &in->layout, error))
    return FALSE;
  gst_cl_camera_meta_write (in->buffer, &plan->camera);
  if (!plan->settings.remap)
    return update_rays (in, error);
  if (!gst_cl_frame_check_size (in, error))
    return FALSE;

  /* A crop reaches the input's very edge, where a constant border would darken the taps. */
  gboolean is_filled = plan->settings.fit == OCL_FIT_CROP;
  GstClWarpStyle style = { .method = plan->settings.method,
                           .border = is_filled ? OCL_BORDER_REPLICATE : OCL_BORDER_CONSTANT };
  g_auto (GstClFrame) undistorted = { 0 };
  *out = gst_cl_filter_warp (filter, in, &plan->mapping, NULL, &style, error);
  return *out && gst_cl_frame_open (&undistorted, in->context, &filter->out_info, *out, error) &&
         update_rays (&undistorted, error);
}

static gboolean
gst_cl_undistort_is_passthrough (GstClFilter *filter)
{
  Settings settings;
  return gst_cl_settings_read (filter, &settings, sizeof settings, NULL) && !settings.remap;
}

static gboolean
gst_cl_undistort_stop (GstBaseTransform *trans)
{
  GstBaseTransformClass *parent_class = gst_cl_undistort_parent_class;

  plan_clear (&GST_CL_UNDISTORT (trans)->plan);
  return !parent_class->stop || parent_class->stop (trans);
}

static void
gst_cl_undistort_notify (GObject *object, GParamSpec *pspec)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (GST_OBJECT_GET_LOCK (object));

  GST_CL_UNDISTORT (object)->settings.version += g_str_equal (pspec->name, "calibration");
}

static void
gst_cl_undistort_class_init (GstClUndistortClass *klass)
{
  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "OpenCL lens correction", "Filter/Effect/Video",
      "Removes lens distortion and rectifies stereo views, using a camera's calibration",
      GST_CL_AUTHORS);
  gst_cl_filter_class_add_pads (klass, GST_CL_VIDEO_CAPS);
  gst_cl_settings_install (klass, settings_table, offsetof (GstClUndistort, settings));
  G_OBJECT_CLASS (klass)->notify = gst_cl_undistort_notify;
  GST_BASE_TRANSFORM_CLASS (klass)->stop = gst_cl_undistort_stop;
  GST_CL_FILTER_CLASS (klass)->annotates = TRUE;
  GST_CL_FILTER_CLASS (klass)->is_passthrough = gst_cl_undistort_is_passthrough;
  GST_CL_FILTER_CLASS (klass)->process = gst_cl_undistort_process;
}

static void
gst_cl_undistort_init (GstClUndistort *self)
{
}
