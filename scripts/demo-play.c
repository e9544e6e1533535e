#include "scripts/demo-play.h"

#include <glib-unix.h>

#define PROGRESS_INTERVAL_MS 500

typedef struct {
  GstElement *pipeline;
  GMainLoop *loop;
  GError *error;
  gint frames;
  gint64 start_time, first_frame_time;
} Run;

void
demo_probe_frames (GstElement *pipeline, const char *name, GstPadProbeCallback probe, gpointer data)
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

  g_autoptr (GstElement) upright = gst_bin_get_by_name (GST_BIN (run->pipeline), "upright");
  g_print ("Frame %d", frames);
  if (gst_element_query_position (upright, GST_FORMAT_TIME, &position) &&
      gst_element_query_duration (upright, GST_FORMAT_TIME, &duration) && duration > 0)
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

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING) {
    g_autoptr (GError) warning = NULL;
    gst_message_parse_warning (message, &warning, NULL);
    g_printerr ("Note:      %s\n", warning->message);
  }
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

gboolean
demo_play (GstElement *pipeline, GError **error)
{
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  g_autoptr (GstElement) upright = gst_bin_get_by_name (GST_BIN (pipeline), "upright");
  g_autofree char *device = NULL;
  Run run = { pipeline, loop, .start_time = g_get_monotonic_time () };

  demo_probe_frames (pipeline, "encoder", count_frame, &run);
  gst_bus_add_watch (bus, handle_message, &run);
  g_timeout_add (PROGRESS_INTERVAL_MS, show_progress, &run);
  g_unix_signal_add (SIGINT, interrupt, &run);

  if (gst_element_set_state (pipeline, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE) {
    g_object_get (upright, "device-name", &device, NULL);
    g_print ("Device:    %s\nBuilding the kernels, which takes longest the first time\n", device);
  }
  g_main_loop_run (loop);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  gst_bus_remove_watch (bus);

  if (run.error) {
    g_propagate_error (error, run.error);
    return FALSE;
  }
  if (run.frames == 0) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE, "No frame could be decoded.");
    return FALSE;
  }
  print_speed (&run);
  return TRUE;
}
