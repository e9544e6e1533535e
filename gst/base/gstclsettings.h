/* Decides which values of its properties an element uses for a frame. A frame sees them all as they
 * were at one moment. A wrong value is an error at the start; while frames flow it is a warning,
 * and the last settings that worked stay in use.
 *
 * A change may need a kernel that is not built yet. The last settings that worked then stay in use
 * while it is built in the background. The exception is a change that the application has tied to
 * a particular frame of a stream that is not live: that frame waits for the kernel.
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

/* Tells that the output has new caps, which the earlier settings may not suit. */
void gst_cl_settings_note_new_caps (gpointer element);

/* Copies the struct of settings that is in use. It can fail only before the first frame. */
gboolean gst_cl_settings_read (gpointer element, gpointer settings, gsize size, GError **error);
