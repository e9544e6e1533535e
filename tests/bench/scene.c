#include "tests/bench/scene.h"

#include "tests/bench/frames.h"
#include "tests/bench/row.h"

#include <gst/app/gstappsink.h>
#include <gst/video/video.h>
#include <math.h>

/* Makes steps of about 3 pixels. */
#define CIRCLE_RADIUS 4.3
#define NOISE_SEED 1
#define N_DEPTHS 4
#define DISPARITY 12.4

static GstSample *
decode (const char *path)
{
  g_autofree char *lower = g_ascii_strdown (path, -1);
  g_autofree char *description =
      g_strdup_printf ("filesrc name=file ! %s ! videoconvert ! video/x-raw,format=RGBA ! "
                       "appsink name=sink",
                       g_str_has_suffix (lower, ".png") ? "pngdec" : "jpegdec idct-method=islow");
  g_autoptr (GstElement) pipeline = NULL;

  BENCH_TRY (pipeline =
                 gst_parse_launch_full (description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error));
  g_autoptr (GstElement) file = gst_bin_get_by_name (GST_BIN (pipeline), "file");
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");

  g_object_set (file, "location", path, NULL);
  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  GstSample *sample =
      gst_element_get_state (pipeline, NULL, NULL, GST_CLOCK_TIME_NONE) == GST_STATE_CHANGE_SUCCESS
          ? gst_app_sink_pull_preroll (GST_APP_SINK (sink))
          : NULL;
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return sample;
}

RefImage *
bench_read_photo (const char *path)
{
  g_autoptr (GstSample) sample = decode (path);
  GstVideoInfo info;
  GstVideoFrame frame;

  if (!sample || !gst_video_info_from_caps (&info, gst_sample_get_caps (sample)) ||
      !gst_video_frame_map (&frame, &info, gst_sample_get_buffer (sample), GST_MAP_READ))
    bench_die ("Cannot read %s as a JPEG or PNG file.", path);

  OclImage layout = { .format = bench_rgba, .width = info.width, .height = info.height };
  layout.planes[0].stride = GST_VIDEO_FRAME_PLANE_STRIDE (&frame, 0);
  RefImage *photo = bench_picture_unpack (&layout, (const guint8 **) frame.data);
  gst_video_frame_unmap (&frame);
  return photo;
}

static guint8 *
get_row (const RefImage *picture, int c, int y)
{
  return ref_image_sample (picture, c, 0, y);
}

/* Repeats @tile over a new picture of its format, or cuts it to size. */
static RefImage *
repeat (const RefImage *tile, int width, int height)
{
  RefImage *picture = ref_image_new (&tile->format, width, height);

  for (int c = 0; c < tile->format.n_channels; c++) {
    const RefChannel *from = &tile->channels[c], *to = &picture->channels[c];
    for (int y = 0; y < to->height; y++) {
      for (int x = 0; x < to->width; x += from->width)
        memcpy (get_row (picture, c, y) + x, get_row (tile, c, y % from->height),
                MIN (from->width, to->width - x));
    }
  }
  return picture;
}

RefImage *
bench_picture_cut (const RefImage *picture, int width)
{
  return repeat (picture, width, picture->height);
}

static RefImage *
to_nv12 (const RefImage *photo)
{
  RefFormat format = support_ref_format (&support_nv12);
  RefImage *nv12 = ref_image_new (&format, photo->width, photo->height);

  /* Luma keeps its full range, so that it has the corners of the photo in gray. */
  for (int y = 0; y < photo->height; y++) {
    for (int x = 0; x < photo->width; x++) {
      double red = get_row (photo, 0, y)[x], blue = get_row (photo, 2, y)[x];
      double luma = 0.299 * red + 0.587 * get_row (photo, 1, y)[x] + 0.114 * blue;
      ref_image_set (nv12, 0, x, y, luma);
      if (x % 2 == 0 && y % 2 == 0) {
        ref_image_set (nv12, 1, x / 2, y / 2, 128 + (blue - luma) / 1.772);
        ref_image_set (nv12, 2, x / 2, y / 2, 128 + (red - luma) / 1.402);
      }
    }
  }
  return nv12;
}

/* The luma of @tile as seen from (@dx, @dy), which are not negative. It wraps around. */
static RefImage *
shift (const RefImage *tile, double dx, double dy)
{
  RefImage *gray = ref_image_new_gray (tile->width, tile->height);
  double fx = dx - floor (dx), fy = dy - floor (dy);

  for (int y = 0; y < tile->height; y++) {
    const guint8 *upper = get_row (tile, 0, (y + (int) dy) % tile->height);
    const guint8 *lower = get_row (tile, 0, (y + (int) dy + 1) % tile->height);
    guint8 *row = get_row (gray, 0, y);
    for (int x = 0; x < tile->width; x++) {
      int left = (x + (int) dx) % tile->width, right = (left + 1) % tile->width;
      row[x] = (guint8) ((upper[left] * (1 - fx) + upper[right] * fx) * (1 - fy) +
                         (lower[left] * (1 - fx) + lower[right] * fx) * fy + 0.5);
    }
  }
  return gray;
}

static RefImage *
make_noise (int width, int height)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (NOISE_SEED);
  RefImage *noise = ref_image_new_gray (width, height);
  guint8 *samples = noise->channels[0].samples;

  for (gsize i = 0; i < (gsize) width * height; i++)
    samples[i] = (guint8) g_rand_int (random);
  return noise;
}

OclPoint
bench_get_camera_position (int frame)
{
  double angle = 2 * G_PI * frame / BENCH_N_FRAMES;
  return (OclPoint){ CIRCLE_RADIUS * (1 - cos (angle)), CIRCLE_RADIUS * (1 + sin (angle)) };
}

static RefImage *
view (const RefImage *tile, double dx, double dy, int width, int height)
{
  g_autoptr (RefImage) shifted = shift (tile, dx, dy);
  return repeat (shifted, width, height);
}

/* Near and far bands take turns, which no plane would do. */
static RefImage *
view_with_parallax (const RefImage *tile, OclPoint camera, int width, int height)
{
  static const double nearness[N_DEPTHS] = { 0.5, 2.5, 1, 2 };
  RefImage *gray = ref_image_new_gray (width, height);

  for (int band = 0; band < N_DEPTHS; band++) {
    g_autoptr (RefImage) whole =
        view (tile, camera.x * nearness[band], camera.y * nearness[band], width, height);
    for (int y = band * height / N_DEPTHS; y < (band + 1) * height / N_DEPTHS; y++)
      memcpy (get_row (gray, 0, y), get_row (whole, 0, y), width);
  }
  return gray;
}

static RefImage *
add_pole (const RefImage *gray, int frame)
{
  RefImage *crossed = repeat (gray, gray->width, gray->height);
  int width = gray->width / 10, left = (gray->width - width) * frame / (BENCH_N_FRAMES - 1);

  for (int y = 0; y < gray->height; y++)
    memset (get_row (crossed, 0, y) + left, 128, width);
  return crossed;
}

BenchScene *
bench_scene_new (const RefImage *photo, int width, int height)
{
  BenchScene *scene = g_new (BenchScene, 1);
  g_autoptr (RefImage) tile = to_nv12 (photo);

  *scene = (BenchScene){ .width = width,
                         .height = height,
                         .rgba = repeat (photo, width, height),
                         .nv12 = repeat (tile, width, height),
                         .noise = make_noise (width, height) };
  for (int i = 0; i < BENCH_N_FRAMES; i++) {
    OclPoint at = bench_get_camera_position (i);
    scene->stepping[i] = view (tile, round (at.x), round (at.y), width, height);
    scene->gliding[i] = view (tile, at.x, at.y, width, height);
    scene->crossed[i] = add_pole (scene->gliding[i], i);
    scene->parallax[i] = view_with_parallax (tile, at, width, height);
    scene->parallax_right[i] =
        view_with_parallax (tile, (OclPoint){ at.x + BENCH_BASELINE, at.y }, width, height);
  }
  scene->right = view (tile, DISPARITY, round (bench_get_camera_position (0).y), width, height);
  return scene;
}

void
bench_scene_free (BenchScene *scene)
{
  for (int i = 0; i < BENCH_N_FRAMES; i++) {
    ref_image_free (scene->stepping[i]);
    ref_image_free (scene->gliding[i]);
    ref_image_free (scene->crossed[i]);
    ref_image_free (scene->parallax[i]);
    ref_image_free (scene->parallax_right[i]);
  }
  ref_image_free (scene->right);
  ref_image_free (scene->rgba);
  ref_image_free (scene->nv12);
  ref_image_free (scene->noise);
  g_free (scene);
}

static void
export_pictures (const char *folder, const char *name, RefImage *const *pictures, int count,
                 const OclFormat *format)
{
  OclImage layout = { .format = *format,
                      .width = pictures[0]->width,
                      .height = pictures[0]->height };
  gsize size = ocl_image_pack (&layout, 1);
  g_autofree guint8 *bytes = g_malloc (size * count);
  g_autofree char *path =
      g_strdup_printf ("%s/%dx%d.%s", folder, layout.width, layout.height, name);

  for (int i = 0; i < count; i++)
    bench_picture_pack (pictures[i], &layout, bytes + i * size);
  BENCH_TRY (g_file_set_contents_full (path, (char *) bytes, (gssize) (size * count),
                                       G_FILE_SET_CONTENTS_NONE, 0666, &error));
}

void
bench_scene_export (const BenchScene *scene, const char *folder)
{
  export_pictures (folder, "rgba", &scene->rgba, 1, &bench_rgba);
  export_pictures (folder, "nv12", &scene->nv12, 1, &support_nv12);
  export_pictures (folder, "noise", &scene->noise, 1, &support_gray8);
  export_pictures (folder, "right", &scene->right, 1, &support_gray8);
  export_pictures (folder, "parallax", scene->parallax, BENCH_N_FRAMES, &support_gray8);
  export_pictures (folder, "parallax-right", scene->parallax_right, BENCH_N_FRAMES, &support_gray8);
  export_pictures (folder, "stepping", scene->stepping, BENCH_N_FRAMES, &support_gray8);
  export_pictures (folder, "crossed", scene->crossed, BENCH_N_FRAMES, &support_gray8);
  export_pictures (folder, "gliding", scene->gliding, BENCH_N_FRAMES, &support_gray8);
}
