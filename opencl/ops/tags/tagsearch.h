/* Finds square markers in a gray picture, as docs/arithmetic/tags.md describes. Time and memory
 * grow with the pixels alone: every list has room for the most shapes that a picture can hold. */
#pragma once

#include "kernels/tags/tag_types.h"
#include "opencl/geometry/tags/tag.h"
#include "opencl/runtime/image.h"

typedef struct {
  const OclTagFamily *family;
  int n_ids; /* Only the family's first so many are sought. */
  int max_hamming;
} OclTagParams;

/* The device's part: a GArray of every OclTagReading in @gray, a plane of OCL_U8, in any order. */
GArray *ocl_tag_search_read (OclQueue *queue, const OclImage *gray, const OclTagParams *params,
                             GError **error);

/* A GArray of OclTag without poses: each believable tag once, by id and then from the top down. */
GArray *ocl_tag_search (OclQueue *queue, const OclImage *gray, const OclTagParams *params,
                        GError **error);
