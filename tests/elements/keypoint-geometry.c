/* The keypoint meta follows the picture through GStreamer's own elements, and others' metas follow
 * it through ours. This needs the matrix transforms of GStreamer 1.28. */
#include "tests/support/pipeline.h"

#include <gst/cl/cl.h>

#define WIDTH 64
#define HEIGHT 48
#define CAPS support_video_caps ("GRAY8", WIDTH, HEIGHT)

/* The first is a track. The picture shows where it is and where it was, a level for each. */
static const GstClKeypoint points[] = {
  { .x = 20, .y = 11, .strength = 0.5F, .level = 1, .id = 7, .dx = 3, .dy = -2, .age = 4 },
  { .x = 1, .y = 1 },
};
enum { NOW = 255, BEFORE = 100 };

static GstBuffer *
new_frame (void)
{
  g_autoptr (RefImage) picture = support_blank_frame (CAPS);

  ref_image_set (picture, 0, points->x, points->y, NOW);
  ref_image_set (picture, 0, points->x - points->dx, points->y - points->dy, BEFORE);
  GstBuffer *buffer = support_stamp (support_pack (picture, CAPS, SUPPORT_WHOLE), 0);
  gst_cl_buffer_set_keypoints (buffer, points, G_N_ELEMENTS (points), WIDTH, HEIGHT);
  return buffer;
}

static void
assert_centre (const RefImage *picture, int level, float x, float y, const char *what)
{
  double sum_x = 0, sum_y = 0, count = 0;

  for (int row = 0; row < picture->height; row++) {
    for (int column = 0; column < picture->width; column++) {
      if (ref_image_get (picture, 0, column, row) == level) {
        sum_x += column;
        sum_y += row;
        count++;
      }
    }
  }
  fail_unless (x == sum_x / count && y == sum_y / count, "%s: (%g, %g) should be (%g, %g)", what, x,
               y, sum_x / count, sum_y / count);
}

#define CROP "videocrop left=6 right=10 top=4 bottom=2"
#define SCALE_TO(size)                                                                             \
  "videoscale method=nearest-neighbour add-borders=true ! "                                        \
  "video/x-raw,pixel-aspect-ratio=1/1," size

static const struct {
  const char *chain;
  guint n_kept;
} moves[] = {
  { CROP, 1 },
  /* With an element that takes it, videocrop only adds a crop meta. */
  { CROP " ! clconvert mean=<0.25>", 1 },
  { "videoflip method=horizontal-flip", 2 },
  { "videoflip method=vertical-flip", 2 },
  { "videoflip method=clockwise", 2 },
  { "videoflip method=counterclockwise", 2 },
  { "videoflip method=rotate-180", 2 },
  { "videoflip method=upper-left-diagonal", 2 },
  { "videoflip method=upper-right-diagonal", 2 },
  { SCALE_TO ("width=128,height=96"), 2 },
  { SCALE_TO ("width=128,height=128"), 2 },
  { SCALE_TO ("width=200,height=96"), 2 },
  { CROP " ! videoflip method=clockwise ! " SCALE_TO ("width=96,height=96"), 1 },
};

GST_START_TEST (keypoints_stay_on_their_pixels)
{
  const char *chain = moves[__i__].chain;
  g_autoptr (GstSample) sample = support_process (chain, CAPS, new_frame ());
  g_autoptr (RefImage) picture = support_unpack (sample);
  g_autoptr (GArray) moved = NULL;
  guint width, height;

  assert_ok (moved = gst_cl_buffer_get_keypoints (gst_sample_get_buffer (sample), &width, &height,
                                                  &error));
  fail_unless_equals_int (width, picture->width);
  fail_unless_equals_int (height, picture->height);
  fail_unless_equals_int (moved->len, moves[__i__].n_kept);

  const GstClKeypoint *track = (GstClKeypoint *) moved->data;
  assert_centre (picture, NOW, track->x, track->y, chain);
  assert_centre (picture, BEFORE, track->x - track->dx, track->y - track->dy, chain);
  fail_unless (track->id == points->id && track->age == points->age);
}
GST_END_TEST;

/* Another project's meta. As GStreamer's analytics meta does, it moves a box by a matrix. */
static gboolean
transform_box (GstBuffer *to, GstCustomMeta *meta, GstBuffer *from, GQuark type, gpointer data,
               gpointer box)
{
  return GST_META_TRANSFORM_IS_COPY (type) ||
         (GST_VIDEO_META_TRANSFORM_IS_MATRIX (type) &&
          gst_video_meta_transform_matrix_rectangle_clipped (data, box));
}

GST_START_TEST (a_foreign_box_follows_our_elements)
{
  static const gchar *tags[] = { GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR,
                                 GST_META_TAG_VIDEO_ORIENTATION_STR, NULL };
  static const struct {
    const char *chain;
    GstVideoRectangle box;
  } cases[] = {
    { "clconvert add-borders=true ! video/x-raw,width=32,height=32", { 10, 9, 6, 4 } },
    { "clconvert add-borders=true ! video/x-raw,width=256,height=256", { 80, 72, 48, 32 } },
    { "clconvert roi=<8,4,40,40>", { 12, 6, 12, 8 } },
    /* GStreamer's flips take a box's edges for pixels, which moves it by one. Ours do the same. */
    { "videoflip video-direction=horiz", { 31, 10, 12, 8 } },
    { "clconvert video-direction=horiz", { 31, 10, 12, 8 } },
    { "videoflip video-direction=90r", { 29, 20, 8, 12 } },
    { "clconvert video-direction=90r", { 29, 20, 8, 12 } },
    { "videoflip video-direction=180", { 31, 29, 12, 8 } },
    { "clconvert video-direction=180 ! video/x-raw,width=128,height=96", { 62, 58, 24, 16 } },
  };
  static GstVideoRectangle box;
  GstBuffer *buffer = new_frame ();

  if (!gst_meta_get_info ("BoxMeta"))
    gst_meta_register_custom ("BoxMeta", tags, transform_box, &box, NULL);
  box = (GstVideoRectangle){ 20, 10, 12, 8 };
  gst_buffer_add_custom_meta (buffer, "BoxMeta");
  gst_sample_unref (support_process (cases[__i__].chain, CAPS, buffer));
  fail_unless (memcmp (&box, &cases[__i__].box, sizeof box) == 0, "%s: %dx%d at (%d, %d)",
               cases[__i__].chain, box.w, box.h, box.x, box.y);
}
GST_END_TEST;

static Suite *
keypoint_geometry_suite (void)
{
  Suite *suite = suite_create ("keypoint-geometry");
  TCase *tcase = support_add_tcase (suite, "keypoint-geometry");

  tcase_add_loop_test (tcase, keypoints_stay_on_their_pixels, 0, G_N_ELEMENTS (moves));
  tcase_add_loop_test (tcase, a_foreign_box_follows_our_elements, 0, 9);
  return suite;
}

GST_CHECK_MAIN (keypoint_geometry);
