/* The pose that `clodometry` attaches to a frame: where the camera is, relative to where it was in
 * the first frame. */
#pragma once

#include <gst/cl/cl-prelude.h>

G_BEGIN_DECLS

/**
 * GST_CL_POSE_META_NAME:
 *
 * The name of the pose meta, for gst_buffer_get_custom_meta().
 *
 * Since: 1.2
 */
#define GST_CL_POSE_META_NAME "GstClPoseMeta"

/**
 * GstClFramePose:
 * @rotation: row by row: X_first = rotation * X_this + translation
 * @translation: where the camera is, in the first frame's axes and the unit of the depths
 * @inliers: the number of tracks that agree with the pose
 * @tracking: whether the pose was measured in this frame. If not, it is the last one that was.
 * @segment: counts up from 0 whenever tracking resumes after a motion that is not known. Only poses
 *   of one segment can be compared.
 *
 * A copy of what the pose meta holds.
 *
 * Since: 1.2
 */
typedef struct {
  gdouble rotation[9];
  gdouble translation[3];
  guint inliers;
  gboolean tracking;
  guint segment;

  /*< private >*/
  gpointer _gst_reserved[GST_PADDING];
} GstClFramePose;

#define GST_TYPE_CL_FRAME_POSE (gst_cl_frame_pose_get_type ())
GST_CL_API
GType gst_cl_frame_pose_get_type (void);

/**
 * gst_cl_buffer_get_pose:
 * @buffer: a frame
 * @pose: (out caller-allocates): the camera's pose
 * @error: where to put an error, or %NULL
 *
 * Returns: %FALSE if the meta is missing or malformed. A frame in which tracking was lost has the
 *   meta all the same.
 *
 * Since: 1.2
 */
GST_CL_API
gboolean gst_cl_buffer_get_pose (GstBuffer *buffer, GstClFramePose *pose, GError **error);

G_END_DECLS
