#pragma once

#include "reference/image.h"
#include "reference/tonemap.h"

typedef enum { REF_MODEL_GRAY, REF_MODEL_PAIR, REF_MODEL_RGB, REF_MODEL_YUV } RefModel;
typedef enum { REF_RESIZE_BILINEAR, REF_RESIZE_NEAREST, REF_RESIZE_AREA } RefResize;

/* A fourth channel is alpha. */
typedef struct {
  RefModel model;
  double zero[REF_MAX_CHANNELS], span[REF_MAX_CHANNELS];
  double kr, kb;
  bool cosited_x, cosited_y;
} RefColor;

typedef struct {
  RefColor from, to;
  RefToneMap tone_map;
  /* The input is transposed first, and the result is then flipped. */
  bool transpose, flip_x, flip_y;
  RefResize method;
  /* The part of the output that the input fills; it starts on a chroma sample. The rest is the gray
   * @border_level, 0 to 255. */
  RefRect content;
  double border_level;
  double scale, offset, mean[REF_MAX_CHANNELS], std[REF_MAX_CHANNELS];
  bool normalize_alpha;
} RefConvertParams;

RefImage *ref_convert (const RefImage *in, const RefFormat *format, int width, int height,
                       const RefConvertParams *params);
/* One slot of a batch: the @region of @in, which may overhang it, fills the params' content. */
RefImage *ref_convert_crop (const RefImage *in, RefRect region, const RefFormat *format, int width,
                            int height, const RefConvertParams *params);
