/* The camera that `clundistort` attaches to a frame: which ray each of its pixels sees. */
#pragma once

#include <gst/cl/cl-prelude.h>

G_BEGIN_DECLS

/**
 * GST_CL_CAMERA_META_NAME:
 *
 * The name of the camera meta, for gst_buffer_get_custom_meta().
 *
 * Since: 1.1
 */
#define GST_CL_CAMERA_META_NAME "GstClCameraMeta"

/**
 * GstClLensKind:
 * @GST_CL_LENS_RADIAL_TANGENTIAL: OpenCV's usual model: k1, k2, p1, p2, k3, k4, k5, k6
 * @GST_CL_LENS_EQUIDISTANT: OpenCV's fisheye model: k1, k2, k3, k4
 *
 * The lens models, each with the order of its coefficients.
 *
 * Since: 1.1
 */
typedef enum {
  GST_CL_LENS_RADIAL_TANGENTIAL,
  GST_CL_LENS_EQUIDISTANT,
} GstClLensKind;

/**
 * GstClCamera:
 * @width: the width of the picture
 * @height: its height
 * @matrix: the camera matrix, row by row. It is fx 0 cx, 0 fy cy, 0 0 1 unless the picture has been
 *   rotated or warped.
 * @model: the lens model
 * @distortion: its coefficients, with zeros after the last. gst_cl_buffer_get_distortion() also
 *   gives thin prism and tilt terms.
 * @has_pose: whether the camera is part of a rig, such as a stereo pair
 * @rotation: its pose, row by row: X_camera = rotation * X_rig + translation
 * @translation: in the calibration's unit of length
 *
 * A copy of what the camera meta holds.
 *
 * Since: 1.1
 */
typedef struct {
  guint width, height;
  gdouble matrix[9];
  GstClLensKind model;
  gdouble distortion[8];
  gboolean has_pose;
  gdouble rotation[9];
  gdouble translation[3];

  /*< private >*/
  gpointer _gst_reserved[GST_PADDING];
} GstClCamera;

#define GST_TYPE_CL_CAMERA (gst_cl_camera_get_type ())
GST_CL_API
GType gst_cl_camera_get_type (void);

/**
 * gst_cl_buffer_get_camera:
 * @buffer: a frame
 * @camera: (out caller-allocates): the camera of the visible picture
 * @error: where to put an error, or %NULL
 *
 * Returns: %FALSE if the meta is missing or malformed
 *
 * Since: 1.1
 */
GST_CL_API
gboolean gst_cl_buffer_get_camera (GstBuffer *buffer, GstClCamera *camera, GError **error);

/**
 * gst_cl_buffer_get_distortion:
 * @buffer: a frame
 * @coefficients: (out caller-allocates) (array fixed-size=14): all of the lens's coefficients in
 *   OpenCV's order, with zeros after the last
 * @error: where to put an error, or %NULL
 *
 * Returns: %FALSE if the camera meta is missing or malformed
 *
 * Since: 1.2
 */
GST_CL_API
gboolean gst_cl_buffer_get_distortion (GstBuffer *buffer, gdouble coefficients[14], GError **error);

G_END_DECLS
