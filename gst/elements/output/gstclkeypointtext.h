/* Keypoints as JSON and CSV, which docs/metadata.md defines. */
#pragma once

#include "gst/elements/output/gstcltextwriter.h"
#include "opencl/geometry/keypoints/keypoints.h"

/* It has only the JSON, because the CSV's header depends on the columns. */
extern const GstClTextMeta gst_cl_keypoint_text;

/* The columns of @keypoints that have a form in text, a bit each. */
guint gst_cl_text_get_columns (const OclKeypoints *keypoints);
/* The name of the first of these @columns. */
const char *gst_cl_text_name_column (guint columns);

/* One row for each keypoint, with a cell for each value of the @columns. */
void gst_cl_text_append_keypoint_header (GString *text, guint columns);
void gst_cl_text_append_keypoint_rows (GString *text, const GstClTextFrame *frame,
                                       const OclKeypoints *keypoints, guint columns);
