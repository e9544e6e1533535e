#include "gst/tools/report.h"

#include <stdio.h>
#include <unistd.h>

#define BAR_LENGTH 20
#define ERASE_LINE "\r\033[K"

static const struct {
  const char *name;
  const char *const *contents;
} packages[] = {
  { "plugins-base", (const char *const[]){ "appsink", "appsrc", "audioconvert", "audioresample",
                                           "decodebin", "encodebin", "uridecodebin", "videoconvert",
                                           "opusenc", "video/ogg", "video/x-theora", NULL } },
  { "plugins-good", (const char *const[]){ "aacparse",
                                           "deinterlace",
                                           "jpegenc",
                                           "matroskamux",
                                           "mp4mux",
                                           "pngenc",
                                           "qtmux",
                                           "videocrop",
                                           "vp9enc",
                                           "webmmux",
                                           "image/jpeg",
                                           "image/png",
                                           "video/webm",
                                           "video/quicktime",
                                           "video/x-matroska",
                                           "video/x-flv",
                                           "video/x-msvideo",
                                           "video/x-vp8",
                                           "video/x-vp9",
                                           "http",
                                           "https",
                                           "rtsp",
                                           "v4l2",
                                           NULL } },
  { "plugins-bad", (const char *const[]){ "voaacenc", "x265enc", "image/webp", "video/mpegts",
                                          "video/x-av1", "rtmp", "srt", NULL } },
  { "plugins-ugly", (const char *const[]){ "x264enc", "video/x-ms-asf", NULL } },
  { "libav", (const char *const[]){ "video/mpeg", "video/x-divx", "video/x-dnxhd", "video/x-ffv",
                                    "video/x-h264", "video/x-h265", "video/x-prores", NULL } },
};

void
report_clear_progress (void)
{
  if (isatty (STDERR_FILENO))
    fputs (ERASE_LINE, stderr);
}

/* A file's name may hold line breaks and a terminal's escape codes. */
static void
print_line (const char *prefix, const char *text)
{
  g_autofree char *line = g_strchomp (g_strdup (text));

  for (char *c = line; *c; c++) {
    if (g_ascii_iscntrl (*c))
      *c = ' ';
  }
  report_clear_progress ();
  fprintf (stderr, "%s%s\n", prefix, line);
}

void
report_line (const char *format, ...)
{
  static GMutex lock;
  static GHashTable *printed;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  va_list arguments;

  va_start (arguments, format);
  char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  if (!printed)
    printed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  if (g_hash_table_add (printed, text))
    print_line ("gst-cl: ", text);
}

void
report_progress (const char *activity, guint frames, double fraction, double seconds)
{
  if (!isatty (STDERR_FILENO))
    return;

  g_autoptr (GString) line = g_string_new (activity);
  if (frames == 0) {
    g_string_append (line, ": starting, which takes longest the first time");
  } else if (fraction <= 0) {
    g_string_append_printf (line, ": frame %u, %.1f frames/s", frames, frames / seconds);
  } else {
    int left = (int) (seconds * (1 - fraction) / fraction + 0.5);
    g_string_append (line, " [");
    for (int i = 0; i < BAR_LENGTH; i++)
      g_string_append_c (line, i + 0.5 < fraction * BAR_LENGTH ? '#' : ' ');
    g_string_append_printf (line, "] %3.0f%%, %.1f frames/s, %d:%02d left", 100 * fraction,
                            frames / seconds, left / 60, left % 60);
  }
  fprintf (stderr, ERASE_LINE "%s", line->str);
}

void
report_result (const char *text)
{
  if (isatty (STDERR_FILENO))
    print_line ("", text);
}

char *
report_explain (GstMessage *message)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *debug = NULL;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, &error, &debug);
  else
    gst_message_parse_warning (message, &error, &debug);

  /* The first line of the debug text is a place in the source code. */
  const char *reason = debug ? strrchr (g_strchomp (debug), '\n') : NULL;
  if (!reason || g_str_has_prefix (G_OBJECT_TYPE_NAME (message->src), "GstCl"))
    return g_strdup (error->message);
  return g_strdup_printf ("%s (%s)", error->message, reason + 1);
}

void
report_set_missing (GError **error, const char *what, const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (packages); i++) {
    if (g_strv_contains (packages[i].contents, name)) {
      g_set_error (error, REPORT_ERROR, 0, "The %s is missing. Install gstreamer1.0-%s.", what,
                   packages[i].name);
      return;
    }
  }
  g_set_error (error, REPORT_ERROR, 0,
               "The %s is missing. gstreamer1.0-libav or gstreamer1.0-plugins-bad may have it.",
               what);
}
