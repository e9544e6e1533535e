#include "tests/bench/checks.h"

#include "reference/harris.h"
#include "reference/pyramid.h"
#include "reference/track.h"

#include <stdlib.h>

/* The reference thins corners in quadratic time. Only noise above 1080p has more than these, and
 * there the strongest are checked. */
#define MAX_CHECKED_CORNERS 20000
/* The reference takes a millisecond a track, so it follows one in so many. */
#define TRACK_SAMPLING 8
#define TRACK_LEVELS 4
/* The fast paths of videoconvert are off by about 3. */
#define MAX_MEAN_DIFFERENCE 6.0

const OclTrackerParams bench_tracker_params = {
  .track = { .window_size = 21, .levels = TRACK_LEVELS, .max_error = 1 },
  .max_tracks = 1000,
  .min_distance = 10,
};

const RefColor bench_bt601 = { .model = REF_MODEL_YUV,
                               .zero = { 16, 128, 128 },
                               .span = { 219, 224, 224, 255 },
                               .kr = 0.299,
                               .kb = 0.114 };
const RefColor bench_full_rgb = { .model = REF_MODEL_RGB, .span = { 255, 255, 255, 255 } };
const RefColor bench_full_gray = { .model = REF_MODEL_GRAY, .span = { 255, 255, 255, 255 } };

OclHarrisParams
bench_harris_params (const RefImage *gray, int size, float quality)
{
  return (OclHarrisParams){ .gradient_size = size,
                            .block_size = size,
                            .sensitivity = 0.04F,
                            .quality = quality,
                            .area = { 0, 0, gray->width, gray->height },
                            .selection = { .min_distance = 10 } };
}

RefConvertParams
bench_convert_params (const RefColor *from, const RefColor *to, int width, int height)
{
  return (RefConvertParams){
    .from = *from, .to = *to, .content = { 0, 0, width, height }, .scale = 1, .std = { 1, 1, 1, 1 }
  };
}

GArray *
bench_expect_corners (const RefImage *gray, const OclHarrisParams *params)
{
  RefHarrisParams plain = { .gradient_size = params->gradient_size,
                            .block_size = params->block_size,
                            .sensitivity = params->sensitivity,
                            .quality = params->quality,
                            .roi = support_ref_rect (params->area),
                            .min_distance = params->selection.min_distance,
                            .max_corners = MAX_CHECKED_CORNERS };
  int count;
  RefCorner *corners = ref_harris (gray, &plain, &count);
  GArray *list = g_array_append_vals (g_array_new (FALSE, FALSE, sizeof *corners), corners, count);

  free (corners);
  return list;
}

void
bench_check_picture (BenchRow *row, const RefImage *actual, const RefImage *expected)
{
  if (actual->width != expected->width || actual->height != expected->height) {
    bench_row_fail (row, "The picture is %dx%d, not %dx%d.", actual->width, actual->height,
                    expected->width, expected->height);
    return;
  }
  for (int c = 0; c < expected->format.n_channels; c++) {
    gsize size = (gsize) expected->channels[c].width * ref_depth_size (expected->format.depth);
    for (int y = 0; y < expected->channels[c].height; y++) {
      if (memcmp (ref_image_sample (actual, c, 0, y), ref_image_sample (expected, c, 0, y), size) !=
          0)
        bench_row_fail (row, "Row %d of channel %d differs from the reference.", y, c);
    }
  }
}

double
bench_get_mean_difference (const RefImage *first, const RefImage *second, int channel)
{
  const guint8 *a = first->channels[channel].samples, *b = second->channels[channel].samples;
  gsize count = (gsize) first->width * first->height;
  guint64 sum = 0;

  for (gsize i = 0; i < count; i++)
    sum += abs (a[i] - b[i]);
  return (double) sum / count;
}

void
bench_check_likeness (BenchRow *row, const RefImage *actual, const RefImage *expected)
{
  for (int c = 0; c < expected->format.n_channels; c++) {
    double difference = bench_get_mean_difference (actual, expected, c);
    if (difference > MAX_MEAN_DIFFERENCE)
      bench_row_fail (row, "Channel %d is off by %.1f on average.", c, difference);
  }
}

void
bench_check_corners (BenchRow *row, const GArray *actual, const GArray *expected)
{
  if (MIN (actual->len, MAX_CHECKED_CORNERS) != expected->len) {
    bench_row_fail (row, "There are %u corners; the reference has %u.", actual->len, expected->len);
    return;
  }
  for (guint i = 0; i < expected->len; i++) {
    OclKeypoint a = g_array_index (actual, OclKeypoint, i);
    RefCorner b = g_array_index (expected, RefCorner, i);
    if (a.x != b.x || a.y != b.y || a.strength != b.strength)
      bench_row_fail (row, "Corner %u is (%g, %g) with %.9g; the reference has (%d, %d) with %.9g.",
                      i, a.x, a.y, a.strength, b.x, b.y, b.strength);
  }
}

/* Returns the owner of the new levels. */
static GPtrArray *
build_levels (const RefImage *gray, RefTrackLevel levels[TRACK_LEVELS])
{
  GPtrArray *owner = g_ptr_array_new_with_free_func ((GDestroyNotify) ref_image_free);

  levels[0] = (RefTrackLevel){ .gray = gray };
  for (int n = 1; n < TRACK_LEVELS; n++) {
    RefImage *level =
        ref_pyramid_down (levels[n - 1].gray, REF_CONVENTION_OPENCV, REF_BORDER_REFLECT_101, 0);
    g_ptr_array_add (owner, level);
    levels[n] = (RefTrackLevel){ .gray = level };
  }
  return owner;
}

static const OclKeypoint *
find_track (const OclKeypoints *tracks, guint64 id)
{
  for (guint i = 0; i < tracks->count; i++) {
    if (tracks->points[i].id == id)
      return &tracks->points[i];
  }
  return NULL;
}

static RefPosition
to_position (OclPoint point, const RefImage *gray)
{
  OclPosition position =
      ocl_window_get_position (&(OclKeypoint){ .x = (float) point.x, .y = (float) point.y },
                               &(OclImage){ .width = gray->width, .height = gray->height });
  return (RefPosition){ position.x, position.y };
}

void
bench_check_tracks (BenchRow *row, const OclKeypoints *before, const OclKeypoints *after,
                    const RefImage *from, const RefImage *to)
{
  const OclTrackParams *params = &bench_tracker_params.track;
  int n_levels = ocl_track_count_levels (params, from->width, from->height);
  RefTrackLevel from_levels[TRACK_LEVELS], to_levels[TRACK_LEVELS];
  G_GNUC_UNUSED g_autoptr (GPtrArray) from_owner = build_levels (from, from_levels);
  G_GNUC_UNUSED g_autoptr (GPtrArray) to_owner = build_levels (to, to_levels);
  g_autofree OclPoint *guesses = g_new (OclPoint, before->count);

  bench_row_add_number (row, "tracks", before->count);
  if (before->count == 0)
    bench_row_fail (row, "There are no tracks.");

  ocl_extrapolate_tracks (before, 1, guesses);
  for (guint i = 0; i < before->count; i += TRACK_SAMPLING) {
    OclKeypoint start = before->points[i];
    const OclKeypoint *end = find_track (after, start.id);
    RefPosition position = to_position ((OclPoint){ start.x, start.y }, from);
    int similarity = ref_track (from_levels, to_levels, n_levels, params->window_size,
                                params->max_error, to_position (guesses[i], from), &position);
    /* Whether a weak match survives depends on all the frame's tracks, which are not followed here.
     */
    if (end ? similarity == REF_TRACK_LOST || end->x * REF_PIXEL != position.x ||
                  end->y * REF_PIXEL != position.y
            : similarity >= OCL_TRACK_SHARP)
      bench_row_fail (row, "The track at (%g, %g) differs from the reference.", start.x, start.y);
  }
}
