/* Resamples an image through a mapping, in its own format and in one launch. */
#pragma once

#include "kernels/warp/warp_types.h"
#include "opencl/geometry/math/mapping.h"
#include "opencl/runtime/image.h"

/* All zeros is bilinear, with a mirrored border and chroma in the middle of its pixels. */
typedef struct {
  OclWarpMethod method;
  /* OCL_BORDER_UNDEFINED repeats the edge. */
  OclBorder border;
  /* In stored units. With any border, it also fills the pixels for which the mapping has no point:
   * those behind a horizon, or beyond the radius at which a lens folds over. */
  double border_value[OCL_MAX_CHANNELS];
  /* As in OclColor. */
  gboolean cosited_x, cosited_y;
  /* Some of the stream's mappings shift rows, so all of them should share that kernel. */
  gboolean expects_row_shifts;
} OclWarpParams;

/* docs/arithmetic/warp.md defines the result. @in and @out have one format, of 8 or 16 unsigned
 * bits, and @out has no phase. The camera matrix of a mapping with a lens is affine.
 *
 * Only the format, the method and row shifts choose the kernel: other changes build and allocate
 * nothing. */
gboolean ocl_warp (OclQueue *queue, const OclImage *in, const OclImage *out,
                   const OclMapping *mapping, const OclWarpParams *params, GError **error);
