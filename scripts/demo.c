/* The program behind scripts/demo: writes the keypoints of a photo or video, and a copy with them
 * drawn on it.
 *
 * usage: demo FILE|URI FOLDER */
#include <errno.h>
#include <glib-unix.h>
#include <glib/gstdio.h>
#include <gst/gst.h>
#include <gst/pbutils/pbutils.h>
#include <locale.h>

#define DISCOVERY_TIMEOUT (60 * GST_SECOND)
#define PROGRESS_INTERVAL_MS 500

/* The first videoconvert passes frames through, unless they are of a format that we lack. */
#define PIPELINE                                                                                   \
  "uridecodebin name=source caps=video/x-raw(ANY) expose-all-streams=false "                       \
  "! videoconvert name=input "                                                                     \
  "! clharris name=corners max-corners=500 ! %s tee name=both "                                    \
  "both. ! queue ! clkeypointenc name=text ! filesink name=keypoints "                             \
  "both. ! queue ! clkeypointoverlay ! videoconvert ! videoflip video-direction=auto "             \
  "! videoconvert ! %s ! filesink name=annotated"

typedef struct {
  const char *tracker, *encoder, *suffix;
} Kind;

static const Kind photo = { "", "pngenc name=encoder snapshot=true", "png" };
static const Kind video = {
  "cltrack !",
  "vp8enc name=encoder deadline=1 cpu-used=8 min-quantizer=12 max-quantizer=12 ! webmmux", "webm"
};

typedef struct {
  GstElement *pipeline;
  GMainLoop *loop;
  GError *error;
  gint frames;
  gint64 start_time, first_frame_time;
} Run;

static gboolean
fail (GError **error, const char *reason)
{
  g_set_error_literal (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED, reason);
  return FALSE;
}

static char *
get_uri (const char *input, GError **error)
{
  GStatBuf file;

  if (g_stat (input, &file) != 0) {
    const char *reason = g_strerror (errno);
    if (gst_uri_is_valid (input))
      return g_strdup (input);
    fail (error, reason);
  } else if (S_ISDIR (file.st_mode)) {
    fail (error, "It is a folder. Name a photo or a video.");
  } else if (file.st_size == 0) {
    fail (error, "The file is empty.");
  } else {
    g_autofree char *path = g_canonicalize_filename (input, NULL);
    return g_filename_to_uri (path, NULL, error);
  }
  return NULL;
}

static const Kind *
discover_kind (const char *uri, GError **error)
{
  g_autoptr (GstDiscoverer) discoverer = gst_discoverer_new (DISCOVERY_TIMEOUT, error);
  if (!discoverer)
    return NULL;

  /* A failure need not be ours: it may be the sound that has no decoder. */
  g_autoptr (GError) failure = NULL;
  g_autoptr (GstDiscovererInfo) info = gst_discoverer_discover_uri (discoverer, uri, &failure);
  GList *streams = info ? gst_discoverer_info_get_video_streams (info) : NULL;
  if (!streams) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE, "%s%s",
                 failure ? "It cannot be read as a photo or a video. " : "It has no video.",
                 failure ? failure->message : "");
    return NULL;
  }

  gboolean is_photo = gst_discoverer_video_info_is_image (streams->data);
  gst_discoverer_stream_info_list_free (streams);
  return is_photo ? &photo : &video;
}

/* Named after the input, so that it is never the input itself. */
static char *
get_output_path (const char *folder, const char *input, const char *role, const char *suffix)
{
  g_autofree char *stem = g_path_get_basename (input);
  char *dot = strrchr (stem, '.');

  if (dot && dot != stem)
    *dot = '\0';
  return g_strdup_printf ("%s/%.200s-%s.%s", folder, stem, role, suffix);
}

/* The pngdec of GStreamer 1.22.0 writes 16-bit RGB one sample late, which puts its opaque alpha in
 * the place of red. */
static GstPadProbeReturn
mend_deep_png (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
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

static void
probe_frames (GstElement *pipeline, const char *name, GstPadProbeCallback probe, gpointer data)
{
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (pipeline), name);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, "sink");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, probe, data, NULL);
}

static GstPadProbeReturn
count_frame (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Run *run = data;

  if (g_atomic_int_add (&run->frames, 1) == 0)
    run->first_frame_time = g_get_monotonic_time ();
  return GST_PAD_PROBE_OK;
}

static gboolean
show_progress (gpointer data)
{
  Run *run = data;
  gint64 position, duration;
  int frames = g_atomic_int_get (&run->frames);

  if (frames == 0)
    return G_SOURCE_CONTINUE;

  g_autoptr (GstElement) text = gst_bin_get_by_name (GST_BIN (run->pipeline), "text");
  g_print ("Frame %d", frames);
  if (gst_element_query_position (text, GST_FORMAT_TIME, &position) &&
      gst_element_query_duration (text, GST_FORMAT_TIME, &duration) && duration > 0)
    g_print (", %.0f%%", MIN (100.0 * position / duration, 100.0));
  g_print (isatty (STDOUT_FILENO) ? "\r" : "\n");
  return G_SOURCE_CONTINUE;
}

/* Ends the files properly. A second Ctrl-C kills the program. */
static gboolean
interrupt (gpointer data)
{
  gst_element_send_event (((Run *) data)->pipeline, gst_event_new_eos ());
  return G_SOURCE_REMOVE;
}

static gboolean
handle_message (GstBus *bus, GstMessage *message, gpointer data)
{
  Run *run = data;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR && !run->error)
    gst_message_parse_error (message, &run->error, NULL);
  if (run->error || GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
    g_main_loop_quit (run->loop);
  return G_SOURCE_CONTINUE;
}

/* A video's first frame is left out, since it waits for the kernels to be built. */
static void
print_speed (const Run *run)
{
  gboolean is_one = run->frames == 1;
  gint64 elapsed = g_get_monotonic_time () - (is_one ? run->start_time : run->first_frame_time);

  g_print ("Speed:     %d %s, %.1f frames a second, with %sdecoding, drawing and encoding\n",
           run->frames, is_one ? "frame" : "frames",
           MAX (run->frames - 1, 1) * (double) G_USEC_PER_SEC / elapsed,
           is_one ? "start-up, " : "");
}

static gboolean
play (GstElement *pipeline, GError **error)
{
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  g_autoptr (GstElement) corners = gst_bin_get_by_name (GST_BIN (pipeline), "corners");
  g_autofree char *device = NULL;
  Run run = { pipeline, loop, .start_time = g_get_monotonic_time () };

  probe_frames (pipeline, "encoder", count_frame, &run);
  gst_bus_add_watch (bus, handle_message, &run);
  g_timeout_add (PROGRESS_INTERVAL_MS, show_progress, &run);
  g_unix_signal_add (SIGINT, interrupt, &run);

  if (gst_element_set_state (pipeline, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE) {
    g_object_get (corners, "device-name", &device, NULL);
    g_print ("Device:    %s\nBuilding the kernels, which takes longest the first time\n", device);
  }
  g_main_loop_run (loop);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  gst_bus_remove_watch (bus);

  if (run.error) {
    g_propagate_error (error, run.error);
    return FALSE;
  }
  if (run.frames == 0)
    return fail (error, "No frame of it could be decoded.");
  print_speed (&run);
  return TRUE;
}

static gboolean
annotate (const char *input, const char *folder, GError **error)
{
  g_autofree char *uri = get_uri (input, error);
  const Kind *kind = uri ? discover_kind (uri, error) : NULL;
  if (!kind)
    return FALSE;

  g_autofree char *description = g_strdup_printf (PIPELINE, kind->tracker, kind->encoder);
  g_autoptr (GstElement) pipeline =
      gst_parse_launch_full (description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);
  if (!pipeline)
    return FALSE;

  /* Names are set as properties, so that no character in them means anything to the parser. */
  g_autofree char *keypoints = get_output_path (folder, input, "keypoints", "jsonl");
  g_autofree char *annotated = get_output_path (folder, input, "annotated", kind->suffix);
  gst_child_proxy_set (GST_CHILD_PROXY (pipeline), "source::uri", uri, "keypoints::location",
                       keypoints, "annotated::location", annotated, NULL);

  if (kind == &photo)
    probe_frames (pipeline, "input", mend_deep_png, NULL);

  /* Should this fail, filesink says why. */
  g_mkdir_with_parents (folder, 0777);
  if (!play (pipeline, error))
    return FALSE;
  g_print ("Keypoints: %s\nAnnotated: %s\n", keypoints, annotated);
  return TRUE;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  if (argc != 3) {
    g_printerr ("usage: %s FILE|URI FOLDER\n", argv[0]);
    return 2;
  }

  setlocale (LC_ALL, "");
  gst_init (NULL, NULL);
  annotate (argv[1], argv[2], &error);
  if (error)
    g_printerr ("%s: %s\n", argv[1], error->message);
  return error ? 1 : 0;
}
