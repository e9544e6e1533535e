/* Decodes the first video track at a URI. The sound stays as it is encoded. */
#pragma once

#include <gst/gst.h>

typedef struct {
  GstElement *bin;
  GstPad *video_sink;
  gboolean has_video;
  /* Whether the URI is a picture, such as a JPEG file. */
  gboolean is_picture;
  /* A GstStream for each other track, and the caps of those that no plugin knows. */
  GPtrArray *tracks, *unknown;
  GHashTable *routes;
  /* How far the longest track has got. */
  GstClockTime position;
  GMutex lock;
} Decoder;

/* Adds a decoder to @pipeline, in front of its element named @next. Free it once that is stopped.
 */
Decoder *decoder_new (GstElement *pipeline, const char *uri, const char *next, GError **error);
void decoder_free (Decoder *decoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Decoder, decoder_free)

/* Sends the track with this @id to @sink. */
void decoder_route (Decoder *decoder, const char *id, GstPad *sink);

/* Turns an error message from within the decoder into words for its user. */
void decoder_explain (Decoder *decoder, GstMessage *message, GError **error);

/* Makes sure that no track ends early. The decoder may then not know the file's duration. */
void decoder_read_to_end (Decoder *decoder);
