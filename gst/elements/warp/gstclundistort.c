#include "gst/base/gstclmetas.h"
#include "gst/base/gstclwarping.h"
#include "gst/cl/gstclwarpmeta-private.h"
#include "gst/elements/gstclelements.h"
#include "opencl/geometry/camera/framing.h"
#include "opencl/geometry/camera/undistortion.h"

typedef struct {
  const char *calibration, *partner, *mode;
  guint camera;
  GstClList intrinsics, distortion;
  double baseline;
  OclLensModel model;
  gboolean is_model_set;
  OclCalibratedPicture picture;
  gboolean remap, rectify;
  OclFit fit;
  OclWarpMethod method;
} Settings;

/* What follows from the settings and the framing. It is kept until one of them changes. */
typedef struct {
  Settings settings;
  OclFraming framing;
  OclNode *document, *partner;
  OclFirstSize first_size;
  OclCalibration calibration;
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

static GST_CL_DEFINE_ENUM (
    get_model_type, "GstClLensModel",
    { OCL_LENS_RADIAL_TANGENTIAL,
      "OpenCV's usual model, with k1, k2, p1, p2 and up to 10 more coefficients",
      "radial-tangential" },
    { OCL_LENS_EQUIDISTANT, "OpenCV's fisheye model, with k1 to k4", "equidistant" });

static GST_CL_DEFINE_ENUM (get_fit_type, "GstClUndistortFit",
                           { OCL_FIT_CALIBRATION,
                             "Use the file's projection matrix, or else the input's intrinsics",
                             "calibration" },
                           { OCL_FIT_CROP, "Zoom so that no pixel is empty", "crop" },
                           { OCL_FIT_ALL, "Zoom so that every input pixel is shown", "all" });

static GST_CL_DEFINE_ENUM (get_picture_type, "GstClCalibratedPicture",
                           { OCL_CALIBRATED_AUTO, "The one that the calibration fits", "auto" },
                           { OCL_CALIBRATED_SOURCE,
                             "The picture before clconvert cut, turned or scaled it", "source" },
                           { OCL_CALIBRATED_FRAME, "The frame as it arrives", "frame" });

#define FIELD(name) .offset = offsetof (Settings, name)

static const GstClSetting settings_table[] = {
  { "calibration",
    "The path of a calibration file from OpenCV, ROS, EuRoC, Kalibr, KITTI or Gyroflow",
    GST_CL_SETTING_STRING, FIELD (calibration) },
  { "partner", "The path of the second file of a stereo rig that comes in two",
    GST_CL_SETTING_STRING, FIELD (partner) },
  { "mode", "The recording mode, such as hsboost, for a Gyroflow profile that has several",
    GST_CL_SETTING_STRING, FIELD (mode) },
  { "camera", "Which camera of a rig to use", GST_CL_SETTING_UINT, FIELD (camera), .highest = 63 },
  { "intrinsics", "<fx,fy,cx,cy> in pixels, in place of a calibration file", GST_CL_SETTING_NUMBERS,
    FIELD (intrinsics), .lengths = 1 << 4 },
  { "distortion", "The lens's coefficients in OpenCV's order, for use with intrinsics",
    GST_CL_SETTING_NUMBERS, FIELD (distortion),
    .lengths = 1 << 4 | 1 << 5 | 1 << 8 | 1 << 12 | 1 << 14 },
  { "baseline", "With intrinsics: the distance from camera 0 of a rectified pair to camera 1",
    GST_CL_SETTING_DOUBLE, FIELD (baseline), .highest = 1e9 },
  { "model", "The lens model, for use with intrinsics or with a file that names none",
    GST_CL_SETTING_ENUM, FIELD (model), .enum_type = get_model_type },
  { "picture", "Which picture the calibration describes, if it was changed on its way here",
    GST_CL_SETTING_ENUM, FIELD (picture), .enum_type = get_picture_type },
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
  g_clear_pointer (&plan->partner, ocl_node_unref);
  memset (plan, 0, sizeof *plan);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Plan, plan_clear)

static gboolean
check_source (const Settings *settings, GError **error)
{
  if (settings->calibration) {
    if (settings->intrinsics.length > 0 || settings->distortion.length > 0 ||
        settings->baseline > 0)
      return GST_CL_SETTINGS_ERROR (
          error, "Set either calibration, or intrinsics, distortion and baseline, not both.");
    return TRUE;
  }

  if (settings->intrinsics.length == 0)
    return GST_CL_SETTINGS_ERROR (error, "Set calibration to the path of a calibration file, or "
                                         "intrinsics to <fx,fy,cx,cy>.");
  if (settings->partner || settings->mode)
    return GST_CL_SETTINGS_ERROR (error, "partner and mode go with calibration, not intrinsics.");
  return TRUE;
}

static gboolean
blame_calibration (const char *path, const GError *cause, GError **error)
{
  if (!path)
    return GST_CL_SETTINGS_ERROR (error, "Cannot use the calibration in the properties: %s.",
                                  cause->message);

  g_autofree char *name = g_filename_display_name (path);
  return GST_CL_SETTINGS_ERROR (error, "Cannot use the calibration file \"%s\": %s.", name,
                                cause->message);
}

/* A file is read once, so that the stream does not depend on it afterwards. */
static gboolean
get_document (OclNode **document, const char *path, OclNode *kept, GError **error)
{
  g_autoptr (GError) cause = NULL;

  if (!path)
    return TRUE;
  *document = kept ? ocl_node_ref (kept) : ocl_document_load (path, &cause);
  return !cause || blame_calibration (path, cause, error);
}

/* Takes over from @old what depends only on settings that have not changed. */
static gboolean
open_source (Plan *plan, const Plan *old, GError **error)
{
  const Settings *now = &plan->settings, *before = &old->settings;
  gboolean has_same_files =
      now->calibration == before->calibration && now->partner == before->partner;
  gboolean has_same_numbers = now->picture == before->picture;

  for (int i = 0; i < now->intrinsics.length; i++)
    has_same_numbers &= now->intrinsics.items[i] == before->intrinsics.items[i];
  if (has_same_files && has_same_numbers)
    plan->first_size = old->first_size;

  if (!check_source (now, error))
    return FALSE;
  return get_document (&plan->document, now->calibration, has_same_files ? old->document : NULL,
                       error) &&
         get_document (&plan->partner, now->partner, has_same_files ? old->partner : NULL, error);
}

static gboolean
make_plan (Plan *plan, GError **error)
{
  const Settings *settings = &plan->settings;
  OclCalibrationSource source = { .document = plan->document,
                                  .partner = plan->partner,
                                  .mode = settings->mode,
                                  .intrinsics = settings->intrinsics.items,
                                  .coefficients = settings->distortion.items,
                                  .n_coefficients = settings->distortion.length,
                                  .baseline = settings->baseline,
                                  .camera = settings->camera,
                                  .model = settings->model,
                                  .is_model_set = settings->is_model_set,
                                  .rectify = settings->remap && settings->rectify };

  if (!ocl_framing_read_calibration (&plan->framing, settings->picture, &source, &plan->first_size,
                                     &plan->calibration, error))
    return FALSE;
  return !settings->remap || ocl_undistortion_get_mapping (&plan->calibration, settings->rectify,
                                                           settings->fit, &plan->mapping, error);
}

/* clconvert says how it moved the picture. A warp cannot, since it may bend it. */
static gboolean
read_framing (Plan *plan, const GstClFrame *in, GError **error)
{
  const GstVideoInfo *video = &in->info->video;
  OclFraming *framing = &plan->framing;
  int width = in->layout.width, height = in->layout.height;

  if (plan->settings.picture != OCL_CALIBRATED_FRAME && gst_cl_buffer_is_warped (in->buffer))
    return GST_CL_SETTINGS_ERROR (
        error, "The frame comes from clstabilize, clwarp or another clundistort, so the camera's "
               "calibration no longer describes it. Put a single clundistort before them, or set "
               "picture=frame if you calibrated such frames.");

  *framing = (OclFraming){
    { width, height, (double) video->par_n / video->par_d }, width, height, OCL_MATRIX_IDENTITY
  };
  gst_cl_transform_meta_find_source (in->buffer, width, height, &framing->to_frame,
                                     &framing->source_width, &framing->source_height);
  return TRUE;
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

static void
report_plan (GstClUndistort *self, const Plan *plan)
{
  const OclCalibration *calibration = &plan->calibration;

  log_camera (self, "input", &calibration->camera);
  if (plan->settings.remap) {
    OclCamera ideal = ocl_camera_map (&calibration->camera, &plan->mapping);
    log_camera (self, "output", &ideal);
  }
  if (calibration->doubt[0] && !g_str_equal (calibration->doubt, self->plan.calibration.doubt)) {
    g_autofree char *name = g_filename_display_name (plan->settings.calibration);
    GST_ELEMENT_WARNING (
        self, LIBRARY, SETTINGS,
        ("The calibration file \"%s\" may not suit the video: %s.", name, calibration->doubt),
        (NULL));
  }
}

/* Leaves the old plan in place if it fails, for the earlier settings to go on with. */
static gboolean
update_plan (GstClUndistort *self, const GstClFrame *in, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_auto (Plan) plan = { 0 };

  if (!gst_cl_settings_read (self, &plan.settings, sizeof plan.settings, error) ||
      !read_framing (&plan, in, error))
    return FALSE;
  if (plan.settings.remap && !gst_cl_frame_check_progressive (in, error))
    return FALSE;
  /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a needless difference costs only time.
   */
  if (memcmp (&plan, &self->plan, offsetof (Plan, document)) == 0)
    return TRUE;
  if (!open_source (&plan, &self->plan, error))
    return FALSE;
  if (!make_plan (&plan, &cause))
    return blame_calibration (plan.settings.calibration, cause, error);

  report_plan (self, &plan);
  /* What upstream may send depends on whether its frames are passed on. */
  if (self->plan.framing.frame.width > 0 && plan.settings.remap != self->plan.settings.remap)
    gst_base_transform_reconfigure_sink (GST_BASE_TRANSFORM (self));
  plan_clear (&self->plan);
  memcpy (&self->plan, &plan, sizeof plan);
  plan.document = plan.partner = NULL;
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

  if (!update_plan (self, in, error))
    return FALSE;
  gst_cl_camera_meta_write (in->buffer, &plan->calibration.camera);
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
  plan_clear (&GST_CL_UNDISTORT (trans)->plan);
  return TRUE;
}

static void
gst_cl_undistort_notify (GObject *object, GParamSpec *pspec)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (GST_OBJECT_GET_LOCK (object));
  Settings *settings = &GST_CL_UNDISTORT (object)->settings;

  settings->is_model_set |= g_str_equal (pspec->name, "model");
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
