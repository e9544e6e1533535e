/* Reads and attaches our metas by their documented fields, as an application in another language
 * would, and so with none of the library's code. Crop metas are not taken into account. */
#pragma once

#include "opencl/geometry/camera/camera.h"
#include "opencl/geometry/fit/motion.h"

#include <gst/gst.h>

/* NULL if @buffer has no custom meta of this name. */
GstStructure *support_meta_fields (GstBuffer *buffer, const char *name);
/* Reads a field that is an array of @count doubles. */
void support_get_numbers (const GstStructure *fields, const char *name, double *numbers,
                          guint count);

/* These fail the test if the meta is missing. */
OclKeypoints *support_get_keypoints (GstBuffer *buffer);
OclMotion support_get_motion (GstBuffer *buffer);
OclCamera support_get_camera (GstBuffer *buffer);

/* @buffer is writable and has no such meta yet. */
void support_attach_keypoints (GstBuffer *buffer, const OclKeypoints *keypoints);
void support_attach_motion (GstBuffer *buffer, const OclMotion *motion, int width, int height);
void support_attach_camera (GstBuffer *buffer, const OclCamera *camera);
