#include "tests/support/metas.h"

#include <gst/check/gstcheck.h>

#define COLUMN_PREFIX "column-"

GstStructure *
support_meta_fields (GstBuffer *buffer, const char *name)
{
  GstCustomMeta *meta = gst_buffer_get_custom_meta (buffer, name);
  return meta ? gst_custom_meta_get_structure (meta) : NULL;
}

static const GstStructure *
require_fields (GstBuffer *buffer, const char *name)
{
  const GstStructure *fields = support_meta_fields (buffer, name);

  fail_unless (fields != NULL, "The frame has no %s", name);
  return fields;
}

/* 0 if the field is missing. */
static int
get_uint (const GstStructure *fields, const char *name)
{
  guint value = 0;

  gst_structure_get_uint (fields, name, &value);
  return (int) value;
}

void
support_get_numbers (const GstStructure *fields, const char *name, double *numbers, guint count)
{
  const GValue *array = gst_structure_get_value (fields, name);

  fail_unless (array && gst_value_array_get_size (array) == count, "%s is not %u numbers", name,
               count);
  for (guint i = 0; i < count; i++)
    numbers[i] = g_value_get_double (gst_value_array_get_value (array, i));
}

static void
set_numbers (GstStructure *fields, const char *name, const double *numbers, guint count)
{
  GValue array = G_VALUE_INIT, item = G_VALUE_INIT;

  gst_value_array_init (&array, count);
  g_value_init (&item, G_TYPE_DOUBLE);
  for (guint i = 0; i < count; i++) {
    g_value_set_double (&item, numbers[i]);
    gst_value_array_append_value (&array, &item);
  }
  gst_structure_take_value (fields, name, &array);
}

static gconstpointer
get_items (const GstStructure *fields, const char *name, gsize *size)
{
  return g_bytes_get_data (g_value_get_boxed (gst_structure_get_value (fields, name)), size);
}

OclKeypoints *
support_get_keypoints (GstBuffer *buffer)
{
  const GstStructure *fields = require_fields (buffer, "GstClKeypointMeta");
  guint count = get_uint (fields, "count");
  gsize size;
  const OclKeypoint *points = get_items (fields, "points", &size);

  fail_unless_equals_int (size, count * sizeof (OclKeypoint));
  OclKeypoints *keypoints =
      ocl_keypoints_new (points, count, get_uint (fields, "width"), get_uint (fields, "height"));
  keypoints->match_width = get_uint (fields, "match-width");
  keypoints->match_height = get_uint (fields, "match-height");
  for (int i = 0; i < gst_structure_n_fields (fields); i++) {
    const char *field = gst_structure_nth_field_name (fields, i);
    if (!g_str_has_prefix (field, COLUMN_PREFIX))
      continue;
    gconstpointer items = get_items (fields, field, &size);
    gsize item_size = count ? size / count : 0;
    fail_unless_equals_int (size, count * item_size);
    ocl_keypoints_set_column (keypoints, field + strlen (COLUMN_PREFIX), items, item_size);
  }
  return keypoints;
}

OclMotion
support_get_motion (GstBuffer *buffer)
{
  const GstStructure *fields = require_fields (buffer, "GstClMotionMeta");
  OclMotion motion = { .inliers = get_uint (fields, "inliers"),
                       .reference_width = get_uint (fields, "reference-width"),
                       .reference_height = get_uint (fields, "reference-height") };

  while (g_strcmp0 (ocl_motion_model_get_name (motion.model),
                    gst_structure_get_string (fields, "model")) != 0)
    fail_unless (++motion.model <= OCL_MOTION_ESSENTIAL);
  fail_unless (gst_structure_get_boolean (fields, "found", &motion.found));
  if (motion.found)
    support_get_numbers (fields, "matrix", motion.matrix.m, 9);
  if (motion.found && motion.model == OCL_MOTION_ESSENTIAL) {
    support_get_numbers (fields, "rotation", motion.rotation.m, 9);
    support_get_numbers (fields, "translation", motion.translation, 3);
  }
  return motion;
}

static int
count_coefficients (OclLensModel model)
{
  return model == OCL_LENS_EQUIDISTANT ? 4 : 8;
}

OclCamera
support_get_camera (GstBuffer *buffer)
{
  const GstStructure *fields = require_fields (buffer, "GstClCameraMeta");
  OclLensModel model = g_str_equal (gst_structure_get_string (fields, "model"), "equidistant")
                           ? OCL_LENS_EQUIDISTANT
                           : OCL_LENS_RADIAL_TANGENTIAL;
  OclCamera camera = { .width = get_uint (fields, "width"),
                       .height = get_uint (fields, "height"),
                       .has_pose = gst_structure_has_field (fields, "rotation") };
  double coefficients[OCL_LENS_MAX_COEFFICIENTS];

  support_get_numbers (fields, "matrix", camera.matrix.m, 9);
  support_get_numbers (fields, "distortion", coefficients, count_coefficients (model));
  camera.lens = ocl_lens_new (model, coefficients, count_coefficients (model));
  if (camera.has_pose) {
    support_get_numbers (fields, "rotation", camera.rotation.m, 9);
    support_get_numbers (fields, "translation", camera.translation, 3);
  }
  return camera;
}

static GstStructure *
add_meta (GstBuffer *buffer, const char *name, int width, int height)
{
  /* Loading the plugin registers the metas. */
  if (!gst_meta_get_info (name))
    gst_object_unref (gst_object_ref_sink (gst_element_factory_make ("clkeypointenc", NULL)));

  GstStructure *fields = gst_custom_meta_get_structure (gst_buffer_add_custom_meta (buffer, name));
  gst_structure_set (fields, "width", G_TYPE_UINT, width, "height", G_TYPE_UINT, height, "origin-x",
                     G_TYPE_UINT, 0, "origin-y", G_TYPE_UINT, 0, NULL);
  return fields;
}

static void
set_items (GstStructure *fields, const char *name, gconstpointer items, gsize size)
{
  g_autoptr (GBytes) bytes = g_bytes_new (items, size);
  gst_structure_set (fields, name, G_TYPE_BYTES, bytes, NULL);
}

void
support_attach_keypoints (GstBuffer *buffer, const OclKeypoints *keypoints)
{
  GstStructure *fields =
      add_meta (buffer, "GstClKeypointMeta", keypoints->width, keypoints->height);

  gst_structure_set (fields, "count", G_TYPE_UINT, keypoints->count, "stride", G_TYPE_UINT, 40,
                     NULL);
  set_items (fields, "points", keypoints->points, keypoints->count * sizeof (OclKeypoint));
  if (keypoints->match_width > 0)
    gst_structure_set (fields, "match-width", G_TYPE_UINT, keypoints->match_width, "match-height",
                       G_TYPE_UINT, keypoints->match_height, NULL);
  for (guint c = 0; c < keypoints->columns->len; c++) {
    const OclColumn *column = &g_array_index (keypoints->columns, OclColumn, c);
    g_autofree char *field = g_strconcat (COLUMN_PREFIX, column->name, NULL);
    set_items (fields, field, column->items, keypoints->count * column->item_size);
  }
}

void
support_attach_motion (GstBuffer *buffer, const OclMotion *motion, int width, int height)
{
  GstStructure *fields = add_meta (buffer, "GstClMotionMeta", width, height);

  gst_structure_set (fields, "model", G_TYPE_STRING, ocl_motion_model_get_name (motion->model),
                     "found", G_TYPE_BOOLEAN, motion->found, "inliers", G_TYPE_UINT,
                     motion->inliers, NULL);
  set_numbers (fields, "matrix", motion->matrix.m, 9);
  if (motion->model == OCL_MOTION_ESSENTIAL) {
    set_numbers (fields, "rotation", motion->rotation.m, 9);
    set_numbers (fields, "translation", motion->translation, 3);
  }
  if (motion->reference_width > 0)
    gst_structure_set (fields, "reference-width", G_TYPE_UINT, motion->reference_width,
                       "reference-height", G_TYPE_UINT, motion->reference_height, NULL);
}

void
support_attach_camera (GstBuffer *buffer, const OclCamera *camera)
{
  GstStructure *fields = add_meta (buffer, "GstClCameraMeta", camera->width, camera->height);

  gst_structure_set (fields, "model", G_TYPE_STRING, ocl_lens_model_get_name (camera->lens.model),
                     NULL);
  set_numbers (fields, "matrix", camera->matrix.m, 9);
  set_numbers (fields, "distortion", camera->lens.coefficients,
               count_coefficients (camera->lens.model));
  if (camera->has_pose) {
    set_numbers (fields, "rotation", camera->rotation.m, 9);
    set_numbers (fields, "translation", camera->translation, 3);
  }
}
