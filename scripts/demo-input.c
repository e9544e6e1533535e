#include "scripts/demo-input.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <gst/pbutils/pbutils.h>

#define DISCOVERY_TIMEOUT (60 * GST_SECOND)

#define FAIL(error, reason)                                                                        \
  g_set_error_literal (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED, reason)

static char *
get_uri (const char *input, GError **error)
{
  GStatBuf file;

  if (g_stat (input, &file) != 0) {
    const char *reason = g_strerror (errno);
    if (gst_uri_is_valid (input))
      return g_strdup (input);
    FAIL (error, reason);
  } else if (S_ISDIR (file.st_mode)) {
    FAIL (error, "It is a folder. Name a photo or a video.");
  } else if (file.st_size == 0) {
    FAIL (error, "The file is empty.");
  } else {
    g_autofree char *path = g_canonicalize_filename (input, NULL);
    return g_filename_to_uri (path, NULL, error);
  }
  return NULL;
}

static gboolean
discover (const char *uri, gboolean *is_photo, GError **error)
{
  g_autoptr (GstDiscoverer) discoverer = gst_discoverer_new (DISCOVERY_TIMEOUT, error);
  if (!discoverer)
    return FALSE;

  /* A failure need not be ours: it may be the sound that has no decoder. */
  g_autoptr (GError) failure = NULL;
  g_autoptr (GstDiscovererInfo) info = gst_discoverer_discover_uri (discoverer, uri, &failure);
  GList *streams = info ? gst_discoverer_info_get_video_streams (info) : NULL;
  if (!streams) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE, "%s%s",
                 failure ? "It cannot be read as a photo or a video. " : "It has no video.",
                 failure ? failure->message : "");
    return FALSE;
  }

  *is_photo = gst_discoverer_video_info_is_image (streams->data);
  gst_discoverer_stream_info_list_free (streams);
  return TRUE;
}

char *
demo_open_input (const char *input, gboolean *is_photo, GError **error)
{
  g_autofree char *uri = get_uri (input, error);

  if (uri && discover (uri, is_photo, error))
    return g_steal_pointer (&uri);
  g_prefix_error (error, "%s: ", input);
  return NULL;
}

/* That decoder writes each pixel one sample late, which puts its opaque alpha in
 * the place of red. */
GstPadProbeReturn
demo_mend_deep_png (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  const char *format = gst_structure_get_string (gst_caps_get_structure (caps, 0), "format");
  GstMapInfo map;

  if (g_strcmp0 (format, "ARGB64") != 0)
    return GST_PAD_PROBE_REMOVE;
  info->data = gst_buffer_make_writable (info->data);
  if (!gst_buffer_map (info->data, &map, GST_MAP_READWRITE))
    return GST_PAD_PROBE_REMOVE;

  const guint16 *samples = (guint16 *) map.data;
  guint16 alpha = G_MAXUINT16, red = G_MAXUINT16;
  for (gsize i = 0; i < map.size / sizeof *samples; i += 4) {
    alpha &= samples[i];
    red &= samples[i + 1];
  }
  if (red == G_MAXUINT16 && alpha != G_MAXUINT16)
    memmove (map.data, samples + 1, map.size - sizeof *samples);
  gst_buffer_unmap (info->data, &map);
  return GST_PAD_PROBE_REMOVE;
}
