#include "gst/base/gstclaggregator.h"
#include "gst/base/gstclmetas.h"
#include "gst/cl/gstclmaskmeta-private.h"
#include "gst/elements/gstclelements.h"
#include "opencl/ops/pixels/fill.h"
#include "opencl/ops/pixels/mask.h"

typedef enum { MODE_PIXELS, MODE_KEYPOINTS } Mode;
enum { INPUT_SINK, INPUT_MASK, INPUT_BACKGROUND };

typedef struct {
  Mode mode;
  GstClList value;
  gboolean invert;
} Settings;

/* What mode=keypoints attaches, made once for each frame of the mask. */
typedef struct {
  OclImage plane;
  gboolean invert;
} Allowed;

G_DECLARE_FINAL_TYPE (GstClMask, gst_cl_mask, GST, CL_MASK, GstClAggregator)

struct _GstClMask {
  GstClAggregator parent;
  Settings settings;
  GstClAggregatorPad *sinkpad;
};

G_DEFINE_TYPE (GstClMask, gst_cl_mask, GST_TYPE_CL_AGGREGATOR)
GST_ELEMENT_REGISTER_DEFINE (clmask, "clmask", GST_RANK_NONE, gst_cl_mask_get_type ())

static GST_CL_DEFINE_ENUM (get_mode_type, "GstClMaskMode",
                           { MODE_PIXELS, "Replace the pixels outside the mask", "pixels" },
                           { MODE_KEYPOINTS, "Allow keypoints only inside the mask", "keypoints" });

static const GstClSetting settings_table[] = {
  { "mode", "What the mask applies to", GST_CL_SETTING_ENUM, .offset = offsetof (Settings, mode),
    .enum_type = get_mode_type },
  { "value",
    "What shows where there is no background, in stored units: one number for all channels, or one "
    "each",
    GST_CL_SETTING_CHANNELS, .offset = offsetof (Settings, value) },
  { "invert", "Keep the input where the mask is zero", GST_CL_SETTING_BOOLEAN,
    .offset = offsetof (Settings, invert) },
  { 0 },
};

/* Leaves *@image NULL if the input has no frame yet. */
static gboolean
read_side_input (GstClAggregatorPad *pad, const GstClFrame *in, const OclImage **image,
                 GError **error)
{
  gboolean same_format = pad->index == INPUT_BACKGROUND;
  GstClFrame *side = &pad->frame;

  if (!side->buffer)
    return TRUE;
  if (side->layout.width != in->layout.width || side->layout.height != in->layout.height ||
      (same_format && (!ocl_format_equal (&side->layout.format, &in->layout.format) ||
                       side->info->is_tensor != in->info->is_tensor ||
                       side->info->video.finfo != in->info->video.finfo))) {
    g_autofree char *given = gst_cl_frame_info_describe (side->info),
                    *frame = gst_cl_frame_info_describe (in->info);
    g_set_error (
        error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "The %s (%s) does not fit the frame on sink (%s). Give it the same size%s, with clconvert "
        "and a caps filter.",
        GST_PAD_NAME (pad), given, frame, same_format ? " and format" : "");
    return FALSE;
  }
  *image = gst_cl_frame_read (side, OCL_ALL_CHANNELS, error);
  return *image != NULL;
}

static gboolean
allocate_plane (OclImage *plane, const GstClFrame *in, GError **error)
{
  OclFormat gray = ocl_format_plain (OCL_U8, 1, FALSE);
  return ocl_image_allocate (plane, in->context->queue, &gray, in->layout.width, in->layout.height,
                             GST_CL_VIDEO_ROW_ALIGNMENT, error);
}

static gboolean
make_even_plane (OclImage *plane, const GstClFrame *in, double level, GError **error)
{
  return allocate_plane (plane, in, error) &&
         ocl_fill (in->context->queue, NULL, plane, ocl_image_get_rect (plane),
                   (double[OCL_MAX_CHANNELS]){ level }, error);
}

static gboolean
mask_pixels (GstClMask *self, GstClAggregatorPad *const *inputs, int n_inputs,
             const Settings *settings, GstBuffer **out, GError **error)
{
  GstClFrame *in = &inputs[INPUT_SINK]->frame;
  OclMaskParams params = { .invert = settings->invert };
  g_auto (OclImage) zeros = { 0 };
  OclImage masked;

  if (!gst_cl_frame_check_size (in, error) ||
      !gst_cl_list_get_channels (&settings->value, "value", in->layout.format.n_channels,
                                 params.value, error) ||
      !read_side_input (inputs[INPUT_MASK], in, &params.mask, error) ||
      (n_inputs > INPUT_BACKGROUND &&
       !read_side_input (inputs[INPUT_BACKGROUND], in, &params.background, error)))
    return FALSE;

  /* Until its first frame, the mask is all zeros. */
  if (!params.mask) {
    if (!make_even_plane (&zeros, in, 0, error))
      return FALSE;
    params.mask = &zeros;
  }

  const OclImage *image = gst_cl_frame_read (in, OCL_ALL_CHANNELS, error);
  *out = image ? gst_cl_element_new_frame (self, &self->parent.out_info, &masked, error) : NULL;
  return *out && gst_cl_carry_metas (*out, in, NULL, NULL, error) &&
         ocl_mask (in->context->queue, image, &masked, &params, error);
}

static void
allowed_free (gpointer allowed)
{
  ocl_image_clear (&((Allowed *) allowed)->plane);
  g_free (allowed);
}

/* Sets @plane to 255 where points are allowed, and to 0 elsewhere. It is never the mask's own
 * memory, which a pool may hand out again while frames still carry the plane. */
static gboolean
get_allowed (GstClAggregatorPad *pad, const GstClFrame *in, gboolean invert, OclImage *plane,
             GError **error)
{
  const Allowed *earlier = pad->derived;
  OclMaskParams params = { .invert = invert };
  g_auto (OclImage) everywhere = { 0 };

  if (!read_side_input (pad, in, &params.mask, error))
    return FALSE;
  if (!params.mask)
    return make_even_plane (plane, in, invert ? G_MAXUINT8 : 0, error);
  if (earlier && earlier->invert == invert) {
    *plane = ocl_image_ref (&earlier->plane);
    return TRUE;
  }

  if (!make_even_plane (&everywhere, in, G_MAXUINT8, error) || !allocate_plane (plane, in, error) ||
      !ocl_mask (in->context->queue, &everywhere, plane, &params, error))
    return FALSE;
  g_clear_pointer (&pad->derived, allowed_free);
  pad->derived = g_memdup2 (&(Allowed){ ocl_image_ref (plane), invert }, sizeof (Allowed));
  pad->destroy_derived = allowed_free;
  return TRUE;
}

static gboolean
mask_keypoints (GstClMask *self, GstClAggregatorPad *const *inputs, const Settings *settings,
                GError **error)
{
  GstClFrame *in = &inputs[INPUT_SINK]->frame;
  gboolean has_keypoints = gst_cl_keypoint_meta_peek (in->buffer) != NULL;
  g_autoptr (OclKeypoints) all = has_keypoints ? gst_cl_frame_get_keypoints (in, error) : NULL;
  g_auto (OclImage) plane = { 0 };

  if ((has_keypoints && !all) ||
      !get_allowed (inputs[INPUT_MASK], in, settings->invert, &plane, error))
    return FALSE;
  gst_cl_mask_meta_add (in->buffer, &plane);
  if (!all)
    return TRUE;

  g_autoptr (OclKeypoints) kept = gst_cl_frame_apply_mask (in, self, all, error);
  if (!kept)
    return FALSE;
  GST_CL_LOG (self, "%u of %u keypoints lie in the mask", kept->count, all->count);
  gst_cl_keypoint_meta_write (in->buffer, kept);
  return TRUE;
}

static gboolean
gst_cl_mask_process (GstClAggregator *aggregator, GstClAggregatorPad *const *inputs, int n_inputs,
                     GstBuffer **out, GError **error)
{
  GstClMask *self = GST_CL_MASK (aggregator);
  Settings settings;

  if (!gst_cl_settings_read (self, &settings, sizeof settings, error))
    return FALSE;
  return settings.mode == MODE_KEYPOINTS
             ? mask_keypoints (self, inputs, &settings, error)
             : mask_pixels (self, inputs, n_inputs, &settings, out, error);
}

/* The part of the plain @allowed that fits the frames on sink, as the mask or the background. */
static GstCaps *
get_fitting_caps (GstClMask *self, GstCaps *allowed, gboolean is_mask)
{
  static const char *const format_fields[] = { "format", "types", "channels", "layout" };
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (GST_PAD (self->sinkpad));
  g_autoptr (GstCaps) plain = current ? gst_cl_caps_to_plain (current) : NULL;

  if (!plain || gst_caps_is_empty (plain))
    return gst_caps_new_empty ();

  const GstStructure *frame = gst_caps_get_structure (plain, 0);
  GstStructure *side =
      gst_structure_new_empty (is_mask ? "video/x-raw" : gst_structure_get_name (frame));
  gst_cl_structure_copy_field (side, "width", frame, "width");
  gst_cl_structure_copy_field (side, "height", frame, "height");
  for (gsize i = 0; !is_mask && i < G_N_ELEMENTS (format_fields); i++)
    gst_cl_structure_copy_field (side, format_fields[i], frame, format_fields[i]);

  g_autoptr (GstCaps) fitting = gst_caps_new_full (side, NULL);
  return gst_caps_intersect (fitting, allowed);
}

/* The frames go out in the format that they came in, so upstream must know what downstream takes.
 * What fits sink comes first on the other pads, for an open source to pick. */
static GstCaps *
gst_cl_mask_get_input_caps (GstClAggregator *aggregator, GstClAggregatorPad *pad, GstQuery *query)
{
  gboolean is_mask = pad->index == INPUT_MASK;
  GstCaps *allowed = is_mask ? gst_cl_pad_get_plain_template (GST_PAD (pad))
                             : gst_cl_aggregator_query_downstream (aggregator);

  if (pad->index == INPUT_SINK)
    return allowed;
  return gst_caps_merge (get_fitting_caps (GST_CL_MASK (aggregator), allowed, is_mask), allowed);
}

static void
gst_cl_mask_class_init (GstClMaskClass *klass)
{
  GstClAggregatorClass *aggregator_class = GST_CL_AGGREGATOR_CLASS (klass);

  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "OpenCL mask", "Filter/Effect/Video",
      "Replaces the pixels outside a mask, or allows keypoints only inside it", GST_CL_AUTHORS);
  gst_cl_class_add_pad (klass, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_CL_FRAME_CAPS,
                        GST_TYPE_CL_AGGREGATOR_PAD);
  gst_cl_class_add_pad (klass, "mask", GST_PAD_SINK, GST_PAD_ALWAYS, GST_CL_VIDEO_CAPS_OF ("GRAY8"),
                        GST_TYPE_CL_AGGREGATOR_PAD);
  gst_cl_class_add_pad (klass, "background", GST_PAD_SINK, GST_PAD_REQUEST, GST_CL_FRAME_CAPS,
                        GST_TYPE_CL_AGGREGATOR_PAD);
  gst_cl_class_add_pad (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_CL_FRAME_CAPS,
                        GST_TYPE_AGGREGATOR_PAD);
  gst_cl_settings_install (klass, settings_table, offsetof (GstClMask, settings));
  aggregator_class->pairing = GST_CL_PAIRING_LATEST;
  aggregator_class->get_input_caps = gst_cl_mask_get_input_caps;
  aggregator_class->process = gst_cl_mask_process;
}

static void
gst_cl_mask_init (GstClMask *self)
{
  self->sinkpad = gst_cl_aggregator_add_input (&self->parent, "sink");
  gst_cl_aggregator_add_input (&self->parent, "mask");
}
