#include "gst/elements/pixels/gstclconvertplan.h"

#include "gst/elements/pixels/gstclhdr.h"

#include <math.h>

#define ALPHA 3
/* With fewer levels than these from black to white, the user meant the output to be floats. */
#define MIN_LEVELS 8

/* A tensor's numbers have no scale of their own. Where they are to stay as they are, which is next
 * to another tensor or to gray video, the two sides get the same white. */
static double
get_tensor_white (const GstClConvertPlan *plan, const GstClFrameInfo *tensor)
{
  const GstClFrameInfo *other = tensor == plan->in ? plan->out : plan->in;
  const OclFormat *format = &(other->is_tensor ? plan->in : tensor)->layout.format;

  if (!other->is_tensor && other->layout.format.n_channels == 1 && !plan->settings->normalize)
    return (1 << other->layout.format.bits) - 1;
  return format->depth == OCL_U16 ? G_MAXUINT16 : G_MAXUINT8;
}

static OclColor
get_color (const GstClConvertPlan *plan, const GstClFrameInfo *info)
{
  return info->is_tensor
             ? ocl_color_full_range (info->layout.format.n_channels, get_tensor_white (plan, info))
             : gst_cl_frame_info_get_color (info);
}

/* Makes the output's white 1. A video's alpha keeps its range, since scale leaves it alone. */
static gboolean
normalize_color (OclColor *color, const GstClFrameInfo *out, GError **error)
{
  if (color->model == OCL_MODEL_YUV)
    return GST_CL_SETTINGS_ERROR (error,
                                  "The property normalize needs a tensor, gray or RGB as the "
                                  "output, but that is %s. Add a caps filter, such as "
                                  "other/tensors,types=float32.",
                                  GST_VIDEO_INFO_NAME (&out->video));

  for (int c = 0; c < (out->is_tensor ? OCL_MAX_CHANNELS : ALPHA); c++) {
    color->zero[c] = 0;
    color->span[c] = 1;
  }
  return TRUE;
}

OclRect
gst_cl_convert_plan_get_letterbox (const GstClConvertPlan *plan, OclRect part)
{
  const OclImage *out = &plan->out->layout;
  double across = part.width * gst_cl_frame_info_get_pixel_aspect (plan->in);
  double down = part.height, out_aspect = gst_cl_frame_info_get_pixel_aspect (plan->out);
  double shape =
      plan->orientation & OCL_TRANSPOSE ? down / out_aspect / across : across / out_aspect / down;
  int width = (int) lrint (CLAMP (out->height * shape, 1, out->width));
  int height = (int) lrint (CLAMP (out->width / shape, 1, out->height));
  OclChannel chroma = ocl_format_get_coarsest (&out->format);
  int unit_x = 1 << chroma.sub_x, unit_y = 1 << chroma.sub_y;

  if (!plan->out->is_tensor && GST_VIDEO_INFO_IS_INTERLACED (&plan->out->video))
    unit_y *= 2;
  return (OclRect){ GST_ROUND_DOWN_N ((out->width - width) / 2, unit_x),
                    GST_ROUND_DOWN_N ((out->height - height) / 2, unit_y), width, height };
}

static gboolean
is_blue_first (const GstClConvertPlan *plan, const GstClFrameInfo *info)
{
  return info->is_tensor && info->layout.format.n_channels >= 3 &&
         plan->settings->channel_order == GST_CL_CHANNEL_ORDER_BGR;
}

static gboolean
get_channel_values (const GstClConvertPlan *plan, const GstClList *list, const char *name,
                    double values[OCL_MAX_CHANNELS], GError **error)
{
  int count = plan->out->layout.format.n_channels;

  /* A video's alpha is left alone, so it needs no number. */
  if (count == 4 && list->length == 3 && !plan->params.normalize_alpha)
    count = 3;
  if (!gst_cl_list_get_channels (list, name, count, values, error))
    return FALSE;
  if (is_blue_first (plan, plan->out)) {
    double first = values[0];
    values[0] = values[2];
    values[2] = first;
  }
  return TRUE;
}

/* A float input has no known range, so it always passes. */
static gboolean
check_levels (const GstClConvertPlan *plan, GError **error)
{
  const OclConvertParams *params = &plan->params;
  double lowest, highest, levels = 0;

  if (plan->out->layout.format.depth >= OCL_F32 || params->scale == 0)
    return TRUE;

  ocl_format_get_range (&plan->in->layout.format, &lowest, &highest);
  double span = (highest - lowest) * params->to.span[0] / params->from.span[0];
  for (int c = 0; c < ocl_color_count (&params->to); c++)
    levels = MAX (levels, fabs (span * params->scale / params->std[c]));
  if (levels >= MIN_LEVELS)
    return TRUE;

  g_autofree char *name = gst_cl_frame_info_describe (plan->out);
  return GST_CL_SETTINGS_ERROR (
      error,
      "With these values of normalize, scale and std, black and white lie only %.3g apart, and the "
      "output (%s) holds whole numbers. Ask for other/tensors,types=float32, or raise scale.",
      levels, name);
}

gboolean
gst_cl_convert_plan_make (GstClConvertPlan *plan, GError **error)
{
  const GstClConvertSettings *settings = plan->settings;
  OclColor from = get_color (plan, plan->in), to = get_color (plan, plan->out);
  OclConvertParams *params = &plan->params;

  if (!gst_cl_list_get_roi (&settings->roi, plan->picture, &plan->roi, error) ||
      (settings->normalize && !normalize_color (&to, plan->out, error)))
    return FALSE;

  *params = ocl_convert_params (&from, &to, plan->out->layout.width, plan->out->layout.height);
  params->orientation = plan->orientation;
  params->method = settings->method;
  params->border_level = settings->border_value;
  params->scale = settings->scale;
  params->offset = settings->offset;
  params->normalize_alpha = plan->in->is_tensor && plan->out->is_tensor;
  if (settings->add_borders)
    params->content = gst_cl_convert_plan_get_letterbox (plan, plan->roi);
  if (settings->tone_map && !gst_cl_plan_tone_map (plan->in, plan->out, &params->tone_map, error))
    return FALSE;
  return get_channel_values (plan, &settings->mean, "mean", params->mean, error) &&
         get_channel_values (plan, &settings->std, "std", params->std, error) &&
         check_levels (plan, error);
}

gboolean
gst_cl_convert_plan_keeps_fields (const GstClConvertPlan *plan)
{
  OclRect roi = plan->roi;
  int first_row = plan->orientation & OCL_FLIP_Y ? roi.y + roi.height - 1 : roi.y;

  return !(plan->orientation & OCL_TRANSPOSE) && plan->params.content.height == roi.height &&
         first_row % 2 == 0;
}

static gboolean
crops (const GstClConvertPlan *plan)
{
  return !ocl_rect_equal (plan->roi, ocl_image_get_rect (plan->picture));
}

gboolean
gst_cl_convert_plan_changes_nothing (const GstClConvertPlan *plan)
{
  return plan->in->video.finfo == plan->out->video.finfo && !crops (plan) &&
         ocl_image_has_layout (plan->picture, &plan->out->layout) &&
         ocl_convert_only_moves (plan->picture, &plan->out->layout, &plan->params);
}

OclMapping
gst_cl_convert_plan_get_mapping (const GstClConvertPlan *plan)
{
  const OclImage *out = &plan->out->layout;
  OclRect roi = plan->roi, content = plan->params.content;
  OclMatrix turn = ocl_mapping_crop (roi).matrix;
  int width = roi.width, height = roi.height;
  OclMapping mapping;

  if (plan->orientation & OCL_TRANSPOSE) {
    turn = ocl_matrix_multiply ((OclMatrix){ { 0, 1, 0, 1, 0, 0, 0, 0, 1 } }, turn);
    width = roi.height;
    height = roi.width;
  }
  if (plan->orientation & OCL_FLIP_X)
    turn = ocl_matrix_multiply (ocl_matrix_scale_shift (-1, 1, width - 1, 0), turn);
  if (plan->orientation & OCL_FLIP_Y)
    turn = ocl_matrix_multiply (ocl_matrix_scale_shift (1, -1, 0, height - 1), turn);

  OclMatrix stretch = ocl_mapping_stretch (width, height, content, out->width, out->height).matrix;
  ocl_mapping_from_matrix (&mapping, ocl_matrix_multiply (stretch, turn), out->width, out->height);
  mapping.window = crops (plan) ? content : (OclRect){ 0 };
  return mapping;
}

void
gst_cl_convert_plan_order_channels (const GstClConvertPlan *plan, const GstClFrameInfo *info,
                                    OclImage *image)
{
  if (is_blue_first (plan, info)) {
    OclChannel first = image->format.channels[0];
    image->format.channels[0] = image->format.channels[2];
    image->format.channels[2] = first;
  }
}
