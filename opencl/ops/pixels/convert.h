/* Any image to any image in one launch: layout, depth, colour, orientation, size and normalisation.
 */
#pragma once

#include "kernels/pixels/convert_types.h"
#include "opencl/ops/pixels/color.h"

/* One of the OCL_RESIZE_ macros. */
typedef int OclResize;

typedef struct {
  OclColor from, to;
  OclToneMap tone_map;

  /* OCL_FLIP_X, OCL_FLIP_Y and OCL_TRANSPOSE, or 0. */
  int orientation;
  OclResize method;
  /* The part of the output that the input fills; it starts on a chroma sample. The rest is the gray
   * @border_level, 0 to 255. */
  OclRect content;
  double border_level;

  /* out = (value * scale + offset - mean[c]) / std[c] */
  double scale, offset, mean[OCL_MAX_CHANNELS], std[OCL_MAX_CHANNELS];
  gboolean normalize_alpha;

  /* For a field of an interlaced frame: the chroma row before the last stands in for it. */
  gboolean lacks_last_chroma_row;
} OclConvertParams;

/* Fills an output of this size, and does not normalise. */
OclConvertParams ocl_convert_params (const OclColor *from, const OclColor *to, int width,
                                     int height);

/* The channels of the input that the output depends on, a bit each. The planes that hold none of
 * them need no buffer. */
guint ocl_convert_get_used_channels (const OclFormat *in, const OclFormat *out,
                                     const OclConvertParams *params);

/* Whether every sample would keep its value and its place. Needs no buffers. */
gboolean ocl_convert_only_moves (const OclImage *in, const OclImage *out,
                                 const OclConvertParams *params);

/* docs/arithmetic/conversion.md defines the result. @out has no phase. Fails with
 * OCL_ERROR_UNSUPPORTED where it needs doubles that the device lacks. */
gboolean ocl_convert (OclQueue *queue, const OclImage *in, const OclImage *out,
                      const OclConvertParams *params, GError **error);

/* A part of the input, which may overhang it or be empty, and the part of a slot that it fills. */
typedef struct {
  OclRect region, box;
} OclCrop;

/* Converts the @crops of @in into the first slots of a batch, in one launch, and zeroes the other
 * slots. What lies outside the input or the box is border. @out is the first slot of @batch_size,
 * which are packed tensors. @params has no orientation, and its content is not used. */
gboolean ocl_convert_crops (OclQueue *queue, const OclImage *in, const OclCrop *crops, int n_crops,
                            const OclImage *out, int batch_size, const OclConvertParams *params,
                            GError **error);
