/* Reads the corners of each frame from an appsink, and prints their number and the strongest.
 *
 *   cc keypoints.c -o keypoints $(pkg-config --cflags --libs gstreamer-cl-1.0 gstreamer-app-1.0)
 *   ./keypoints FILE */
#include <gst/app/gstappsink.h>
#include <gst/cl/cl.h>

static gboolean
print_corners (GstSample *sample, GError **error)
{
  g_autoptr (GArray) corners =
      gst_cl_buffer_get_keypoints (gst_sample_get_buffer (sample), NULL, NULL, error);
  if (!corners)
    return FALSE;

  g_print ("%u corners", corners->len);
  if (corners->len > 0) {
    GstClKeypoint strongest = g_array_index (corners, GstClKeypoint, 0);
    g_print (", the strongest at (%g, %g)", strongest.x, strongest.y);
  }
  g_print ("\n");
  return TRUE;
}

static gboolean
run (const char *path, GError **error)
{
  g_autofree char *uri = gst_filename_to_uri (path, error);
  g_autoptr (GstElement) pipeline =
      uri ? gst_parse_launch_full ("uridecodebin name=source ! clharris "
                                   "! appsink name=sink sync=false max-buffers=4",
                                   NULL, GST_PARSE_FLAG_FATAL_ERRORS, error)
          : NULL;
  if (!pipeline)
    return FALSE;

  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  gboolean ok = TRUE;

  gst_child_proxy_set (GST_CHILD_PROXY (pipeline), "source::uri", uri, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  do {
    /* With a time limit, since an error ends the frames but not the stream. */
    g_autoptr (GstSample) sample = gst_app_sink_try_pull_sample (GST_APP_SINK (sink), GST_SECOND);
    g_autoptr (GstMessage) failure = gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR);

    if (failure)
      gst_message_parse_error (failure, error, NULL);
    ok = !failure && (!sample || print_corners (sample, error));
  } while (ok && !gst_app_sink_is_eos (GST_APP_SINK (sink)));
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return ok;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  gst_init (&argc, &argv);
  if (argc == 2 && run (argv[1], &error))
    return 0;
  g_printerr ("%s\n", error ? error->message : "usage: keypoints FILE");
  return 1;
}
