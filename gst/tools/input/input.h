/* One input of the command: a video, a stream, a camera, a picture or a folder of pictures. */
#pragma once

#include "gst/tools/input/decoder.h"
#include "gst/tools/input/pictures.h"

#include <gst/video/video.h>

typedef struct {
  /* As the user gave it, but a file's URI becomes its path. */
  char *name;
  /* An input has one of these two. */
  char *uri;
  Pictures *pictures;

  /* The first frame, as it is stored. */
  GstVideoInfo info;
  /* Whether its tag says to turn it by a right angle. */
  gboolean is_sideways;
  /* Whether its top field is the earlier one, if it is interlaced. */
  gboolean is_top_first;
  /* It may be unknown. */
  GstClockTime duration;
  /* Whether it is a camera or another endless stream. */
  gboolean is_live;
  GDateTime *created;
  char *location;
  /* A GstStream for each track of sound, and a name for each other track. */
  GPtrArray *sounds, *extras;
} Input;

Input *input_open (const char *name, const Timing *timing, GError **error);
void input_free (Input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Input, input_free)

/* The number of frames if it is a picture or a folder, and else 0. */
guint input_count_pictures (const Input *input);

/* Appends a chain that ends in an element named @id, and gives progressive frames. With @stretch,
 * it spreads 16-bit gray over its range, of which a thermal camera uses too little for analysis. */
void input_describe (const Input *input, const char *id, gboolean stretch, GString *description);

/* Completes that chain in @pipeline. */
gboolean input_attach (const Input *input, const char *id, GstElement *pipeline, GError **error);

/* The decoder of that chain. Pictures have none. */
Decoder *input_get_decoder (GstElement *pipeline, const char *id);

/* After the pipeline has ended by itself, says so if the file was shorter than it claims to be. */
void input_check_complete (const Input *input, const Decoder *decoder);
