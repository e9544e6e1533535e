/* Moves samples between layouts, bit for bit. Splitting and merging are copies to and from an
 * image whose planes lie in different buffers. */
#pragma once

#include "opencl/runtime/image.h"

/* The images have the same size, sample size, channels and subsampling; the byte order may differ.
 * Here and in every other operation, a padding sample of the output (the x of RGBx) has all its
 * bits set. */
gboolean ocl_copy (OclQueue *queue, const OclImage *in, const OclImage *out, GError **error);

/* Writes the top 8 bits of @in's one channel to @out, which is one channel of uint8. */
gboolean ocl_copy_top_bits (OclQueue *queue, const OclImage *in, const OclImage *out,
                            GError **error);
