#include "gst/cl/gstclmetatransform-private.h"

#include <gst/video/video.h>
#include <math.h>

G_DEFINE_QUARK (gst_cl_mapping, gst_cl_meta_transform_mapping)

/* A scaler that changes the picture's shape may have added borders, and does not say where. */
static gboolean
parse_scale (const GstVideoMetaTransform *scale, GstClMetaTransform *transform)
{
  const GstVideoInfo *in = scale->in_info, *out = scale->out_info;
  double in_shape = (double) in->width * in->par_n / in->par_d / in->height;
  double out_shape = (double) out->width * out->par_n / out->par_d / out->height;
  double border = in_shape > out_shape ? out->height * (1 - out_shape / in_shape)
                                       : out->width * (1 - in_shape / out_shape);

  transform->in_width = in->width;
  transform->in_height = in->height;
  transform->mapping = ocl_mapping_stretch (
      in->width, in->height, (OclRect){ 0, 0, out->width, out->height }, out->width, out->height);
  return border < 1;
}

#if GST_CHECK_VERSION(1, 28, 0)
/* The matrix takes a pixel's index in one rectangle to that of the first pixel that it covers in
 * the other, so a mirror is width - 1 - x. Its centre lies further on, by half of what it grew. */
static gboolean
parse_matrix (const GstVideoMetaTransformMatrix *given, GstClMetaTransform *transform)
{
  const float (*m)[3] = given->matrix;
  GstVideoRectangle in = given->in_rectangle, out = given->out_rectangle;
  double shifts[2];

  for (int i = 0; i < 2; i++)
    shifts[i] = m[i][2] - m[i][0] * in.x - m[i][1] * in.y + (hypot (m[i][0], m[i][1]) - 1) / 2;
  OclMatrix matrix = { { m[0][0], m[0][1], shifts[0] + out.x, m[1][0], m[1][1], shifts[1] + out.y,
                         m[2][0], m[2][1], m[2][2] } };
  if (!ocl_matrix_is_affine (matrix) ||
      !ocl_mapping_from_matrix (&transform->mapping, matrix, given->out_info->width,
                                given->out_info->height))
    return FALSE;

  transform->in_width = given->in_info->width;
  transform->in_height = given->in_info->height;
  transform->mapping.window =
      ocl_rect_intersect (transform->mapping.window, (OclRect){ out.x, out.y, out.w, out.h });
  return transform->mapping.window.width > 0;
}
#endif

gboolean
gst_cl_meta_transform_parse (GQuark type, gconstpointer data, GstClMetaTransform *transform)
{
  if (type == GST_CL_META_TRANSFORM_MAPPING) {
    *transform = *(const GstClMetaTransform *) data;
    return TRUE;
  }

  gboolean parsed = GST_VIDEO_META_TRANSFORM_IS_SCALE (type) && parse_scale (data, transform);
#if GST_CHECK_VERSION(1, 28, 0)
  parsed |= GST_VIDEO_META_TRANSFORM_IS_MATRIX (type) && parse_matrix (data, transform);
#endif
  if (parsed)
    transform->earlier = transform->mapping;
  return parsed;
}
