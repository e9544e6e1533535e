/* A frame's tags as JSON and CSV, which docs/metadata.md defines. */
#pragma once

#include "gst/elements/output/gstcltextwriter.h"

extern const GstClTextMeta gst_cl_tag_text;
