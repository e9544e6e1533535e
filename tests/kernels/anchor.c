#include "opencl/ops/tracking/anchor.h"
#include "opencl/runtime/list.h"
#include "reference/anchor.h"
#include "tests/support/scenes.h"
#include "tests/support/support.h"

#include <math.h>

#define WIDTH 97
#define HEIGHT 71

/* The scene turns and zooms about its middle. */
static SupportPoint
move (SupportPoint point, double frames)
{
  double x = point.x - WIDTH / 2.0, y = point.y - HEIGHT / 2.0, zoom = pow (1.06, frames);
  double along = zoom * cos (0.04 * frames), across = zoom * sin (0.04 * frames);

  return (SupportPoint){ WIDTH / 2.0 + along * x - across * y,
                         HEIGHT / 2.0 + across * x + along * y };
}

/* Frame 3 is darker, frames 5 to 8 are partly noise, and a part of each is flat. */
static RefImage *
render (int frame)
{
  RefImage *picture = ref_image_new_gray (WIDTH, HEIGHT);

  for (int y = 0; y < HEIGHT; y++) {
    for (int x = 0; x < WIDTH; x++) {
      SupportPoint p = move ((SupportPoint){ x, y }, -frame);
      double level =
          128 + 70 * sin (0.9 * p.x + 2 * sin (0.3 * p.y)) + 55 * sin (0.7 * p.y + 0.2 * p.x);

      if (frame >= 5 && frame <= 8 && x > 60)
        level = support_random_int (0, 1) * 255;
      *(guint8 *) ref_image_sample (picture, 0, x, y) =
          x < 22 && y < 22 ? 9 : (guint8) (frame == 3 ? level / 2 + 20 : level);
    }
  }
  return picture;
}

/* Drops a few tracks, and adds new ones up to @count. Ids index the test's arrays. */
static OclKeypoints *
renew (const OclKeypoints *tracks, const OclTrackResult *results, guint count, guint64 *last_id)
{
  OclKeypoints *next = ocl_keypoints_new (NULL, count, WIDTH, HEIGHT);
  guint n = 0;

  for (guint i = 0; tracks && i < count; i++) {
    if (results[i].similarity != OCL_TRACK_LOST && !support_one_in (30))
      next->points[n++] = (OclKeypoint){ .x = (float) results[i].x / OCL_PIXEL,
                                         .y = (float) results[i].y / OCL_PIXEL,
                                         .id = tracks->points[i].id };
  }
  for (; n < count; n++) {
    int margin = n % 2 ? 0 : 28;
    next->points[n] =
        (OclKeypoint){ .x = (float) support_random_double (margin, WIDTH - 1 - margin),
                       .y = (float) support_random_double (margin, HEIGHT - 1 - margin),
                       .id = ++*last_id };
  }
  return next;
}

/* The true step, half a pixel off. */
static OclTrackResult
guess_step (const OclKeypoint *track)
{
  SupportPoint end = move ((SupportPoint){ track->x, track->y }, 1);
  gboolean is_inside = end.x > 1 && end.x < WIDTH - 2 && end.y > 1 && end.y < HEIGHT - 2;

  return (OclTrackResult){ (int) (end.x * OCL_PIXEL) + support_random_int (-128, 128),
                           (int) (end.y * OCL_PIXEL) + support_random_int (-128, 128),
                           is_inside ? 12 : OCL_TRACK_LOST };
}

static void
align (OclAnchors *anchors, const RefImage *before, const RefImage *after, OclKeypoints *tracks,
       const OclTrackResult *steps, OclTrackResult *results)
{
  g_auto (OclImage) from = support_upload (before, &support_gray8);
  g_auto (OclImage) to = support_upload (after, &support_gray8);
  g_auto (OclImage) list = { 0 };
  g_autoptr (OclBuffer) found = NULL;
  OclAnchors next = { 0 };

  assert_ok (
      ocl_list_new_input (&list, support_queue (), steps, tracks->count * sizeof *steps, &error));
  assert_ok (found = ocl_anchors_align (anchors, &next, support_queue (), &from, &to, tracks,
                                        list.planes[0].buffer, &error));
  assert_ok (ocl_list_read_results (found, results, tracks->count * sizeof *results, &error));
  ocl_anchors_clear (anchors);
  *anchors = next;
}

GST_START_TEST (test_matches_the_reference_over_a_tracks_life)
{
  guint count = support_is_quick () ? 12 : 80, corrected = 0, kept = 0;
  int frames = support_is_quick () ? 4 : 16, tolerance = support_divides_exactly () ? 0 : 8;
  g_autofree RefAnchor *expected = g_new0 (RefAnchor, count * frames + 1);
  g_autofree OclTrackResult *steps = g_new (OclTrackResult, count);
  g_autofree OclTrackResult *results = g_new (OclTrackResult, count);
  g_autoptr (RefImage) before = render (0);
  g_auto (OclAnchors) anchors = { 0 };
  guint64 last_id = 0;

  for (int frame = 1; frame <= frames; frame++) {
    g_autoptr (OclKeypoints) tracks = renew (anchors.tracks, results, count, &last_id);
    RefImage *after = render (frame);

    for (guint i = 0; i < count; i++)
      steps[i] = guess_step (&tracks->points[i]);
    align (&anchors, before, after, tracks, steps, results);

    for (guint i = 0; i < count; i++) {
      const OclKeypoint *track = &tracks->points[i];
      RefPosition start = { (int) lrintf (track->x * REF_PIXEL),
                            (int) lrintf (track->y * REF_PIXEL) };
      RefPosition end = { steps[i].x, steps[i].y };

      fail_unless_equals_int (results[i].similarity, steps[i].similarity);
      if (steps[i].similarity == OCL_TRACK_LOST)
        continue;
      ref_anchor (&expected[track->id], before, after, start, &end);
      fail_unless (
          abs (results[i].x - end.x) <= tolerance && abs (results[i].y - end.y) <= tolerance,
          "Frame %d: (%d, %d) is not (%d, %d)", frame, results[i].x, results[i].y, end.x, end.y);
      corrected += end.x != steps[i].x;
      kept++;
    }
    ref_image_free (before);
    before = after;
  }
  fail_unless (corrected > kept / 4 && (support_is_quick () || corrected < kept), "%u of %u",
               corrected, kept);
}
GST_END_TEST;

static Suite *
anchor_suite (void)
{
  Suite *suite = suite_create ("anchor");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_matches_the_reference_over_a_tracks_life);
  return suite;
}

GST_CHECK_MAIN (anchor);
