#include "gst/cl/gstcltransformmeta-private.h"

typedef struct {
  OclMatrix matrix;
  int source_width, source_height;
} Fields;

static gboolean
read_fields (const GstStructure *fields, Fields *values, GError **error)
{
  return (gst_cl_structure_get_numbers (fields, "matrix", values->matrix.m, 9) &&
          gst_structure_get (fields, "source-width", G_TYPE_UINT, &values->source_width,
                             "source-height", G_TYPE_UINT, &values->source_height, NULL)) ||
         gst_cl_custom_meta_fail (&gst_cl_transform_meta, error,
                                  "it needs matrix, an array of 9 finite numbers, and source-width "
                                  "and source-height as uint");
}

static void
write_fields (GstStructure *fields, const Fields *values)
{
  const double *m = values->matrix.m;

  gst_structure_remove_fields (fields, "scale-x", "scale-y", "offset-x", "offset-y", NULL);
  gst_structure_set (fields, "source-width", G_TYPE_UINT, values->source_width, "source-height",
                     G_TYPE_UINT, values->source_height, NULL);
  gst_cl_structure_set_numbers (fields, "matrix", m, 9);
  if (ocl_matrix_is_affine (values->matrix) && m[1] == 0 && m[3] == 0)
    gst_structure_set (fields, "scale-x", G_TYPE_DOUBLE, m[0], "scale-y", G_TYPE_DOUBLE, m[4],
                       "offset-x", G_TYPE_DOUBLE, m[2], "offset-y", G_TYPE_DOUBLE, m[5], NULL);
}

/* A mapping counts from pixel centres, and the meta from the picture's edge. */
static OclMatrix
undo (const OclMapping *mapping)
{
  OclMatrix from_edges =
      ocl_matrix_multiply (mapping->inverse, ocl_matrix_scale_shift (1, 1, -0.5, -0.5));
  return ocl_matrix_multiply (ocl_matrix_scale_shift (1, 1, 0.5, 0.5), from_edges);
}

static gboolean
map_fields (GstStructure *fields, const GstClMetaTransform *transform, GError **error)
{
  Fields values;

  /* No matrix undoes a lens. */
  if (transform->mapping.has_lens || !read_fields (fields, &values, error))
    return FALSE;
  values.matrix = ocl_matrix_multiply (values.matrix, undo (&transform->mapping));
  write_fields (fields, &values);
  return TRUE;
}

GstClCustomMetaType gst_cl_transform_meta = { GST_CL_TRANSFORM_META_NAME, "transform", map_fields,
                                              G_ONCE_INIT };

void
gst_cl_transform_meta_start (GstBuffer *buffer, int source_width, int source_height,
                             const OclMapping *mapping)
{
  if (!gst_cl_custom_meta_peek (&gst_cl_transform_meta, buffer))
    write_fields (
        gst_cl_custom_meta_write (&gst_cl_transform_meta, buffer, mapping->width, mapping->height),
        &(Fields){ undo (mapping), source_width, source_height });
}

gboolean
gst_cl_transform_meta_find_source (GstBuffer *buffer, int width, int height, OclMatrix *from_source,
                                   int *source_width, int *source_height)
{
  if (!gst_cl_custom_meta_peek (&gst_cl_transform_meta, buffer))
    return FALSE;

  Fields values;
  OclMatrix inverse;
  int own_width, own_height;
  g_autoptr (GstStructure) fields =
      gst_cl_custom_meta_read (&gst_cl_transform_meta, buffer, &own_width, &own_height, NULL);
  if (!fields || !read_fields (fields, &values, NULL) || own_width != width || own_height != height)
    return FALSE;
  if (!ocl_matrix_is_affine (values.matrix) || !ocl_matrix_invert (values.matrix, &inverse) ||
      MIN (values.source_width, values.source_height) < 1)
    return FALSE;

  /* Rounding must not turn an affine inverse into a perspective one. */
  inverse.m[8] = 1;
  *from_source =
      ocl_matrix_multiply (ocl_matrix_scale_shift (1, 1, -0.5, -0.5),
                           ocl_matrix_multiply (inverse, ocl_matrix_scale_shift (1, 1, 0.5, 0.5)));
  *source_width = values.source_width;
  *source_height = values.source_height;
  return TRUE;
}

GST_CL_DEFINE_PLAIN_BOXED_TYPE (GstClTransform, gst_cl_transform);

gboolean
gst_cl_buffer_get_transform (GstBuffer *buffer, GstClTransform *transform, GError **error)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer) && transform != NULL, FALSE);

  if (!gst_cl_custom_meta_peek (&gst_cl_transform_meta, buffer)) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
                 "The frame has no transform meta. It comes from clconvert.");
    return FALSE;
  }

  Fields values;
  int width, height;
  g_autoptr (GstStructure) fields =
      gst_cl_custom_meta_read (&gst_cl_transform_meta, buffer, &width, &height, error);
  if (!fields || !read_fields (fields, &values, error))
    return FALSE;

  *transform = (GstClTransform){ .source_width = values.source_width,
                                 .source_height = values.source_height };
  memcpy (transform->matrix, values.matrix.m, sizeof transform->matrix);
  return TRUE;
}

void
gst_cl_transform_to_source (const GstClTransform *transform, gdouble x, gdouble y,
                            gdouble *source_x, gdouble *source_y)
{
  g_return_if_fail (transform != NULL && source_x != NULL && source_y != NULL);

  OclMatrix matrix;
  memcpy (matrix.m, transform->matrix, sizeof matrix.m);
  OclPoint source = ocl_matrix_apply (&matrix, (OclPoint){ x, y });
  *source_x = source.x;
  *source_y = source.y;
}
