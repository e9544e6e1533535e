/* A camera's pose as JSON, CSV and a line of TUM's format, which docs/metadata.md defines. */
#pragma once

#include "gst/elements/output/gstcltextwriter.h"

extern const GstClTextMeta gst_cl_pose_text;

/* Appends nothing for a frame in which tracking was lost. */
gboolean gst_cl_text_append_tum (GString *text, const GstClTextFrame *frame, GError **error);
