/* The command's result. Its name's extension says what it is. */
#pragma once

#include "gst/tools/input/input.h"
#include "gst/tools/output/draft.h"
#include "gst/tools/output/series.h"

typedef enum {
  OUTPUT_VIDEO = 1 << 0,
  OUTPUT_PNG = 1 << 1,
  OUTPUT_JPEG = 1 << 2,
  OUTPUT_JSON = 1 << 3,
  OUTPUT_CSV = 1 << 4,
  OUTPUT_TUM = 1 << 5,
  /* The subcommand writes this one to the draft. */
  OUTPUT_SVG = 1 << 6,
  /* The subcommand's encode() makes these two. */
  OUTPUT_PLY = 1 << 7,
  OUTPUT_FLO = 1 << 8,

  OUTPUT_PICTURES = OUTPUT_PNG | OUTPUT_JPEG,
  OUTPUT_FRAMES = OUTPUT_VIDEO | OUTPUT_PICTURES,
  OUTPUT_TEXT = OUTPUT_JSON | OUTPUT_CSV | OUTPUT_TUM,
  OUTPUT_SERIES = OUTPUT_PICTURES | OUTPUT_PLY | OUTPUT_FLO,
} OutputKind;

/* Makes the content of a frame's file, or returns NULL if the frame cannot be read. */
typedef GBytes *(*OutputEncode) (GstSample *sample, gpointer data);

typedef struct {
  const char *name;
  OutputKind kind;
  /* The muxer or the encoder. */
  const char *element;
  gboolean replace;
  const Input *input;

  /* A subcommand may change these before it builds its pipeline. */

  /* The frames as they are to be seen. They start as the input's, turned upright. */
  GstVideoInfo info;
  /* Whether one frame is expected, so that its file needs no number. */
  gboolean is_single;
  /* The properties of a clkeypointoverlay for frames, and of clkeypointenc for text. */
  const char *overlay, *writer;
  OutputEncode encode;
  gpointer encode_data;

  Draft *draft;
  Series series;
  guint n_files;
} Output;

/* Fails, as wrong usage, unless @name is of one of the @kinds. "-" is standard output. */
Output *output_new (const char *name, OutputKind kinds, gboolean replace, GError **error);
void output_free (Output *output);

/* The extensions of @kinds, as a list in words. */
char *output_list_extensions (OutputKind kinds);

/* Takes the size, the format, the sound and the tags from @input. */
void output_follow (Output *output, const Input *input);

/* For a subcommand that makes frames of its own, of the same size. */
void output_set_format (Output *output, GstVideoFormat format);

/* Appends a chain that starts with an element named "out". */
void output_describe (const Output *output, GString *description);

/* Completes that chain in @pipeline. Fails if it would write to one of the paths in @protected. */
gboolean output_attach (Output *output, GstElement *pipeline, GPtrArray *protected, GError **error);

/* Gives the file its name, once the pipeline has ended. */
gboolean output_finish (Output *output, GError **error);

/* The name of the file, or of the first and the last. */
char *output_get_title (const Output *output);
