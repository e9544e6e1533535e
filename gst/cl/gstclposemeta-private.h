/* Takes a camera's pose into the fields of GstClPoseMeta and back. */
#pragma once

#include "gst/cl/gstclcustommeta-private.h"
#include "gst/cl/gstclposemeta.h"
#include "opencl/geometry/odometry/odometry.h"

extern GstClCustomMetaType gst_cl_pose_meta;

/* The meta's fields, or NULL where there is none. */
GstStructure *gst_cl_pose_meta_peek (GstBuffer *buffer);

/* Also gives the visible picture's size. Fails if the meta is missing or malformed. */
gboolean gst_cl_pose_meta_read (GstBuffer *buffer, OclFramePose *pose, int *width, int *height,
                                GError **error);
/* @buffer is writable, and its visible picture has this size. */
void gst_cl_pose_meta_write (GstBuffer *buffer, const OclFramePose *pose, int width, int height);
