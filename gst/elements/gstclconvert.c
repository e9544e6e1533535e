#include "gst/base/gstclfilter.h"
#include "gst/base/gstclmetas.h"
#include "gst/elements/gstclconvertcaps.h"
#include "gst/elements/gstclelements.h"
#include "opencl/ops/convert.h"

#include <math.h>

typedef enum { CHANNEL_ORDER_RGB, CHANNEL_ORDER_BGR } ChannelOrder;

typedef struct {
  OclResize method;
  gboolean add_borders;
  double border_value;
  ChannelOrder channel_order;
  double scale, offset;
  GstClList mean, std;
} Settings;

G_DECLARE_FINAL_TYPE (GstClConvert, gst_cl_convert, GST, CL_CONVERT, GstClFilter)

struct _GstClConvert {
  GstClFilter parent;
  Settings settings;
};

G_DEFINE_TYPE (GstClConvert, gst_cl_convert, GST_TYPE_CL_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clconvert, "clconvert", GST_RANK_NONE, gst_cl_convert_get_type ())

static GST_CL_DEFINE_ENUM (get_method_type, "GstClConvertMethod",
                           { OCL_RESIZE_BILINEAR, "Two taps on each axis", "bilinear" },
                           { OCL_RESIZE_NEAREST, "The nearest pixel", "nearest" },
                           { OCL_RESIZE_AREA, "The mean of the pixels covered", "area" });

static GST_CL_DEFINE_ENUM (get_channel_order_type, "GstClChannelOrder",
                           { CHANNEL_ORDER_RGB, "Red first", "rgb" },
                           { CHANNEL_ORDER_BGR, "Blue first", "bgr" });

#define FIELD(name) .offset = offsetof (Settings, name)
#define FINITE .lowest = -G_MAXDOUBLE, .highest = G_MAXDOUBLE

static const GstClSetting settings_table[] = {
  { "method", "How to resize", GST_CL_SETTING_ENUM, FIELD (method), .enum_type = get_method_type },
  { "add-borders", "Letterbox to keep the picture's shape, and make an open pixel aspect ratio 1/1",
    GST_CL_SETTING_BOOLEAN, FIELD (add_borders) },
  { "border-value", "The letterbox's gray, as a full-range RGB level from 0 to 255",
    GST_CL_SETTING_DOUBLE, FIELD (border_value), .highest = G_MAXUINT8 },
  { "channel-order", "The order of a tensor's colour channels", GST_CL_SETTING_ENUM,
    FIELD (channel_order), .enum_type = get_channel_order_type },
  { "scale", "out = (value * scale + offset - mean) / std", GST_CL_SETTING_DOUBLE, FIELD (scale),
    .initial = 1, FINITE },
  { "offset", "Added after scale", GST_CL_SETTING_DOUBLE, FIELD (offset), FINITE },
  { "mean", "Subtracted after offset: one number for all of the output's channels, or one each",
    GST_CL_SETTING_CHANNELS, FIELD (mean), FINITE },
  { "std", "The last step divides by this: one number for all channels, or one each; not 0",
    GST_CL_SETTING_CHANNELS, FIELD (std), .initial = 1, FINITE, .nonzero = TRUE },
  { 0 },
};

/* A tensor's numbers have no scale of their own, so its white depends on the other side. */
static double
get_tensor_white (const GstClFrameInfo *tensor, const GstClFrameInfo *other,
                  const GstClFrameInfo *input)
{
  const GstClFrameInfo *model = other->is_tensor                       ? input
                                : other->layout.format.n_channels == 1 ? other
                                                                       : tensor;
  return model->layout.format.depth == OCL_U16 ? G_MAXUINT16 : G_MAXUINT8;
}

static OclColor
get_color (const GstClFrameInfo *info, const GstClFrameInfo *other, const GstClFrameInfo *input)
{
  return info->is_tensor ? ocl_color_full_range (info->layout.format.n_channels,
                                                 get_tensor_white (info, other, input))
                         : gst_cl_frame_info_get_color (info);
}

/* The largest centred rectangle of the picture's shape. It starts on a whole chroma sample. */
static OclRect
get_letterbox (const OclImage *picture, const GstClFrameInfo *in, const GstClFrameInfo *out)
{
  double shape = picture->width * gst_cl_frame_info_get_pixel_aspect (in) /
                 gst_cl_frame_info_get_pixel_aspect (out) / picture->height;
  int width = (int) lrint (CLAMP (out->layout.height * shape, 1, out->layout.width));
  int height = (int) lrint (CLAMP (out->layout.width / shape, 1, out->layout.height));
  OclChannel chroma = ocl_format_get_coarsest (&out->layout.format);

  return (OclRect){ (out->layout.width - width) / 2 >> chroma.sub_x << chroma.sub_x,
                    (out->layout.height - height) / 2 >> chroma.sub_y << chroma.sub_y, width,
                    height };
}

static gboolean
is_blue_first (const GstClFrameInfo *info, const Settings *settings)
{
  return info->is_tensor && info->layout.format.n_channels >= 3 &&
         settings->channel_order == CHANNEL_ORDER_BGR;
}

static void
swap_red_and_blue (OclImage *image)
{
  OclChannel first = image->format.channels[0];

  image->format.channels[0] = image->format.channels[2];
  image->format.channels[2] = first;
}

static gboolean
get_channel_values (const GstClList *list, const char *name, const GstClFilter *filter,
                    const Settings *settings, double values[OCL_MAX_CHANNELS], GError **error)
{
  int count = filter->out_info.layout.format.n_channels;

  /* A video's alpha is left alone, so it needs no number. */
  if (count == 4 && list->length == 3 && !(filter->in_info.is_tensor && filter->out_info.is_tensor))
    count = 3;
  if (!gst_cl_list_get_channels (list, name, count, values, error))
    return FALSE;
  if (is_blue_first (&filter->out_info, settings)) {
    double first = values[0];
    values[0] = values[2];
    values[2] = first;
  }
  return TRUE;
}

static gboolean
get_params (const GstClFilter *filter, const Settings *settings, const OclImage *picture,
            OclConvertParams *params, GError **error)
{
  const GstClFrameInfo *in = &filter->in_info, *out = &filter->out_info;
  OclColor from = get_color (in, out, in), to = get_color (out, in, in);

  *params = ocl_convert_params (&from, &to, out->layout.width, out->layout.height);
  params->method = settings->method;
  params->border_level = settings->border_value;
  params->scale = settings->scale;
  params->offset = settings->offset;
  params->normalize_alpha = in->is_tensor && out->is_tensor;
  if (settings->add_borders)
    params->content = get_letterbox (picture, in, out);
  return get_channel_values (&settings->mean, "mean", filter, settings, params->mean, error) &&
         get_channel_values (&settings->std, "std", filter, settings, params->std, error);
}

static gboolean
changes_nothing (const GstClFilter *filter, const OclImage *picture, const OclConvertParams *params)
{
  return filter->in_info.video.finfo == filter->out_info.video.finfo &&
         ocl_image_has_layout (picture, &filter->out_info.layout) &&
         ocl_convert_only_moves (picture, &filter->out_info.layout, params);
}

static gboolean
gst_cl_convert_is_passthrough (GstClFilter *filter)
{
  OclConvertParams params;
  Settings settings;

  return filter->in_info.size > 0 &&
         gst_cl_settings_read (filter, &settings, sizeof settings, NULL) &&
         get_params (filter, &settings, &filter->in_info.layout, &params, NULL) &&
         changes_nothing (filter, &filter->in_info.layout, &params);
}

/* Whether the buffer itself is what downstream expects: one plain frame, and nothing more. */
static gboolean
can_pass_on (const GstClFrame *in)
{
  return gst_buffer_get_size (in->buffer) == in->info->size &&
         !gst_buffer_get_video_crop_meta (in->buffer) &&
         (!in->info->is_tensor || gst_buffer_n_memory (in->buffer) == 1);
}

static gboolean
gst_cl_convert_process (GstClFilter *filter, GstClFrame *in, GstBuffer **out, GError **error)
{
  OclConvertParams params;
  Settings settings;
  OclImage target;

  if (!gst_cl_settings_read (filter, &settings, sizeof settings, error) ||
      !get_params (filter, &settings, &in->layout, &params, error))
    return FALSE;
  if (changes_nothing (filter, &in->layout, &params) && can_pass_on (in))
    return TRUE;

  *out = gst_cl_element_new_frame (filter, &filter->out_info, &target, error);
  OclMapping mapping =
      ocl_mapping_stretch (in->layout.width, in->layout.height, params.content,
                           filter->out_info.layout.width, filter->out_info.layout.height);
  if (!*out || !gst_cl_carry_metas (*out, in, &mapping, NULL, error))
    return FALSE;

  const OclImage *image = gst_cl_frame_read (
      in, ocl_convert_get_used_channels (&in->layout.format, &target.format, &params), error);
  if (!image)
    return FALSE;

  OclImage source = *image;
  if (is_blue_first (in->info, &settings))
    swap_red_and_blue (&source);
  if (is_blue_first (&filter->out_info, &settings))
    swap_red_and_blue (&target);
  return ocl_convert (in->context->queue, &source, &target, &params, error);
}

static GstCaps *
gst_cl_convert_fixate (GstClFilter *filter, const GstCaps *caps, const GstCaps *choices)
{
  GST_OBJECT_LOCK (filter);
  gboolean add_borders = GST_CL_CONVERT (filter)->settings.add_borders;
  GST_OBJECT_UNLOCK (filter);

  return gst_cl_convert_fixate_caps (caps, choices, add_borders);
}

static void
gst_cl_convert_class_init (GstClConvertClass *klass)
{
  GstClFilterClass *filter_class = GST_CL_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "OpenCL converter", "Filter/Converter/Video/Scaler",
      "Changes format, depth, layout, colour and size, and normalises, in one pass",
      GST_CL_AUTHORS);
  gst_cl_filter_class_add_pads (klass, GST_CL_FRAME_CAPS);
  gst_cl_settings_install (klass, settings_table, offsetof (GstClConvert, settings));
  filter_class->transform_caps = gst_cl_convert_transform_caps;
  filter_class->fixate_caps = gst_cl_convert_fixate;
  filter_class->is_passthrough = gst_cl_convert_is_passthrough;
  filter_class->process = gst_cl_convert_process;
}

static void
gst_cl_convert_init (GstClConvert *self)
{
}
