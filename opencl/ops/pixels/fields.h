/* Converts interlaced frames. Where chroma is subsampled vertically, its rows alternate between the
 * two fields as those of luma do, so each field has to be converted as a picture of its own. */
#pragma once

#include "opencl/ops/pixels/convert.h"

/* A view of the even rows of each plane if @parity is 0, or of the odd ones. @frame has no phase_y.
 */
OclImage ocl_image_get_field (const OclImage *frame, int parity);

/* Converts the part @roi of @in, field by field. Its rows stay rows, and keep their number and
 * their field.
 *
 * @in starts on a chroma row of the top field, and so does the content in @out. Each plane of @out
 * has room for an even number of chroma rows. */
gboolean ocl_convert_fields (OclQueue *queue, const OclImage *in, OclRect roi, const OclImage *out,
                             const OclConvertParams *params, GError **error);
