#include "gst/elements/output/gstclkeypointtext.h"

#include "gst/elements/output/gstclnumbertext.h"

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

/* Writes values one after another, as members of a JSON object or as cells of a CSV row. */
typedef struct {
  GString *text;
  gboolean is_json;
  gboolean is_first;
} Writer;

/* Returns the text for a value that is missing. */
static const char *
begin_value (Writer *writer, const char *key)
{
  if (!writer->is_first)
    g_string_append_c (writer->text, ',');
  writer->is_first = FALSE;
  if (!writer->is_json)
    return "";

  g_string_append_c (writer->text, '"');
  gst_cl_append_word (writer->text, key);
  g_string_append_c (writer->text, '"');
  g_string_append_c (writer->text, ':');
  return "null";
}

static void
write_integer (Writer *writer, const char *key, guint64 number)
{
  begin_value (writer, key);
  gst_cl_append_integer (writer->text, number);
}

static void
write_float (Writer *writer, const char *key, float number)
{
  gst_cl_append_float (writer->text, number, begin_value (writer, key));
}

static void
write_time (Writer *writer, const char *key, GstClockTime time)
{
  if (GST_CLOCK_TIME_IS_VALID (time))
    write_integer (writer, key, time);
  else
    gst_cl_append_word (writer->text, begin_value (writer, key));
}

/* @word needs no escaping in either format. */
static void
write_word (Writer *writer, const char *key, const char *word)
{
  const char *quote = writer->is_json ? "\"" : "";

  begin_value (writer, key);
  gst_cl_append_word (writer->text, quote);
  gst_cl_append_word (writer->text, word);
  gst_cl_append_word (writer->text, quote);
}

static void
write_descriptor (Writer *writer, const char *key, const guint8 *bytes)
{
  char hex[2 * sizeof (OclDescriptor) + 1] = "";

  for (gsize i = 0; i < 2 * sizeof (OclDescriptor); i++)
    hex[i] = "0123456789abcdef"[(bytes[i / 2] >> (i % 2 ? 0 : 4)) & 0xf];
  write_word (writer, key, hex);
}

static void
write_record (Writer *writer, const OclKeypoint *point)
{
  write_float (writer, "x", point->x);
  write_float (writer, "y", point->y);
  write_float (writer, "strength", point->strength);
  write_integer (writer, "level", point->level);
  write_integer (writer, "id", point->id);
  write_integer (writer, "age", point->age);
  write_float (writer, "dx", point->dx);
  write_float (writer, "dy", point->dy);
}

static void
find_columns (const OclKeypoints *keypoints, const OclColumn *found[N_VALUES])
{
  for (gsize v = 0; v < N_VALUES; v++)
    found[v] = ocl_keypoints_find_column (keypoints, values[v].column);
}

static void
write_columns (Writer *writer, const OclColumn *found[N_VALUES], guint wanted, guint row)
{
  for (gsize v = 0; wanted >> v; v++) {
    if (!(wanted & (1U << v)))
      continue;

    const Value *value = &values[v];
    const guint8 *item =
        found[v] ? found[v]->items + row * found[v]->item_size + value->offset : NULL;
    if (!item) {
      gst_cl_append_word (writer->text, begin_value (writer, value->key));
    } else if (value->type == FLOAT) {
      write_float (writer, value->key, *(const float *) item);
    } else if (value->type == HEX) {
      write_descriptor (writer, value->key, item);
    } else {
      begin_value (writer, value->key);
      gst_cl_append_word (writer->text, *item ? "true" : "false");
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

static void
write_json_keypoints (Writer *line, const OclKeypoints *keypoints)
{
  guint columns = gst_cl_text_get_columns (keypoints);
  const OclColumn *found[N_VALUES];

  find_columns (keypoints, found);
  begin_value (line, "keypoints");
  g_string_append_c (line->text, '[');
  for (guint i = 0; i < keypoints->count; i++) {
    Writer point = { line->text, TRUE, TRUE };
    gst_cl_append_word (line->text, i > 0 ? ",{" : "{");
    write_record (&point, &keypoints->points[i]);
    write_columns (&point, found, columns, i);
    g_string_append_c (line->text, '}');
  }
  g_string_append_c (line->text, ']');
}

/* A JSON array, or a cell for each. NULL @numbers leave the cells empty. */
static void
write_doubles (Writer *writer, const char *key, const double *numbers, int count)
{
  const char *missing = begin_value (writer, key);

  gst_cl_append_word (writer->text, writer->is_json ? "[" : "");
  for (int i = 0; i < count; i++) {
    gst_cl_append_word (writer->text, i > 0 ? "," : "");
    if (numbers)
      gst_cl_append_double (writer->text, numbers[i], missing);
  }
  gst_cl_append_word (writer->text, writer->is_json ? "]" : "");
}

static void
write_json_motion (Writer *line, const OclMotion *motion)
{
  const char *missing = begin_value (line, "motion");
  Writer object = { line->text, TRUE, TRUE };

  if (!motion->found) {
    gst_cl_append_word (line->text, missing);
    return;
  }
  g_string_append_c (line->text, '{');
  write_word (&object, "model", ocl_motion_model_get_name (motion->model));
  write_doubles (&object, "matrix", motion->matrix.m, 9);
  write_integer (&object, "inliers", motion->inliers);
  if (motion->model == OCL_MOTION_ESSENTIAL) {
    write_doubles (&object, "rotation", motion->rotation.m, 9);
    write_doubles (&object, "translation", motion->translation, 3);
  }
  g_string_append_c (line->text, '}');
}

static Writer
begin_frame (GString *text, gboolean is_json, const GstClTextFrame *frame)
{
  Writer writer = { text, is_json, TRUE };

  write_integer (&writer, "frame", frame->number);
  write_time (&writer, "pts", frame->pts);
  return writer;
}

void
gst_cl_text_append_json (GString *text, const GstClTextFrame *frame)
{
  g_string_append_c (text, '{');
  Writer line = begin_frame (text, TRUE, frame);
  write_integer (&line, "width", (guint) frame->width);
  write_integer (&line, "height", (guint) frame->height);
  if (frame->keypoints)
    write_json_keypoints (&line, frame->keypoints);
  write_time (&line, "time", frame->stream_time);
  if (frame->motion)
    write_json_motion (&line, frame->motion);
  g_string_append (text, "}\n");
}

void
gst_cl_text_append_keypoint_header (GString *text, guint columns)
{
  g_string_append (text, "frame,pts,x,y,strength,level,id,age,dx,dy,time");
  for (gsize v = 0; v < N_VALUES; v++) {
    if (columns & (1U << v))
      g_string_append_printf (text, ",%s", values[v].key);
  }
  g_string_append_c (text, '\n');
}

void
gst_cl_text_append_keypoint_rows (GString *text, const GstClTextFrame *frame, guint columns)
{
  const OclColumn *found[N_VALUES];

  find_columns (frame->keypoints, found);
  for (guint i = 0; i < frame->keypoints->count; i++) {
    Writer row = begin_frame (text, FALSE, frame);
    write_record (&row, &frame->keypoints->points[i]);
    write_time (&row, "time", frame->stream_time);
    write_columns (&row, found, columns, i);
    g_string_append_c (text, '\n');
  }
}

void
gst_cl_text_append_motion_header (GString *text)
{
  g_string_append (text, "frame,pts,time,model,inliers,m11,m12,m13,m21,m22,m23,m31,m32,m33,"
                         "r11,r12,r13,r21,r22,r23,r31,r32,r33,tx,ty,tz\n");
}

void
gst_cl_text_append_motion_row (GString *text, const GstClTextFrame *frame)
{
  const OclMotion *motion = frame->motion;
  gboolean has_pose = motion->found && motion->model == OCL_MOTION_ESSENTIAL;
  Writer row = begin_frame (text, FALSE, frame);

  write_time (&row, "time", frame->stream_time);
  write_word (&row, "model", motion->found ? ocl_motion_model_get_name (motion->model) : "");
  write_integer (&row, "inliers", motion->inliers);
  write_doubles (&row, "matrix", motion->found ? motion->matrix.m : NULL, 9);
  write_doubles (&row, "rotation", has_pose ? motion->rotation.m : NULL, 9);
  write_doubles (&row, "translation", has_pose ? motion->translation : NULL, 3);
  g_string_append_c (text, '\n');
}
