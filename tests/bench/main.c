/* Times gst-cl and the device's ceilings, checks the output, and prints a line of JSON a row.
 * run.py adds the peers and makes the report. */
#include "tests/bench/frames.h"
#include "tests/bench/suites.h"

#include <gst/gst.h>
#include <stdio.h>

#define MIN_SIDE 64

static char *photo_path, *video_path, *only, *export_folder;
static GStrv sizes;
static int rotated_mib = 128;
static gboolean first_frame;

static const GOptionEntry entries[] = {
  { "photo", 0, 0, G_OPTION_ARG_FILENAME, &photo_path, "The JPEG or PNG to tile", "FILE" },
  { "video", 0, 0, G_OPTION_ARG_FILENAME, &video_path, "The H.264 file to decode", "FILE" },
  { "size", 0, 0, G_OPTION_ARG_STRING_ARRAY, &sizes, "A frame size; may be repeated", "WxH" },
  { "only", 0, 0, G_OPTION_ARG_STRING, &only, "Run the rows whose names match", "REGEX" },
  { "seconds", 0, 0, G_OPTION_ARG_DOUBLE, &bench_options.seconds, "Timed work a row", "S" },
  { "rotate-mib", 0, 0, G_OPTION_ARG_INT, &rotated_mib, "The memory that a row goes through", "N" },
  { "no-peers", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &bench_options.peers,
    "Leave videoconvert and bayer2rgb out", NULL },
  { "export", 0, 0, G_OPTION_ARG_FILENAME, &export_folder, "Write the pictures there", "FOLDER" },
  { "first-frame", 0, 0, G_OPTION_ARG_NONE, &first_frame, "Time only the start of a pipeline",
    NULL },
  { 0 },
};

static void
parse_options (int argc, char **argv)
{
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);

  bench_options = (BenchOptions){ .peers = TRUE, .seconds = 0.2 };
  g_option_context_add_main_entries (context, entries, NULL);
  BENCH_TRY (g_option_context_parse (context, &argc, &argv, &error));
  if (!photo_path || !sizes)
    bench_die ("Give --photo and --size, or run scripts/bench.");
  BENCH_TRY (bench_options.only = g_regex_new (only ? only : "", 0, 0, &error));
  bench_options.rotated_bytes = (gsize) MAX (rotated_mib, 0) << 20;
}

static BenchScene *
make_scene (const RefImage *photo, const char *size)
{
  int width, height;

  if (sscanf (size, "%5dx%5d", &width, &height) != 2 || width % 2 || height % 2 ||
      MIN (width, height) < MIN_SIDE || MAX (width, height) > OCL_MAX_SIDE)
    bench_die ("\"%s\" is no size. Give two even numbers from %d to %d, as in 640x480.", size,
               MIN_SIDE, OCL_MAX_SIDE);
  return bench_scene_new (photo, width, height);
}

static void
add_device_text (BenchRow *row, const char *key, cl_device_id id, cl_device_info info)
{
  char text[1024] = "";

  clGetDeviceInfo (id, info, sizeof text - 1, text, NULL);
  bench_row_add_text (row, key, text);
}

static void
print_device (const OclDevice *device)
{
  BenchRow row = bench_row_new ("about", "gst-cl", 0, 0);
  g_autofree char *gstreamer = gst_version_string ();
  cl_device_type type = 0;

  clGetDeviceInfo (device->id, CL_DEVICE_TYPE, sizeof type, &type, NULL);
  bench_row_add_text (&row, "device", device->name);
  bench_row_add_text (&row, "type", type & CL_DEVICE_TYPE_CPU ? "cpu" : "gpu");
  add_device_text (&row, "opencl", device->id, CL_DEVICE_VERSION);
  add_device_text (&row, "driver", device->id, CL_DRIVER_VERSION);
  bench_row_add_text (&row, "gstreamer", gstreamer);
  bench_row_print (&row);
}

static void
run_suites (const RefImage *photo)
{
  /* Each row has its own queue and memory. This one keeps the device and its programs. */
  g_autoptr (OclQueue) queue = bench_queue_new ();

  print_device (queue->device);
  bench_latencies ();
  for (GStrv size = sizes; *size; size++) {
    g_autoptr (BenchScene) scene = make_scene (photo, *size);
    if (export_folder)
      bench_scene_export (scene, export_folder);
    bench_bandwidths (scene);
    bench_features (scene);
    bench_matching (scene);
    bench_pixels (scene);
    bench_networks (scene);
    bench_warps (scene);
    bench_tags (scene, export_folder);
    bench_maps (scene);
    bench_flow (scene);
    bench_pipelines (scene);
  }
  if (video_path)
    bench_decoder (video_path);
}

int
main (int argc, char **argv)
{
  parse_options (argc, argv);

  gint64 start = g_get_monotonic_time ();
  gst_init (NULL, NULL);
  gint64 init_us = g_get_monotonic_time () - start;
  g_autoptr (RefImage) photo = bench_read_photo (photo_path);

  if (first_frame) {
    g_autoptr (BenchScene) scene = make_scene (photo, sizes[0]);
    bench_first_frame (scene, init_us);
  } else {
    run_suites (photo);
  }
  return bench_has_failed () ? EXIT_FAILURE : EXIT_SUCCESS;
}
