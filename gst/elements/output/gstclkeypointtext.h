/* The JSON lines and CSV of clkeypointenc, which docs/metadata.md defines. */
#pragma once

#include "opencl/geometry/fit/motion.h"
#include "opencl/geometry/keypoints/keypoints.h"

#include <gst/gst.h>

typedef struct {
  guint64 number;
  GstClockTime pts, stream_time;
  int width, height;
  /* Each is NULL if it is not to be written. */
  const OclKeypoints *keypoints;
  const OclMotion *motion;
} GstClTextFrame;

/* The columns of @keypoints that have a form in text, a bit each. */
guint gst_cl_text_get_columns (const OclKeypoints *keypoints);
/* The name of the first of these @columns. */
const char *gst_cl_text_name_column (guint columns);

void gst_cl_text_append_json (GString *text, const GstClTextFrame *frame);

/* One row for each keypoint, with a cell for each value of the @columns. */
void gst_cl_text_append_keypoint_header (GString *text, guint columns);
void gst_cl_text_append_keypoint_rows (GString *text, const GstClTextFrame *frame, guint columns);

/* One row for the frame. */
void gst_cl_text_append_motion_header (GString *text);
void gst_cl_text_append_motion_row (GString *text, const GstClTextFrame *frame);
