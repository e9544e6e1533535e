/* Histogram equalisation and contrast stretching, as docs/arithmetic/equalize.md defines them. */
#pragma once

#include "reference/image.h"

/* These give a picture of @in's format, or of 8-bit gray if they are told @to_gray8. */
typedef struct {
  bool is_rgb, to_gray8;
  bool is_limited; /* The output runs from 16 to 235, at 8 bits. */
} RefEqualizeFormats;

typedef struct {
  double low_percentile, high_percentile;
  /* Of this frame against the earlier limits. The first frame has 1. */
  double weight;
  /* As CLAHE does on deep gray: levels that few pixels have take less room. */
  bool squeezes;
  /* In 1/4096 of a level. Each frame updates them. */
  int64_t low, high;
} RefStretch;

RefImage *ref_equalize_global (const RefImage *in, RefEqualizeFormats formats);
RefImage *ref_equalize_stretch (const RefImage *in, RefEqualizeFormats formats,
                                RefStretch *stretch);
/* Without the stretch that comes first for deep gray. */
RefImage *ref_equalize_clahe (const RefImage *in, RefEqualizeFormats formats, double clip_limit,
                              int columns, int rows);
