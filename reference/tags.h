/* The search for square markers, as docs/arithmetic/tags.md defines it. */
#pragma once

#include "reference/image.h"

typedef struct {
  int bits; /* Along a side. */
  /* Row by row from the highest bit, with 1 for white. */
  const uint64_t *codes;
  int n_codes;
  int max_hamming;
} RefTagParams;

typedef struct {
  float x, y;
} RefTagPoint;

typedef struct {
  int id, hamming;
  float mismatch;
  RefTagPoint corners[4];
} RefTagReading;

/* Every reading of a tag in @gray, for free(). A tag may be read once for each threshold. */
RefTagReading *ref_read_tags (const RefImage *gray, const RefTagParams *params, int *count);
