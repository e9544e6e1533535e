#include "gst/base/gstclmetas.h"
#include "gst/base/gstclwarping.h"
#include "gst/elements/gstclelements.h"
#include "opencl/geometry/math/horizon.h"

/* A shift by this many pixels leaves nothing of the picture, whatever the border. */
#define OUT_OF_SIGHT 1e8

typedef struct {
  GstClList matrix;
  gboolean inverse;
  GstClWarpStyle style;
} Settings;

G_DECLARE_FINAL_TYPE (GstClWarp, gst_cl_warp, GST, CL_WARP, GstClFilter)

struct _GstClWarp {
  GstClFilter parent;
  Settings settings;

  GstClWarpShape preferred;
  /* What the previous frame went through, which a track's step and the motion refer to. */
  gboolean has_earlier;
  OclMapping earlier;
};

G_DEFINE_TYPE (GstClWarp, gst_cl_warp, GST_TYPE_CL_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clwarp, "clwarp", GST_RANK_NONE, gst_cl_warp_get_type ())

#define FIELD(name) .offset = offsetof (Settings, name)

static const GstClSetting settings_table[] = {
  { "matrix",
    "The transform from the input to the output, row by row. If empty, the frame's motion is "
    "undone",
    GST_CL_SETTING_NUMBERS, FIELD (matrix), .lengths = 1 << 6 | 1 << 9 },
  { "inverse", "The matrix leads from the output to the input", GST_CL_SETTING_BOOLEAN,
    FIELD (inverse) },
  GST_CL_WARP_METHOD_SETTING (offsetof (Settings, style.method)),
  { "border", "What lies outside the input", GST_CL_SETTING_ENUM, FIELD (style.border),
    .initial = OCL_BORDER_CONSTANT, .enum_type = gst_cl_border_get_type },
  { "border-value", "The border's gray, as a full-range RGB level", GST_CL_SETTING_DOUBLE,
    FIELD (style.border_level), .highest = G_MAXUINT8 },
  { 0 },
};

static gboolean
read_matrix (const Settings *settings, OclMatrix *matrix, GError **error)
{
  OclMatrix given = OCL_MATRIX_IDENTITY, inverse;

  memcpy (given.m, settings->matrix.items, settings->matrix.length * sizeof (double));
  if (!ocl_matrix_invert (given, &inverse))
    return GST_CL_SETTINGS_ERROR (error, "matrix is singular: it leaves the picture no area.");
  *matrix = settings->inverse ? inverse : given;
  return TRUE;
}

static gboolean
undo_motion (GstClWarp *self, const GstClFrame *in, OclMatrix *matrix, GError **error)
{
  OclMotion motion;

  if (!gst_cl_motion_meta_peek (in->buffer))
    return GST_CL_SETTINGS_ERROR (error, "The frame has no motion to undo. Set matrix, or put "
                                         "clmotion before clwarp.");
  if (!gst_cl_frame_get_motion (in, &motion, error))
    return FALSE;
  if (!ocl_motion_model_is_planar (motion.model))
    return GST_CL_SETTINGS_ERROR (error,
                                  "The %s model does not say where a pixel moves, so it cannot be "
                                  "undone. Use clmotion model=homography, or set matrix.",
                                  ocl_motion_model_get_name (motion.model));
  if (motion.found && ocl_matrix_invert (motion.matrix, matrix))
    return TRUE;

  /* A frame in which the reference was not found shows no part of it. */
  GST_CL_LOG (self, "no motion was found");
  *matrix = ocl_matrix_scale_shift (1, 1, motion.reference_width > 0 ? OUT_OF_SIGHT : 0, 0);
  return TRUE;
}

static gboolean
gst_cl_warp_process (GstClFilter *filter, GstClFrame *in, GstBuffer **out, GError **error)
{
  GstClWarp *self = GST_CL_WARP (filter);
  OclRect target = ocl_image_get_rect (&filter->out_info.layout);
  OclMapping mapping;
  Settings settings;
  OclMatrix matrix;

  if (!gst_cl_frame_check_progressive (in, error) ||
      !gst_cl_settings_read (filter, &settings, sizeof settings, error))
    return FALSE;
  if (!(settings.matrix.length > 0 ? read_matrix (&settings, &matrix, error)
                                   : undo_motion (self, in, &matrix, error)))
    return FALSE;

  matrix = ocl_horizon_face_forward (matrix, ocl_image_get_rect (&in->layout), target);
  if (!ocl_mapping_from_matrix (&mapping, matrix, target.width, target.height))
    return GST_CL_SETTINGS_ERROR (error, "The matrix is too close to being singular.");

  *out = gst_cl_filter_warp (filter, in, &mapping, self->has_earlier ? &self->earlier : NULL,
                             &settings.style, error);
  if (!*out)
    return FALSE;
  self->earlier = mapping;
  self->has_earlier = matrix.m[2] != OUT_OF_SIGHT;
  return TRUE;
}

/* Only a frame can tell the reference picture's shape, so it may change the caps. */
static GstFlowReturn
gst_cl_warp_submit_input_buffer (GstBaseTransform *trans, gboolean is_discont, GstBuffer *buffer)
{
  GstClWarp *self = GST_CL_WARP (trans);
  OclMotion motion;
  int width, height;

  GST_OBJECT_LOCK (self);
  gboolean has_matrix = self->settings.matrix.length != 0;
  GST_OBJECT_UNLOCK (self);

  if (has_matrix || !gst_cl_motion_meta_peek (buffer) ||
      !gst_cl_motion_meta_read (buffer, &motion, &width, &height, NULL))
    motion = (OclMotion){ 0 };

  GstClWarpShape shape = { .width = motion.reference_width, .height = motion.reference_height };
  if (shape.width > 0)
    gst_util_double_to_fraction (motion.reference_aspect > 0 ? motion.reference_aspect : 1,
                                 &shape.par_n, &shape.par_d);
  if (memcmp (&shape, &self->preferred, sizeof shape) != 0) {
    GST_CL_INFO (self, "the reference is %dx%d", motion.reference_width, motion.reference_height);
    GST_OBJECT_LOCK (self);
    self->preferred = shape;
    GST_OBJECT_UNLOCK (self);
    gst_base_transform_reconfigure_src (trans);
  }
  return GST_BASE_TRANSFORM_CLASS (gst_cl_warp_parent_class)
      ->submit_input_buffer (trans, is_discont, buffer);
}

/* A frame that is laid over a reference has that picture's pixel shape, whatever its own was. */
static GstCaps *
gst_cl_warp_transform_caps (GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps,
                            GstCaps *filter)
{
  g_autoptr (GstCaps) reshaped = gst_caps_copy (caps);

  GST_OBJECT_LOCK (trans);
  GstClWarpShape shape = GST_CL_WARP (trans)->preferred;
  GST_OBJECT_UNLOCK (trans);

  if (shape.par_n > 0 && direction == GST_PAD_SINK)
    gst_caps_set_simple (reshaped, "pixel-aspect-ratio", GST_TYPE_FRACTION, shape.par_n,
                         shape.par_d, NULL);
  else if (shape.par_n > 0)
    gst_caps_set_simple (reshaped, "pixel-aspect-ratio", GST_TYPE_FRACTION_RANGE, 1, G_MAXINT,
                         G_MAXINT, 1, NULL);
  return GST_BASE_TRANSFORM_CLASS (gst_cl_warp_parent_class)
      ->transform_caps (trans, direction, reshaped, filter);
}

static GstCaps *
gst_cl_warp_fixate_caps (GstClFilter *filter, const GstCaps *caps, const GstCaps *choices)
{
  return gst_cl_warping_fixate_caps (caps, choices, GST_CL_WARP (filter)->preferred);
}

static gboolean
gst_cl_warp_stop (GstBaseTransform *trans)
{
  GstClWarp *self = GST_CL_WARP (trans);

  self->has_earlier = FALSE;
  self->preferred = (GstClWarpShape){ 0 };
  return TRUE;
}

static void
gst_cl_warp_class_init (GstClWarpClass *klass)
{
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstClFilterClass *filter_class = GST_CL_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "OpenCL warp", "Filter/Effect/Video",
      "Applies an affine or perspective transform, or undoes the motion that clmotion found",
      GST_CL_AUTHORS);
  gst_cl_filter_class_add_pads (klass, GST_CL_VIDEO_CAPS);
  gst_cl_settings_install (klass, settings_table, offsetof (GstClWarp, settings));
  transform_class->submit_input_buffer = gst_cl_warp_submit_input_buffer;
  transform_class->transform_caps = gst_cl_warp_transform_caps;
  transform_class->stop = gst_cl_warp_stop;
  filter_class->transform_caps = gst_cl_warping_transform_caps;
  filter_class->fixate_caps = gst_cl_warp_fixate_caps;
  filter_class->process = gst_cl_warp_process;
}

static void
gst_cl_warp_init (GstClWarp *self)
{
}
