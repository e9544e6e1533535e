/* Writes values one after another, as members of a JSON object or as cells of a CSV row. Keys and
 * words are our own, and need no escaping. */
#pragma once

#include "gst/elements/output/gstclnumbertext.h"

#include <gst/gst.h>

typedef struct {
  GString *text;
  gboolean is_json;
  gboolean is_first;
} GstClTextWriter;

/* Writes what comes before a value, and returns the text for one that is missing. */
const char *gst_cl_text_begin_value (GstClTextWriter *writer, const char *key);
void gst_cl_text_write_missing (GstClTextWriter *writer, const char *key);
void gst_cl_text_write_boolean (GstClTextWriter *writer, const char *key, gboolean value);
void gst_cl_text_write_integer (GstClTextWriter *writer, const char *key, guint64 number);
void gst_cl_text_write_float (GstClTextWriter *writer, const char *key, float number);
void gst_cl_text_write_time (GstClTextWriter *writer, const char *key, GstClockTime time);
void gst_cl_text_write_word (GstClTextWriter *writer, const char *key, const char *word);
/* A JSON array, or a cell for each. NULL @numbers leave the cells empty. */
void gst_cl_text_write_doubles (GstClTextWriter *writer, const char *key, const double *numbers,
                                int count);

/* The frame that is being written. */
typedef struct {
  GstBuffer *buffer;
  guint64 number;
  GstClockTime stream_time, capture_time;
  /* Whether the CSV's header has that column. */
  gboolean rows_have_capture_time;
} GstClTextFrame;

/* A CSV row begins with the cells frame and pts, and may end with capture_time. */
GstClTextWriter gst_cl_text_begin_row (GString *text, const GstClTextFrame *frame);
void gst_cl_text_end_row (GstClTextWriter *row, const GstClTextFrame *frame);

/* How one of our metas is written. The functions fail if it is missing or malformed. */
typedef struct {
  GstStructure *(*peek) (GstBuffer *buffer);
  /* Writes the meta's key and value, and gives the size of the picture that it describes. */
  gboolean (*write_json) (GstClTextWriter *line, GstBuffer *buffer, int *width, int *height,
                          GError **error);
  /* The names of the cells that write_csv() puts between the beginning and the end of its rows. */
  const char *header;
  gboolean (*write_csv) (GString *text, const GstClTextFrame *frame, GError **error);
} GstClTextMeta;
