/* Takes a set of keypoints into the meta's fields and back. */
#pragma once

#include "gst/cl/gstclcustommeta-private.h"
#include "gst/cl/gstclkeypointmeta.h"
#include "opencl/geometry/keypoints/keypoints.h"

extern GstClCustomMetaType gst_cl_keypoint_meta;

/* The meta's fields, or NULL where there is none. */
GstStructure *gst_cl_keypoint_meta_peek (GstBuffer *buffer);

/* A new set, for the visible picture. Fails if the meta is missing or malformed. */
OclKeypoints *gst_cl_keypoint_meta_read (GstBuffer *buffer, GError **error);
/* Replaces the writable @buffer's records and columns. The meta's other fields stay. */
void gst_cl_keypoint_meta_write (GstBuffer *buffer, const OclKeypoints *keypoints);

/* Sets a column that came from an application. Fails unless @size fits the set's points. */
gboolean gst_cl_keypoints_import_column (OclKeypoints *keypoints, const char *name,
                                         gconstpointer items, gsize size, GError **error);
