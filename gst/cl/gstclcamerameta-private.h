/* Takes a frame's camera into the fields of GstClCameraMeta and back. */
#pragma once

#include "gst/cl/gstclcamerameta.h"
#include "gst/cl/gstclcustommeta-private.h"
#include "opencl/geometry/camera/camera.h"

extern GstClCustomMetaType gst_cl_camera_meta;

/* The meta's fields, or NULL where there is none. */
GstStructure *gst_cl_camera_meta_peek (GstBuffer *buffer);

/* For the visible picture. Fails if the meta is missing or malformed. */
gboolean gst_cl_camera_meta_read (GstBuffer *buffer, OclCamera *camera, GError **error);
/* @buffer is writable. */
void gst_cl_camera_meta_write (GstBuffer *buffer, const OclCamera *camera);
