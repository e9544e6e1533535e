/* What the command tells its user. All of it goes to standard error, since standard output may
 * carry the result. */
#pragma once

#include <gst/gst.h>

/* An error of this domain is ready to be shown. One of G_OPTION_ERROR means wrong usage. */
#define REPORT_ERROR (g_quark_from_static_string ("gst-cl-command-error"))

/* These two set @error, and are FALSE. */
#define FAIL(error, ...) (g_set_error (error, REPORT_ERROR, 0, __VA_ARGS__), FALSE)
#define FAIL_USAGE(error, ...)                                                                     \
  (g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, __VA_ARGS__), FALSE)

/* Prints one line, unless it was printed before. Any thread may call it. */
void report_line (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* Redraws the progress bar on a terminal. @fraction is negative if the length is not known. */
void report_progress (const char *activity, guint frames, double fraction, double seconds);

void report_clear_progress (void);

/* Replaces the progress bar with @text, on a terminal. */
void report_result (const char *text);

/* The error or warning in @message, with the reason that GStreamer keeps in its debug text. */
char *report_explain (GstMessage *message);

/* Says that @what is missing, and which package has it. @name is an element or a media type. */
void report_set_missing (GError **error, const char *what, const char *name);
