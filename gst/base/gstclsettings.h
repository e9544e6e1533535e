/* Decides which values of its properties an element uses for a frame. A frame sees them all as they
 * were at one moment.
 *
 * A wrong value is an error at the start. While frames flow it is a warning, and is set back. It
 * may only have come too early, before another property or a new format. So settings that fail get
 * a second chance together with the change that was last set back.
 *
 * If a change needs a new kernel, a live stream goes on with the earlier settings until that is
 * built. Any other stream waits for it.
 *
 * A base class brackets each frame:
 *
 *   gst_cl_settings_begin_frame (self, stream_time);
 *   do
 *     ok = process (self, frame, &error);
 *   while (gst_cl_settings_end_frame (self, ok, &error));
 *
 * So an element may get the same frame again, and must leave its state as it was when it fails. */
#pragma once

#include "gst/base/gstclproperties.h"

/* Forgets earlier settings. Fails, naming the property, if one is not valid. */
gboolean gst_cl_settings_start (gpointer element, GError **error);

/* Applies control sources, and takes over the properties that have changed. */
void gst_cl_settings_begin_frame (gpointer element, GstClockTime stream_time);
/* Whether to process the frame again, perhaps with other settings. If so, it has cleared @error. */
gboolean gst_cl_settings_end_frame (gpointer element, gboolean ok, GError **error);

/* Copies the struct of settings that is in use. It can fail only before the first frame. The
 * strings in it are valid while a frame is being processed. */
gboolean gst_cl_settings_read (gpointer element, gpointer settings, gsize size, GError **error);
