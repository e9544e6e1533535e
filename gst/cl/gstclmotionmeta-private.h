/* Takes a frame's motion into the fields of GstClMotionMeta and back. */
#pragma once

#include "gst/cl/gstclcustommeta-private.h"
#include "gst/cl/gstclmotionmeta.h"
#include "opencl/geometry/fit/motion.h"

extern GstClCustomMetaType gst_cl_motion_meta;

/* The meta's fields, or NULL where there is none. */
GstStructure *gst_cl_motion_meta_peek (GstBuffer *buffer);

/* For the visible picture, whose size it gives. Fails if the meta is missing or malformed. */
gboolean gst_cl_motion_meta_read (GstBuffer *buffer, OclMotion *motion, int *width, int *height,
                                  GError **error);
/* @buffer is writable, and its visible picture has this size. */
void gst_cl_motion_meta_write (GstBuffer *buffer, const OclMotion *motion, int width, int height);
