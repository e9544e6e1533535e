/* Decodes the first frame at a URI. That is the whole of a picture, and tells what a video is. */
#pragma once

#include "gst/tools/input/decoder.h"

typedef struct {
  /* In a format that the elements take. */
  GstSample *frame;
  GstTagList *tags;
  GstClockTime duration;
  /* It is stopped, and tells what it found. */
  Decoder *decoder;
} Preview;

gboolean preview_take (Preview *preview, const char *uri, GError **error);
void preview_clear (Preview *preview);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Preview, preview_clear)
