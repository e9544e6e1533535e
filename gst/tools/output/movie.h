/* Writes a video file, with the sound and the tags of the input. */
#pragma once

#include "gst/tools/input/input.h"
#include "gst/tools/output/draft.h"

/* The format in which a video of frames like @info is encoded. */
GstCaps *movie_choose_caps (const GstVideoInfo *info);

/* Continues a chain of frames of those caps, up to the output of @muxer. */
void movie_describe (const char *muxer, const Input *input, GString *description);

/* Adds the encoders to @pipeline. */
gboolean movie_attach (const char *muxer, const Input *input, const GstVideoInfo *info,
                       GstElement *pipeline, GError **error);

/* Adds the tags that the muxer could not write, and says what the file lacks. */
gboolean movie_finish (const char *muxer, const Input *input, const GstVideoInfo *info,
                       Draft *draft, GError **error);
