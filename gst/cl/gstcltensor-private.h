/* Tensor caps, which can give a shape twice: as NNStreamer's dimensions, and as width, height,
 * channels and layout. Negotiation works on the four fields, and adds dimensions at the end. */
#pragma once

#include "opencl/runtime/image.h"

#include <gst/gst.h>

#define GST_CL_TENSOR_MEDIA_TYPE "other/tensors"

gboolean gst_cl_is_tensor (const GstStructure *structure);

/* The value of the field types. */
const char *gst_cl_tensor_type_name (OclDepth depth);
gboolean gst_cl_tensor_type_from_name (const char *name, OclDepth *depth);

/* A copy that has the four fields, within their limits, in place of dimensions. NULL if the two
 * descriptions disagree or nothing is left. */
GstStructure *gst_cl_tensor_normalize (const GstStructure *structure);

/* Fails if @structure relies on type or dimension, the fields of NNStreamer's older
 * other/tensor. Negotiation carries them along without heeding them. */
gboolean gst_cl_tensor_check_spelling (const GstStructure *structure, GError **error);

/* Adds dimensions to a structure whose four fields are fixed, unless it has them. */
void gst_cl_tensor_spell (GstStructure *structure);
