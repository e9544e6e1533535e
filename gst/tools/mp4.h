/* What GStreamer neither reads from nor writes to MP4 and QuickTime files: the place of the
 * recording, the time in the headers, and the tracks that hold data. */
#pragma once

#include <glib.h>

#define MP4_MAX_LOCATION_LENGTH 100

/* Sets @location, in the form of ISO 6709, and adds a name for each track of data to @data_tracks.
 * It does neither for any other kind of file. */
void mp4_inspect (const char *path, char **location, GPtrArray *data_tracks);

/* Writes into a finished file whose index comes after its media. Either value may be NULL. On a
 * failure, errno has the reason. */
gboolean mp4_stamp (int fd, GDateTime *created, const char *location);

/* If the @bytes are the index of a file that is not fragmented, makes its duration unknown. */
void mp4_erase_duration (guint8 *bytes, gsize size);
