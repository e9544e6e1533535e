#include "gst/cl/gstcltransformmeta-private.h"

static gboolean
read_fields (const GstStructure *fields, GstClWayBack *way, GError **error)
{
  return (gst_cl_structure_get_numbers (fields, "matrix", way->matrix.m, 9) &&
          gst_structure_get (fields, "source-width", G_TYPE_UINT, &way->source_width,
                             "source-height", G_TYPE_UINT, &way->source_height, NULL)) ||
         gst_cl_custom_meta_fail (&gst_cl_transform_meta, error,
                                  "it needs matrix, an array of 9 finite numbers, and source-width "
                                  "and source-height as uint");
}

static void
write_fields (GstStructure *fields, const GstClWayBack *way)
{
  const double *m = way->matrix.m;

  gst_structure_remove_fields (fields, "scale-x", "scale-y", "offset-x", "offset-y", NULL);
  gst_structure_set (fields, "source-width", G_TYPE_UINT, way->source_width, "source-height",
                     G_TYPE_UINT, way->source_height, NULL);
  gst_cl_structure_set_numbers (fields, "matrix", m, 9);
  if (ocl_matrix_is_affine (way->matrix) && m[1] == 0 && m[3] == 0)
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
  GstClWayBack way;

  /* No matrix undoes a lens. */
  if (transform->mapping.has_lens || !read_fields (fields, &way, error))
    return FALSE;
  way.matrix = ocl_matrix_multiply (way.matrix, undo (&transform->mapping));
  write_fields (fields, &way);
  return TRUE;
}

GstClCustomMetaType gst_cl_transform_meta = { "GstClTransformMeta", "transform", map_fields,
                                              G_ONCE_INIT };

gboolean
gst_cl_transform_meta_read (GstBuffer *buffer, GstClWayBack *way, GError **error)
{
  if (!gst_cl_custom_meta_peek (&gst_cl_transform_meta, buffer)) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
                 "The frame has no transform meta. It comes from clconvert.");
    return FALSE;
  }

  int width, height;
  g_autoptr (GstStructure) fields =
      gst_cl_custom_meta_read (&gst_cl_transform_meta, buffer, &width, &height, error);
  return fields && read_fields (fields, way, error);
}

void
gst_cl_transform_meta_start (GstBuffer *buffer, int source_width, int source_height,
                             const OclMapping *mapping)
{
  if (!gst_cl_custom_meta_peek (&gst_cl_transform_meta, buffer))
    write_fields (
        gst_cl_custom_meta_write (&gst_cl_transform_meta, buffer, mapping->width, mapping->height),
        &(GstClWayBack){ undo (mapping), source_width, source_height });
}
