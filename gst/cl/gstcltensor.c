#include "gst/cl/gstcltensor-private.h"

static const char *const type_names[] = {
  [OCL_U8] = "uint8",  [OCL_S8] = "int8",     [OCL_U16] = "uint16",  [OCL_S16] = "int16",
  [OCL_S32] = "int32", [OCL_F32] = "float32", [OCL_F64] = "float64", [OCL_F16] = "float16"
};

gboolean
gst_cl_is_tensor (const GstStructure *structure)
{
  return gst_structure_has_name (structure, GST_CL_TENSOR_MEDIA_TYPE);
}

const char *
gst_cl_tensor_type_name (OclDepth depth)
{
  return type_names[depth];
}

gboolean
gst_cl_tensor_type_from_name (const char *name, OclDepth *depth)
{
  for (gsize i = 0; i < G_N_ELEMENTS (type_names); i++) {
    if (g_strcmp0 (name, type_names[i]) == 0) {
      *depth = (OclDepth) i;
      return TRUE;
    }
  }
  return FALSE;
}

/* Up to three numbers, and then only 1s. */
static gboolean
parse_dimensions (const GstStructure *structure, int numbers[3])
{
  /* In a caps string, a single number parses as an int. */
  int single;
  g_autofree char *text = gst_structure_get_int (structure, "dimensions", &single)
                              ? g_strdup_printf ("%d", single)
                              : g_strdup (gst_structure_get_string (structure, "dimensions"));
  g_auto (GStrv) parts = g_strsplit (text ? text : "", ":", -1);

  numbers[0] = numbers[1] = numbers[2] = 1;
  for (int i = 0; parts[i]; i++) {
    guint64 number;
    if (!g_ascii_string_to_unsigned (g_strstrip (parts[i]), 10, 1, i < 3 ? OCL_MAX_SIDE : 1,
                                     &number, NULL))
      return FALSE;
    if (i < 3)
      numbers[i] = (int) number;
  }
  return parts[0] != NULL;
}

static GstStructure *
intersect_with_shape (const GstStructure *structure, const int numbers[3], gboolean planar)
{
  int channels = numbers[planar ? 2 : 0];
  if (channels > OCL_MAX_CHANNELS)
    return NULL;

  g_autoptr (GstStructure) shape = gst_structure_new (
      GST_CL_TENSOR_MEDIA_TYPE, "width", G_TYPE_INT, numbers[planar ? 0 : 1], "height", G_TYPE_INT,
      numbers[planar ? 1 : 2], "channels", G_TYPE_INT, channels, "layout", G_TYPE_STRING,
      planar ? "planar" : "interleaved", NULL);
  return gst_structure_intersect (structure, shape);
}

GstStructure *
gst_cl_tensor_normalize (const GstStructure *structure)
{
  static GstStaticCaps limits =
      GST_STATIC_CAPS (GST_CL_TENSOR_MEDIA_TYPE
                       ", width=[1," G_STRINGIFY (OCL_MAX_SIDE) "], height=[1," G_STRINGIFY (
                           OCL_MAX_SIDE) "], channels=[1,4], layout={interleaved,planar}");

  if (!gst_structure_has_field (structure, "dimensions")) {
    g_autoptr (GstCaps) caps = gst_static_caps_get (&limits);
    return gst_structure_intersect (structure, gst_caps_get_structure (caps, 0));
  }

  int numbers[3];
  if (!parse_dimensions (structure, numbers))
    return NULL;

  GstStructure *normal = intersect_with_shape (structure, numbers, FALSE);
  if (!normal)
    normal = intersect_with_shape (structure, numbers, TRUE);
  if (normal)
    gst_structure_remove_field (normal, "dimensions");
  return normal;
}

/* Whether the field @singular is missing, or says what the structure says anyway. */
static gboolean
is_redundant (const GstStructure *structure, const char *singular, const char *plural)
{
  if (!gst_structure_has_field (structure, singular))
    return TRUE;

  g_autoptr (GstStructure) meant = gst_structure_copy (structure);
  gst_structure_set_value (meant, plural, gst_structure_get_value (structure, singular));
  g_autoptr (GstStructure) actual_shape = gst_cl_tensor_normalize (structure),
                           meant_shape = gst_cl_tensor_normalize (meant);
  return actual_shape && meant_shape && gst_structure_is_equal (actual_shape, meant_shape);
}

gboolean
gst_cl_tensor_check_spelling (const GstStructure *structure, GError **error)
{
  static const char *const fields[][2] = { { "type", "types" }, { "dimension", "dimensions" } };

  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++) {
    if (!is_redundant (structure, fields[i][0], fields[i][1])) {
      g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
                   "The caps " GST_CL_TENSOR_MEDIA_TYPE " have no field '%s'. Write '%s' instead.",
                   fields[i][0], fields[i][1]);
      return FALSE;
    }
  }
  return TRUE;
}

void
gst_cl_tensor_spell (GstStructure *structure)
{
  int width, height, channels;

  if (gst_structure_has_field (structure, "dimensions") ||
      !gst_structure_get (structure, "width", G_TYPE_INT, &width, "height", G_TYPE_INT, &height,
                          "channels", G_TYPE_INT, &channels, NULL))
    return;

  g_autofree char *text = g_strcmp0 (gst_structure_get_string (structure, "layout"), "planar") == 0
                              ? g_strdup_printf ("%d:%d:%d:1", width, height, channels)
                              : g_strdup_printf ("%d:%d:%d:1", channels, width, height);
  gst_structure_set (structure, "dimensions", G_TYPE_STRING, text, NULL);
}
