/* The device's copy of a frame in foreign memory. It travels with the buffer, so that the next
 * element does not upload the frame again. */
#pragma once

#include "opencl/runtime/image.h"

#include <gst/gst.h>

/* In both, @layout is the part of @buffer that was copied, and @copy has a buffer for each plane
 * that was. */

/* The copy, or NULL if there is none or the frame may have been written since. */
const OclImage *gst_cl_upload_meta_find (GstBuffer *buffer, const OclImage *layout);
/* @buffer is writable. */
void gst_cl_upload_meta_set (GstBuffer *buffer, const OclImage *layout, const OclImage *copy);

void gst_cl_upload_meta_remove (GstBuffer *buffer);
