/* Harris and Shi-Tomasi corners. The device scores the pixels and lists the local maxima, which are
 * the candidates. A GPU also selects the corners among them (thinning.h); in other cases the host
 * does (geometry/selection.h), with the same result. docs/arithmetic/corners.md defines it. */
#pragma once

#include "opencl/geometry/keypoints/keypoints.h"
#include "opencl/geometry/keypoints/selection.h"
#include "opencl/runtime/image.h"

typedef enum { OCL_SCORE_HARRIS, OCL_SCORE_MIN_EIGEN } OclScore;

/* Limits a search to where @plane, of uint8, is not 0. Pixel (x, y) of the picture lies on its
 * pixel (x << @shift, y << @shift), and it covers the area that is searched. */
typedef struct {
  const OclImage *plane; /* NULL is no mask. */
  cl_int shift;
} OclCornerMask;

typedef struct {
  OclScore method;
  int gradient_size, block_size; /* 3, 5 or 7 */
  OclBorder border;
  int border_value;
  float sensitivity, threshold, quality;
  /* Where corners and the best score are looked for. It may reach outside the picture. */
  OclRect area;
  OclSelectionParams selection;
  OclCornerMask mask;
  gboolean subpixel;
} OclHarrisParams;

/* How far from a corner lie the pixels that decide on it. */
static inline int
ocl_harris_get_reach (int gradient_size, int block_size)
{
  return gradient_size / 2 + block_size / 2 + 1;
}

/* The memory that one thread's searches reuse from frame to frame. */
typedef struct OclHarris OclHarris;

OclHarris *ocl_harris_new (OclQueue *queue);
void ocl_harris_free (OclHarris *harris);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (OclHarris, ocl_harris_free)

/* Appends the corners of @gray, one plane of uint8 with a step of 1, to @keypoints, an array of
 * OclKeypoint, the strongest first. Blocks until they are known. */
gboolean ocl_harris_find (OclHarris *harris, const OclImage *gray, const OclHarrisParams *params,
                          GArray *keypoints, GError **error);

/* Only the first kernel of ocl_harris_find(), which lists the candidates, for timing it. Does not
 * flush or wait. */
gboolean ocl_harris_enqueue (OclHarris *harris, const OclImage *gray, const OclHarrisParams *params,
                             GError **error);
