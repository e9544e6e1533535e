#include "tests/support/formats.h"

#define BYTES .depth = OCL_U8, .bits = 8
#define WORDS(value_bits) .depth = OCL_U16, .bits = (value_bits)

/* A channel is { plane, offset, step, sub_x, sub_y }. */
#define CHANNELS(planes, ...)                                                                      \
  .n_planes = (planes), .channels = { __VA_ARGS__ },                                               \
  .n_channels = sizeof ((OclChannel[]){ __VA_ARGS__ }) / sizeof (OclChannel)
#define PACKED(offset, step)                                                                       \
  {                                                                                                \
    0, offset, step, 0, 0                                                                          \
  }
#define PLANE(plane)                                                                               \
  {                                                                                                \
    plane, 0, 1, 0, 0                                                                              \
  }
#define PLANAR_YUV(sub_x, sub_y)                                                                   \
  CHANNELS (3, PLANE (0), { 1, 0, 1, sub_x, sub_y }, { 2, 0, 1, sub_x, sub_y })
#define SEMI_PLANAR_YUV(u, v) CHANNELS (2, PLANE (0), { 1, u, 2, 1, 1 }, { 1, v, 2, 1, 1 })
#define PACKED_422(y, u, v) CHANNELS (1, PACKED (y, 2), { 0, u, 4, 1, 0 }, { 0, v, 4, 1, 0 })
#define PACKED_4(a, b, c, d)                                                                       \
  CHANNELS (1, PACKED (a, 4), PACKED (b, 4), PACKED (c, 4), PACKED (d, 4))

const OclFormat support_gray8 = { BYTES, CHANNELS (1, PLANE (0)) };
const OclFormat support_gray16_be = { WORDS (16), .big_endian = TRUE, CHANNELS (1, PLANE (0)) };

const OclFormat support_rgb = { BYTES, CHANNELS (1, PACKED (0, 3), PACKED (1, 3), PACKED (2, 3)) };
const OclFormat support_bgrx = { BYTES, CHANNELS (1, PACKED (2, 4), PACKED (1, 4), PACKED (0, 4)) };
const OclFormat support_argb = { BYTES, PACKED_4 (1, 2, 3, 0) };
const OclFormat support_rgba64 = { WORDS (16), PACKED_4 (0, 1, 2, 3) };
const OclFormat support_gbr = { BYTES, CHANNELS (3, PLANE (2), PLANE (0), PLANE (1)) };

const OclFormat support_i420 = { BYTES, PLANAR_YUV (1, 1) };
const OclFormat support_y41b = { BYTES, PLANAR_YUV (2, 0) };
const OclFormat support_y42b = { BYTES, PLANAR_YUV (1, 0) };
const OclFormat support_y444 = { BYTES, PLANAR_YUV (0, 0) };
const OclFormat support_nv12 = { BYTES, SEMI_PLANAR_YUV (0, 1) };
const OclFormat support_nv21 = { BYTES, SEMI_PLANAR_YUV (1, 0) };
const OclFormat support_yuv9 = { BYTES, PLANAR_YUV (2, 2) };
const OclFormat support_a420 = { BYTES, CHANNELS (4, PLANE (0), { 1, 0, 1, 1, 1 },
                                                  { 2, 0, 1, 1, 1 }, PLANE (3)) };
const OclFormat support_yuy2 = { BYTES, PACKED_422 (0, 1, 3) };
const OclFormat support_uyvy = { BYTES, PACKED_422 (1, 0, 2) };
const OclFormat support_ayuv = { BYTES, PACKED_4 (1, 2, 3, 0) };
const OclFormat support_p010 = { WORDS (10), .shift = 6, SEMI_PLANAR_YUV (0, 1) };
const OclFormat support_i420_10 = { WORDS (10), PLANAR_YUV (1, 1) };
const OclFormat support_i422_12be = { WORDS (12), .big_endian = TRUE, PLANAR_YUV (1, 0) };

const OclFormat support_s8_x2 = { OCL_S8, 8, CHANNELS (1, PACKED (0, 2), PACKED (1, 2)) };
const OclFormat support_s16_x3 = { OCL_S16, 16,
                                   CHANNELS (1, PACKED (0, 3), PACKED (1, 3), PACKED (2, 3)) };
const OclFormat support_s32_x1 = { OCL_S32, 32, CHANNELS (1, PLANE (0)) };
const OclFormat support_f32_planar_x3 = { OCL_F32, 32,
                                          CHANNELS (3, PLANE (0), PLANE (1), PLANE (2)) };
const OclFormat support_f64_x2 = { OCL_F64, 64, CHANNELS (1, PACKED (0, 2), PACKED (1, 2)) };

char *
support_describe_format (const OclFormat *format)
{
  static const char kinds[] = {
    [OCL_U8] = 'u',  [OCL_S8] = 's',  [OCL_U16] = 'u', [OCL_S16] = 's',
    [OCL_S32] = 's', [OCL_F32] = 'f', [OCL_F64] = 'f', [OCL_F16] = 'f'
  };
  OclChannel coarsest = ocl_format_get_coarsest (format);

  return g_strdup_printf ("%d x %c%d in %d plane(s), subsampled %dx%d", format->n_channels,
                          kinds[format->depth], format->bits, format->n_planes, 1 << coarsest.sub_x,
                          1 << coarsest.sub_y);
}

RefFormat
support_ref_format (const OclFormat *format)
{
  static const RefDepth depths[] = {
    [OCL_U8] = REF_U8,   [OCL_S8] = REF_S8,   [OCL_U16] = REF_U16, [OCL_S16] = REF_S16,
    [OCL_S32] = REF_S32, [OCL_F32] = REF_F32, [OCL_F64] = REF_F64, [OCL_F16] = REF_F16
  };
  RefFormat plain = { .depth = depths[format->depth],
                      .bits = format->bits,
                      .n_channels = format->n_channels };

  for (int c = 0; c < format->n_channels; c++) {
    plain.sub_x[c] = format->channels[c].sub_x;
    plain.sub_y[c] = format->channels[c].sub_y;
  }
  return plain;
}

RefBorder
support_ref_border (OclBorder border)
{
  static const RefBorder borders[] = { [OCL_BORDER_REFLECT_101] = REF_BORDER_REFLECT_101,
                                       [OCL_BORDER_REPLICATE] = REF_BORDER_REPLICATE,
                                       [OCL_BORDER_CONSTANT] = REF_BORDER_CONSTANT,
                                       [OCL_BORDER_UNDEFINED] = REF_BORDER_UNDEFINED };
  return borders[border];
}

RefRect
support_ref_rect (OclRect rect)
{
  return (RefRect){ rect.x, rect.y, rect.width, rect.height };
}
