#include "tests/support/conversions.h"

#include "tests/support/formats.h"

#include <math.h>

static OclColor
get_color (Side side)
{
  static const double weights[][2] = { [BT601] = { 0.299, 0.114 },
                                       [BT601_FULL] = { 0.299, 0.114 },
                                       [BT709] = { 0.2126, 0.0722 },
                                       [BT2020] = { 0.2627, 0.0593 } };
  double white = side.meaning == TENSOR ? 255 : ldexp (1, side.format->bits) - 1;
  double unit = ldexp (1, side.format->bits - 8);
  OclColor color = ocl_color_full_range (side.format->n_channels, white);

  if (side.meaning == FULL_RANGE || side.meaning == TENSOR)
    return color;

  color.model = side.meaning == LIMITED ? color.model : OCL_MODEL_YUV;
  color.kr = weights[side.meaning][0];
  color.kb = weights[side.meaning][1];
  for (int c = 0; c < ocl_color_count (&color); c++) {
    gboolean is_chroma = c > 0 && color.model == OCL_MODEL_YUV;
    if (side.meaning != BT601_FULL) {
      color.zero[c] = 16 * unit;
      color.span[c] = (is_chroma ? 224 : 219) * unit;
    }
    if (is_chroma)
      color.zero[c] = 128 * unit;
  }
  return color;
}

OclConvertParams
support_convert_params (Side from, Side to, int width, int height)
{
  OclColor in = get_color (from), out = get_color (to);
  return ocl_convert_params (&in, &out, width, height);
}

static RefColor
color_to_reference (const OclColor *color)
{
  static const RefModel models[] = { [OCL_MODEL_GRAY] = REF_MODEL_GRAY,
                                     [OCL_MODEL_PAIR] = REF_MODEL_PAIR,
                                     [OCL_MODEL_RGB] = REF_MODEL_RGB,
                                     [OCL_MODEL_YUV] = REF_MODEL_YUV };
  RefColor plain = { .model = models[color->model],
                     .kr = color->kr,
                     .kb = color->kb,
                     .cosited_x = color->cosited_x,
                     .cosited_y = color->cosited_y };

  memcpy (plain.zero, color->zero, sizeof plain.zero);
  memcpy (plain.span, color->span, sizeof plain.span);
  return plain;
}

RefConvertParams
support_ref_conversion (const OclConvertParams *params)
{
  static const RefResize methods[] = { [OCL_RESIZE_BILINEAR] = REF_RESIZE_BILINEAR,
                                       [OCL_RESIZE_NEAREST] = REF_RESIZE_NEAREST,
                                       [OCL_RESIZE_AREA] = REF_RESIZE_AREA };
  static const RefTransfer transfers[] = { [OCL_TRANSFER_SDR] = REF_TRANSFER_SDR,
                                           [OCL_TRANSFER_PQ] = REF_TRANSFER_PQ,
                                           [OCL_TRANSFER_HLG] = REF_TRANSFER_HLG };
  RefConvertParams plain = {
    .from = color_to_reference (&params->from),
    .to = color_to_reference (&params->to),
    .tone_map.transfer = transfers[params->tone_map.transfer],
    .transpose = params->orientation & OCL_TRANSPOSE,
    .flip_x = params->orientation & OCL_FLIP_X,
    .flip_y = params->orientation & OCL_FLIP_Y,
    .method = methods[params->method],
    .content = support_ref_rect (params->content),
    .border_level = params->border_level,
    .scale = params->scale,
    .offset = params->offset,
    .normalize_alpha = params->normalize_alpha,
  };

  memcpy (plain.tone_map.luminance, params->tone_map.luminance, sizeof plain.tone_map.luminance);
  memcpy (plain.tone_map.gamut, params->tone_map.gamut, sizeof plain.tone_map.gamut);
  memcpy (plain.mean, params->mean, sizeof plain.mean);
  memcpy (plain.std, params->std, sizeof plain.std);
  return plain;
}
