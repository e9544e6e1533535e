/* The motion that `clmotion` attaches to a frame: how its picture is related to the previous
 * frame's, or to a reference picture. */
#pragma once

#include <gst/cl/cl-prelude.h>

G_BEGIN_DECLS

/**
 * GST_CL_MOTION_META_NAME:
 *
 * The name of the motion meta, for gst_buffer_get_custom_meta().
 *
 * Since: 1.1
 */
#define GST_CL_MOTION_META_NAME "GstClMotionMeta"

/**
 * GstClMotionKind:
 * @GST_CL_MOTION_TRANSLATION: a shift
 * @GST_CL_MOTION_SIMILARITY: a shift, a rotation and a zoom
 * @GST_CL_MOTION_AFFINE: any linear map and a shift
 * @GST_CL_MOTION_HOMOGRAPHY: a plane seen in perspective
 * @GST_CL_MOTION_FUNDAMENTAL: the epipolar geometry, in pixels
 * @GST_CL_MOTION_ESSENTIAL: the epipolar geometry, in rays, with the camera's rotation and heading
 *
 * The models of `clmotion`.
 *
 * Since: 1.1
 */
typedef enum {
  GST_CL_MOTION_TRANSLATION,
  GST_CL_MOTION_SIMILARITY,
  GST_CL_MOTION_AFFINE,
  GST_CL_MOTION_HOMOGRAPHY,
  GST_CL_MOTION_FUNDAMENTAL,
  GST_CL_MOTION_ESSENTIAL,
} GstClMotionKind;

/**
 * GstClFrameMotion:
 * @model: the model that was fitted
 * @found: whether it fits. If not, the matrices are all zeros.
 * @matrix: row by row. It maps a point of the earlier picture to this frame. For the two epipolar
 *   models, this point' * matrix * earlier point = 0.
 * @inliers: the number of points that agree with it
 * @rotation: for the essential model, row by row: X_this = rotation * X_earlier + translation
 * @translation: for the essential model: a unit vector, or zero
 * @reference_width: the width of the reference picture, or 0 for motion since the previous frame
 * @reference_height: its height
 *
 * A copy of what the motion meta holds.
 *
 * Since: 1.1
 */
typedef struct {
  GstClMotionKind model;
  gboolean found;
  gdouble matrix[9];
  guint inliers;
  gdouble rotation[9];
  gdouble translation[3];
  guint reference_width, reference_height;

  /*< private >*/
  gpointer _gst_reserved[GST_PADDING];
} GstClFrameMotion;

#define GST_TYPE_CL_FRAME_MOTION (gst_cl_frame_motion_get_type ())
GST_CL_API
GType gst_cl_frame_motion_get_type (void);

/**
 * gst_cl_buffer_get_motion:
 * @buffer: a frame
 * @motion: (out caller-allocates): the motion, for the visible picture
 * @error: where to put an error, or %NULL
 *
 * Returns: %FALSE if the meta is missing or malformed. A frame for which no model was found has the
 *   meta all the same.
 *
 * Since: 1.1
 */
GST_CL_API
gboolean gst_cl_buffer_get_motion (GstBuffer *buffer, GstClFrameMotion *motion, GError **error);

G_END_DECLS
