/* A sequence of pictures that plays as a video. Each is decoded by itself, so they may differ in
 * type, size and orientation, and an error can name the file. */
#pragma once

#include <gst/gst.h>

typedef struct {
  /* Paths or URIs. */
  GPtrArray *names;
  /* A GstClockTime for each picture. The stream's time is counted from @origin. */
  GArray *times;
  GstClockTime origin;
  /* In frames a second. It is 0 if @times are the times of capture. */
  double rate;
} Pictures;

/* Where the times come from. With neither, they come from the files' names if those are times. */
typedef struct {
  double rate;
  const char *file;
} Timing;

Pictures *pictures_new_single (const char *name);
Pictures *pictures_new_from_folder (const char *folder, const Timing *timing, GError **error);
void pictures_free (Pictures *pictures);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Pictures, pictures_free)

/* The URI of a path, or a copy of a URI. */
char *pictures_get_uri (const char *name);

GstClockTime pictures_get_duration (const Pictures *pictures);

/* Makes @source, an appsrc, play them from the start. */
void pictures_feed (const Pictures *pictures, GstElement *source);
