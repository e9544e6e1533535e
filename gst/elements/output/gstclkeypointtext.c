#include "gst/elements/output/gstclkeypointtext.h"

#include "gst/cl/gstclkeypointmeta-private.h"

typedef enum { FLOAT, HEX, BOOLEAN } ValueType;

/* A JSON key or a CSV column, and where its value lies in the items of a keypoint column. */
typedef struct {
  const char *key, *column;
  ValueType type;
  gsize offset;
} Value;

static const Value values[] = {
  { "angle", OCL_COLUMN_ANGLE, FLOAT, 0 },
  { "size", OCL_COLUMN_SIZE, FLOAT, 0 },
  { "descriptor", OCL_COLUMN_DESCRIPTOR, HEX, 0 },
  { "ux", OCL_COLUMN_RAY, FLOAT, offsetof (OclRay, x) },
  { "uy", OCL_COLUMN_RAY, FLOAT, offsetof (OclRay, y) },
  { "match_x", OCL_COLUMN_MATCH, FLOAT, offsetof (OclMatch, x) },
  { "match_y", OCL_COLUMN_MATCH, FLOAT, offsetof (OclMatch, y) },
  { "match_distance", OCL_COLUMN_MATCH, FLOAT, offsetof (OclMatch, distance) },
  { "depth", OCL_COLUMN_DEPTH, FLOAT, 0 },
  { "inlier", OCL_COLUMN_INLIER, BOOLEAN, 0 },
};

#define N_VALUES G_N_ELEMENTS (values)

static void
write_descriptor (GstClTextWriter *writer, const char *key, const guint8 *bytes)
{
  char hex[2 * sizeof (OclDescriptor) + 1] = "";

  for (gsize i = 0; i < 2 * sizeof (OclDescriptor); i++)
    hex[i] = "0123456789abcdef"[(bytes[i / 2] >> (i % 2 ? 0 : 4)) & 0xf];
  gst_cl_text_write_word (writer, key, hex);
}

static void
write_record (GstClTextWriter *writer, const OclKeypoint *point)
{
  gst_cl_text_write_float (writer, "x", point->x);
  gst_cl_text_write_float (writer, "y", point->y);
  gst_cl_text_write_float (writer, "strength", point->strength);
  gst_cl_text_write_integer (writer, "level", point->level);
  gst_cl_text_write_integer (writer, "id", point->id);
  gst_cl_text_write_integer (writer, "age", point->age);
  gst_cl_text_write_float (writer, "dx", point->dx);
  gst_cl_text_write_float (writer, "dy", point->dy);
}

static void
find_columns (const OclKeypoints *keypoints, const OclColumn *found[N_VALUES])
{
  for (gsize v = 0; v < N_VALUES; v++)
    found[v] = ocl_keypoints_find_column (keypoints, values[v].column);
}

static void
write_columns (GstClTextWriter *writer, const OclColumn *found[N_VALUES], guint wanted, guint row)
{
  for (gsize v = 0; wanted >> v; v++) {
    if (!(wanted & (1U << v)))
      continue;

    const Value *value = &values[v];
    const guint8 *item =
        found[v] ? found[v]->items + row * found[v]->item_size + value->offset : NULL;
    if (!item) {
      gst_cl_text_write_missing (writer, value->key);
    } else if (value->type == FLOAT) {
      gst_cl_text_write_float (writer, value->key, *(const float *) item);
    } else if (value->type == HEX) {
      write_descriptor (writer, value->key, item);
    } else {
      gst_cl_text_write_boolean (writer, value->key, *item);
    }
  }
}

guint
gst_cl_text_get_columns (const OclKeypoints *keypoints)
{
  guint columns = 0;

  for (gsize v = 0; v < N_VALUES; v++)
    columns |= ocl_keypoints_find_column (keypoints, values[v].column) ? 1U << v : 0;
  return columns;
}

const char *
gst_cl_text_name_column (guint columns)
{
  return values[g_bit_nth_lsf (columns, -1)].column;
}

static gboolean
write_json (GstClTextWriter *line, GstBuffer *buffer, int *width, int *height, GError **error)
{
  g_autoptr (OclKeypoints) keypoints = gst_cl_keypoint_meta_read (buffer, error);
  const OclColumn *found[N_VALUES];

  if (!keypoints)
    return FALSE;
  *width = keypoints->width;
  *height = keypoints->height;

  guint columns = gst_cl_text_get_columns (keypoints);
  find_columns (keypoints, found);
  gst_cl_text_begin_value (line, "keypoints");
  g_string_append_c (line->text, '[');
  for (guint i = 0; i < keypoints->count; i++) {
    GstClTextWriter point = { line->text, TRUE, TRUE };
    gst_cl_append_word (line->text, i > 0 ? ",{" : "{");
    write_record (&point, &keypoints->points[i]);
    write_columns (&point, found, columns, i);
    g_string_append_c (line->text, '}');
  }
  g_string_append_c (line->text, ']');
  return TRUE;
}

const GstClTextMeta gst_cl_keypoint_text = { gst_cl_keypoint_meta_peek, write_json, NULL, NULL };

void
gst_cl_text_append_keypoint_header (GString *text, guint columns)
{
  g_string_append (text, "x,y,strength,level,id,age,dx,dy,time");
  for (gsize v = 0; v < N_VALUES; v++) {
    if (columns & (1U << v))
      g_string_append_printf (text, ",%s", values[v].key);
  }
}

void
gst_cl_text_append_keypoint_rows (GString *text, const GstClTextFrame *frame,
                                  const OclKeypoints *keypoints, guint columns)
{
  const OclColumn *found[N_VALUES];

  find_columns (keypoints, found);
  for (guint i = 0; i < keypoints->count; i++) {
    GstClTextWriter row = gst_cl_text_begin_row (text, frame);
    write_record (&row, &keypoints->points[i]);
    gst_cl_text_write_time (&row, "time", frame->stream_time);
    write_columns (&row, found, columns, i);
    gst_cl_text_end_row (&row, frame);
  }
}
