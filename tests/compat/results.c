/* Prints what the readers make of serialised metas: keypoints with columns, a motion, a camera and
 * a transform. It is built against the release's headers, so it checks their structs too.
 *
 *   results FILE          prints the metas in FILE: one a line, in base64
 *   results record FILE   makes them from a video; needs the release's library and GStreamer 1.28
 */
#include "serialized.h"

#include <gst/app/gstappsink.h>
#include <gst/cl/cl.h>

#if GST_CHECK_VERSION(1, 24, 0)
static int
record (const char *path)
{
  static const char *const names[] = { GST_CL_KEYPOINT_META_NAME, GST_CL_MOTION_META_NAME,
                                       GST_CL_CAMERA_META_NAME, GST_CL_TRANSFORM_META_NAME };
  g_autofree char *description = g_strdup_printf (
      "filesrc location=%s ! decodebin ! clundistort intrinsics=<400,400,240,160> "
      "distortion=<-0.1,0.01,0.001,0.002,0.003> remap=false ! clconvert roi=<8,4,400,300> "
      "! clorb max-features=30 ! clmatch ! clmotion ! appsink name=out",
      path);
  g_autoptr (GstElement) pipeline = gst_parse_launch (description, NULL);
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "out");

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  gst_sample_unref (gst_app_sink_pull_sample (GST_APP_SINK (sink)));
  g_autoptr (GstSample) second = gst_app_sink_pull_sample (GST_APP_SINK (sink));
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autofree char *line = serialize_meta (gst_sample_get_buffer (second), names[i]);
    g_print ("%s\n", line);
  }
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return EXIT_SUCCESS;
}
#endif

static void
print_numbers (const char *name, const double *numbers, int count)
{
  g_print ("%s", name);
  for (int i = 0; i < count; i++)
    g_print (" %.12g", numbers[i]);
  g_print ("\n");
}

static void
print_digest (const char *name, GBytes *bytes)
{
  g_autofree char *digest = g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, bytes);

  g_print ("%s %s\n", name, digest);
  g_bytes_unref (bytes);
}

static void
print_metas (GStrv lines)
{
  g_autoptr (GstBuffer) with_points = deserialize_meta (lines[0]),
                        with_motion = deserialize_meta (lines[1]),
                        with_camera = deserialize_meta (lines[2]),
                        with_transform = deserialize_meta (lines[3]);
  g_autoptr (GstClKeypointSet) set = gst_cl_buffer_get_keypoint_set (with_points, NULL);
  GstClFrameMotion motion;
  GstClCamera camera;
  GstClTransform transform;

  g_assert_nonnull (set);
  print_digest ("records", gst_cl_keypoint_set_get_records (set));
  g_auto (GStrv) columns = gst_cl_keypoint_set_list_columns (set);
  for (GStrv column = columns; *column; column++)
    print_digest (*column, gst_cl_keypoint_set_get_column (set, *column));

  g_assert_true (gst_cl_buffer_get_motion (with_motion, &motion, NULL));
  g_print ("motion %d %d %u\n", motion.model, motion.found, motion.inliers);
  print_numbers ("matrix", motion.matrix, 9);

  g_assert_true (gst_cl_buffer_get_camera (with_camera, &camera, NULL));
  g_print ("camera %u %u %d %d\n", camera.width, camera.height, camera.model, camera.has_pose);
  print_numbers ("matrix", camera.matrix, 9);
  print_numbers ("distortion", camera.distortion, 8);

  g_assert_true (gst_cl_buffer_get_transform (with_transform, &transform, NULL));
  g_print ("transform %u %u\n", transform.source_width, transform.source_height);
  print_numbers ("matrix", transform.matrix, 9);
}

int
main (int argc, char **argv)
{
  g_autofree char *text = NULL;

  gst_init (&argc, &argv);
  gst_cl_register_elements (NULL);
#if GST_CHECK_VERSION(1, 24, 0)
  if (argc == 3 && g_str_equal (argv[1], "record"))
    return record (argv[2]);
#endif
  if (argc != 2 || !g_file_get_contents (argv[1], &text, NULL, NULL)) {
    g_printerr ("usage: results FILE\n");
    return EXIT_FAILURE;
  }

  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  print_metas (lines);
  return EXIT_SUCCESS;
}
