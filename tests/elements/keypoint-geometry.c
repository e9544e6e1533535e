/* The keypoint meta follows the picture through GStreamer's own elements. This needs the matrix
 * transforms of GStreamer 1.28. */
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

GST_START_TEST (keypoints_survive_serialisation)
{
  guint count = __i__, consumed, width, height;
  g_autoptr (GstBuffer) sent = gst_buffer_new (), received = gst_buffer_new ();
  g_autoptr (GByteArray) wire = g_byte_array_new ();
  g_autoptr (GArray) read = NULL;

  gst_cl_buffer_set_keypoints (sent, points, count, WIDTH, HEIGHT);
  fail_unless (gst_meta_serialize_simple (
      (GstMeta *) gst_buffer_get_custom_meta (sent, GST_CL_KEYPOINT_META_NAME), wire));
  fail_unless (gst_meta_deserialize (received, wire->data, wire->len, &consumed) != NULL);

  assert_ok (read = gst_cl_buffer_get_keypoints (received, &width, &height, &error));
  fail_unless (width == WIDTH && height == HEIGHT && read->len == count);
  fail_unless (count == 0 || memcmp (read->data, points, count * sizeof *points) == 0);
}
GST_END_TEST;

static Suite *
keypoint_geometry_suite (void)
{
  Suite *suite = suite_create ("keypoint-geometry");
  TCase *tcase = support_add_tcase (suite, "keypoint-geometry");

  tcase_add_loop_test (tcase, keypoints_stay_on_their_pixels, 0, G_N_ELEMENTS (moves));
  tcase_add_loop_test (tcase, keypoints_survive_serialisation, 0, G_N_ELEMENTS (points) + 1);
  return suite;
}

GST_CHECK_MAIN (keypoint_geometry);
