#include "gst/elements/output/gstcltextwriter.h"

const char *
gst_cl_text_begin_value (GstClTextWriter *writer, const char *key)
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

void
gst_cl_text_write_missing (GstClTextWriter *writer, const char *key)
{
  gst_cl_append_word (writer->text, gst_cl_text_begin_value (writer, key));
}

void
gst_cl_text_write_boolean (GstClTextWriter *writer, const char *key, gboolean value)
{
  gst_cl_text_begin_value (writer, key);
  gst_cl_append_word (writer->text, value ? "true" : "false");
}

void
gst_cl_text_write_integer (GstClTextWriter *writer, const char *key, guint64 number)
{
  gst_cl_text_begin_value (writer, key);
  gst_cl_append_integer (writer->text, number);
}

void
gst_cl_text_write_float (GstClTextWriter *writer, const char *key, float number)
{
  gst_cl_append_float (writer->text, number, gst_cl_text_begin_value (writer, key));
}

void
gst_cl_text_write_time (GstClTextWriter *writer, const char *key, GstClockTime time)
{
  if (GST_CLOCK_TIME_IS_VALID (time))
    gst_cl_text_write_integer (writer, key, time);
  else
    gst_cl_text_write_missing (writer, key);
}

void
gst_cl_text_write_word (GstClTextWriter *writer, const char *key, const char *word)
{
  const char *quote = writer->is_json ? "\"" : "";

  gst_cl_text_begin_value (writer, key);
  gst_cl_append_word (writer->text, quote);
  gst_cl_append_word (writer->text, word);
  gst_cl_append_word (writer->text, quote);
}

void
gst_cl_text_write_doubles (GstClTextWriter *writer, const char *key, const double *numbers,
                           int count)
{
  const char *missing = gst_cl_text_begin_value (writer, key);

  gst_cl_append_word (writer->text, writer->is_json ? "[" : "");
  for (int i = 0; i < count; i++) {
    gst_cl_append_word (writer->text, i > 0 ? "," : "");
    if (numbers)
      gst_cl_append_double (writer->text, numbers[i], missing);
  }
  gst_cl_append_word (writer->text, writer->is_json ? "]" : "");
}

GstClTextWriter
gst_cl_text_begin_row (GString *text, const GstClTextFrame *frame)
{
  GstClTextWriter row = { text, FALSE, TRUE };

  gst_cl_text_write_integer (&row, "frame", frame->number);
  gst_cl_text_write_time (&row, "pts", GST_BUFFER_PTS (frame->buffer));
  return row;
}

void
gst_cl_text_end_row (GstClTextWriter *row, const GstClTextFrame *frame)
{
  if (frame->rows_have_capture_time)
    gst_cl_text_write_time (row, "capture_time", frame->capture_time);
  g_string_append_c (row->text, '\n');
}
