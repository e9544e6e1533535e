/* What our public metas share. Each is a GstCustomMeta, which any language can read, and describes
 * the picture given by its fields width, height, origin-x and origin-y. They follow that picture
 * through transforms and later crops, and keep the fields that an application added. */
#pragma once

#include "gst/cl/gstclmetatransform-private.h"

typedef struct {
  const char *name;
  /* Such as "keypoint", for messages. */
  const char *subject;
  /* Rewrites the meta's own fields for the transformed picture. Failing without an error means
   * that the meta has no meaning there. */
  gboolean (*map) (GstStructure *fields, const GstClMetaTransform *transform, GError **error);

  /*< private >*/
  GOnce once;
} GstClCustomMetaType;

/* Registers the meta the first time. NULL if its name belongs to a meta that is not custom. */
const GstMetaInfo *gst_cl_custom_meta_get_info (GstClCustomMetaType *type);

/* The fields as they are attached, or NULL. */
GstStructure *gst_cl_custom_meta_peek (GstClCustomMetaType *type, GstBuffer *buffer);
/* A copy of the attached fields for the visible picture, which a crop may have changed since. */
GstStructure *gst_cl_custom_meta_read (GstClCustomMetaType *type, GstBuffer *buffer, int *width,
                                       int *height, GError **error);
/* The fields for the caller to set, of a meta for a visible picture of this size. Those of an
 * earlier meta on the writable @buffer are still there. */
GstStructure *gst_cl_custom_meta_write (GstClCustomMetaType *type, GstBuffer *buffer, int width,
                                        int height);
void gst_cl_custom_meta_remove (GstClCustomMetaType *type, GstBuffer *buffer);

/* Gives @to the meta of @from. One that describes a picture of another size than the transform's
 * input is copied as it is, so that whoever uses it can still tell. */
gboolean gst_cl_custom_meta_carry (GstClCustomMetaType *type, GstBuffer *to, GstBuffer *from,
                                   const GstClMetaTransform *transform, GError **error);

/* Sets @error to "The ... meta is malformed: " and the reason, and returns FALSE. */
gboolean gst_cl_custom_meta_fail (const GstClCustomMetaType *type, GError **error,
                                  const char *format, ...) G_GNUC_PRINTF (3, 4);

/* Defines the boxed type of a public struct that holds no pointer. */
#define GST_CL_DEFINE_PLAIN_BOXED_TYPE(TypeName, type_name)                                        \
  static TypeName *type_name##_copy (const TypeName *value)                                        \
  {                                                                                                \
    return g_memdup2 (value, sizeof *value);                                                       \
  }                                                                                                \
  G_DEFINE_BOXED_TYPE (TypeName, type_name, type_name##_copy, g_free)                              \
  GType type_name##_get_type (void)

/* A field that is a GstValueArray of doubles. Reading fails unless it has @count finite numbers. */
void gst_cl_structure_set_numbers (GstStructure *fields, const char *name, const double *numbers,
                                   guint count);
gboolean gst_cl_structure_get_numbers (const GstStructure *fields, const char *name,
                                       double *numbers, guint count);

/* The fields rotation and translation. The @type names the meta in the error. */
void gst_cl_structure_set_rigid (GstStructure *fields, const double rotation[9],
                                 const double translation[3]);
gboolean gst_cl_structure_get_rigid (const GstStructure *fields, const GstClCustomMetaType *type,
                                     double rotation[9], double translation[3], GError **error);
