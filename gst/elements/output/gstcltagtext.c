#include "gst/elements/output/gstcltagtext.h"

#include "gst/cl/gstcltagmeta-private.h"

static void
write_corners (GstClTextWriter *writer, const OclTag *tag)
{
  const char *missing = gst_cl_text_begin_value (writer, "corners");
  const char *between = writer->is_json ? "],[" : ",";

  gst_cl_append_word (writer->text, writer->is_json ? "[[" : "");
  for (int i = 0; i < 4; i++) {
    gst_cl_append_word (writer->text, i > 0 ? between : "");
    gst_cl_append_float (writer->text, (float) tag->corners[i].x, missing);
    g_string_append_c (writer->text, ',');
    gst_cl_append_float (writer->text, (float) tag->corners[i].y, missing);
  }
  gst_cl_append_word (writer->text, writer->is_json ? "]]" : "");
}

/* Without a pose, JSON lacks its keys and CSV has empty cells. */
static void
write_tag (GstClTextWriter *writer, const OclTag *tag)
{
  gboolean has_pose = tag->size > 0;
  const double shift[] = { tag->pose.translation.x, tag->pose.translation.y,
                           tag->pose.translation.z };

  gst_cl_text_write_integer (writer, "id", tag->id);
  gst_cl_text_write_word (writer, "family", tag->family->name);
  gst_cl_text_write_integer (writer, "hamming", tag->hamming);
  write_corners (writer, tag);
  if (!has_pose && writer->is_json)
    return;

  gst_cl_text_write_doubles (writer, "rotation", has_pose ? tag->pose.rotation.m : NULL, 9);
  gst_cl_text_write_doubles (writer, "translation", has_pose ? shift : NULL, 3);
  gst_cl_text_write_float (writer, "ambiguity", has_pose ? (float) tag->ambiguity : NAN);
}

static gboolean
write_json (GstClTextWriter *line, GstBuffer *buffer, int *width, int *height, GError **error)
{
  g_autoptr (GArray) tags = gst_cl_tag_meta_read (buffer, width, height, error);

  if (!tags)
    return FALSE;

  gst_cl_text_begin_value (line, "tags");
  g_string_append_c (line->text, '[');
  for (guint i = 0; i < tags->len; i++) {
    gst_cl_append_word (line->text, i > 0 ? ",{" : "{");
    write_tag (&(GstClTextWriter){ line->text, TRUE, TRUE }, &g_array_index (tags, OclTag, i));
    g_string_append_c (line->text, '}');
  }
  g_string_append_c (line->text, ']');
  return TRUE;
}

static gboolean
write_csv (GString *text, const GstClTextFrame *frame, GError **error)
{
  int width, height;
  g_autoptr (GArray) tags = gst_cl_tag_meta_read (frame->buffer, &width, &height, error);

  if (!tags)
    return FALSE;

  for (guint i = 0; i < tags->len; i++) {
    GstClTextWriter row = gst_cl_text_begin_row (text, frame);
    gst_cl_text_write_time (&row, "time", frame->stream_time);
    write_tag (&row, &g_array_index (tags, OclTag, i));
    gst_cl_text_end_row (&row, frame);
  }
  return TRUE;
}

const GstClTextMeta gst_cl_tag_text = {
  gst_cl_tag_meta_peek,
  write_json,
  "time,id,family,hamming,x1,y1,x2,y2,x3,y3,x4,y4,r11,r12,r13,r21,r22,r23,r31,r32,r33,tx,ty,tz,"
  "ambiguity",
  write_csv,
};
