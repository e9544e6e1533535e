/* Pyramidal Lucas-Kanade, one group a point. Options: WINDOW, ITEMS. */

#include "kernels/common.h"
#include "kernels/tracking/exposure.h"
#include "kernels/tracking/track_types.h"
#include "kernels/window.h"

#define MAX_STEPS 20
/* A step this short is a level's last. The upper levels only have to come close. */
#define FINE_STEP 2
#define COARSE_STEP 16
/* A window is flat if its gradients in some direction average under 1/4 of a gray level a pixel. */
#define FLAT (64.0f * WINDOW * WINDOW)
/* A point that is found this near to its guess has confirmed the guess. */
#define NEAR (4 * PIXEL)
/* A match that is not sharp is saved if one of the next levels has COARSE_SIMILARITY. */
#define JUDGED_LEVELS 3
#define COARSE_SIMILARITY 4
/* Level 1 hides noise, but also small mismatches, so its similarity counts for less. */
#define LEVEL_1_PENALTY 4
/* The second try must be more convincing than the first. */
#define RETRY_SIMILARITY 12

typedef struct {
  Gray gray;
  int2 origin;
} Level;

INLINE int2
to_level (int2 position, local const Level *levels, int n)
{
  return (position - levels[n].origin * PIXEL) >> n;
}

/* Reads the window around @centre, and returns the sums of its gradients' products. */
INLINE Matrix
read_window (Patch *patches, Gray gray, int2 centre, local Scratch *scratch)
{
  long sums[3] = { 0, 0, 0 };
  Pixels pixels;

  load_window (&pixels, gray, centre);
  for (int n = 0; n < TILES_PER_ITEM; n++) {
    Patch *patch = &patches[n];
    Products xx = 0, xy = 0, yy = 0;

    read_patch (patch, &pixels, place_tile (gray, centre, n));
    EACH_ROW
    for (int row = 0; row < TILE_ROWS; row++) {
      xx += multiply (patch->gx[row], patch->gx[row]);
      xy += multiply (patch->gx[row], patch->gy[row]);
      yy += multiply (patch->gy[row], patch->gy[row]);
    }
    sums[0] += add_lanes (xx), sums[1] += add_lanes (xy), sums[2] += add_lanes (yy);
  }
  add_items (sums, 3, scratch);
  return to_matrix (sums);
}

/* The step from @centre towards the place where @gray looks like @patches. */
INLINE int2
find_step (const Patch *patches, Matrix gradients, Gray gray, const Pixels *pixels, int2 centre,
           local Scratch *scratch)
{
  long sums[2] = { 0, 0 };

  for (int n = 0; n < TILES_PER_ITEM; n++) {
    const Patch *patch = &patches[n];
    Tile tile = place_tile (gray, centre, n);
    Blend upper = blend_across (pixels, tile, 0, FIRST_ROW (tile));
    Products x = 0, y = 0;

    EACH_ROW
    for (int row = FIRST_ROW (tile); row < END_ROW (tile); row++) {
      Blend lower = blend_across (pixels, tile, 0, row + 1);
      Samples error = (patch->value[row] - blend_down (tile, upper, lower)) & ROW_MASK (tile, row);
      x += multiply (error, patch->gx[row]);
      y += multiply (error, patch->gy[row]);
      upper = lower;
    }
    sums[0] += add_lanes (x), sums[1] += add_lanes (y);
  }
  add_items (sums, 2, scratch);
  return solve (gradients, sums);
}

INLINE int2
descend (const Patch *patches, Matrix gradients, Gray gray, int2 centre, int last_step,
         local Scratch *scratch)
{
  const int margin = WINDOW * PIXEL / 2;
  int2 last_pixel = (int2) (gray.width - 1, gray.height - 1) * PIXEL, before = 0;
  int steps_left = MAX_STEPS;
  Pixels pixels;

  load_window (&pixels, gray, centre);
  do {
    move_window (&pixels, gray, centre);
    int2 step = find_step (patches, gradients, gray, &pixels, centre, scratch);
    /* Fine texture makes the steps overshoot, and they would swing to and fro. */
    if (2 * (step.x * before.x + step.y * before.y) < -(before.x * before.x + before.y * before.y))
      step /= 2;
    centre = clamp (centre + step, (int2) -margin, last_pixel + margin);
    before = step;
  } while (--steps_left > 0 && !is_within (before, last_step));
  return centre;
}

/* How well the gradients around @centre agree with those of @patches times @gain, in the direction
 * where they agree least, from 0 to 15 sixteenths. A chance match seldom fits in all directions. */
INLINE int
get_similarity (const Patch *patches, int gain, Gray source, int2 source_centre, Gray gray,
                int2 centre, local Scratch *scratch)
{
  long sums[6] = { 0, 0, 0, 0, 0, 0 }, *squares = sums, *crossed = sums + 3;
  Pixels pixels;

  load_window (&pixels, gray, centre);
  for (int n = 0; n < TILES_PER_ITEM; n++) {
    Tile tile = place_tile (gray, centre, n);
    intersect_tile (&tile, place_tile (source, source_centre, n));
    Products aa[3] = { 0, 0, 0 }, bb[3] = { 0, 0, 0 }, ab[3] = { 0, 0, 0 };
    Patch found;

    read_patch (&found, &pixels, tile);
    EACH_ROW
    for (int row = FIRST_ROW (tile); row < END_ROW (tile); row++) {
      Samples mask = ROW_MASK (tile, row);
      Samples ax = patches[n].gx[row] & mask, ay = patches[n].gy[row] & mask;
      Samples bx = found.gx[row] & mask, by = found.gy[row] & mask;
      aa[0] += multiply (ax, ax), aa[1] += multiply (ax, ay), aa[2] += multiply (ay, ay);
      bb[0] += multiply (bx, bx), bb[1] += multiply (bx, by), bb[2] += multiply (by, by);
      ab[0] += multiply (ax, bx + bx);
      ab[1] += multiply (ax, by) + multiply (ay, bx);
      ab[2] += multiply (ay, by + by);
    }
    UNROLL
    for (int s = 0; s < 3; s++) {
      squares[s] += add_lanes (aa[s]) * (gain * gain) + add_lanes (bb[s]) * (UNIT_GAIN * UNIT_GAIN);
      crossed[s] += add_lanes (ab[s]) * (gain * UNIT_GAIN * OCL_TRACK_SIMILARITIES);
    }
  }
  add_items (sums, 6, scratch);

  int similarity = 0;
  UNROLL
  for (int bit = OCL_TRACK_SIMILARITIES / 2; bit > 0; bit /= 2) {
    int k = similarity + bit;
    long margin[3] = { crossed[0] - k * squares[0], crossed[1] - k * squares[1],
                       crossed[2] - k * squares[2] };
    similarity = exceeds (to_matrix (margin), 0) ? k : similarity;
  }
  return similarity;
}

/* One way from a pyramid to the other. */
typedef struct {
  local const Level *from, *to;
  int n_levels, top; /* It begins on level @top. */
  int2 start, guess;
  /* The point may have stopped, so @start is a second guess. */
  bool may_rest;

  int2 end;
  Exposure exposure;
} Search;

/* Measures the exposure on level @n. The first time, it also picks the better of the two guesses.
 */
INLINE void
measure (Search *search, const Patch *patches, int n, local Scratch *scratch)
{
  int2 centre = to_level (search->start, search->from, n), place = search->end;
  bool two_guesses = search->may_rest && !is_within (search->guess - search->start, PIXEL << n);
  int tries_left = two_guesses ? 2 : 1;
  float to_beat = -2;

  do {
    long moments[N_MOMENTS];
    add_moments (moments, patches, search->from[n].gray, centre, search->to[n].gray,
                 to_level (place, search->to, n), scratch);

    float correlation = get_correlation (moments);
    if (correlation > to_beat) {
      estimate_exposure (&search->exposure, moments, n > 1);
      search->end = place;
    }
    /* In a repeating pattern both fit, and the prediction should win. */
    to_beat = correlation + 1.0f / 64;
    place = search->start;
  } while (--tries_left > 0);

  search->guess = two_guesses ? search->end : search->guess;
  search->may_rest = false;
}

/* Sets the search's end, and leaves the window of level 0 in @patches. Fails if that is flat. */
INLINE bool
follow (Search *search, Patch *patches, local Scratch *scratch)
{
  int n = search->top;
  bool textured;

  search->end = search->guess;
  search->exposure.gain = UNIT_GAIN;
  search->exposure.offset = 0;
  do {
    Matrix gradients = read_window (patches, search->from[n].gray,
                                    to_level (search->start, search->from, n), scratch);

    textured = exceeds (gradients, FLAT);
    if (textured) {
      /* On level 0, blur would look like a lower gain, so it keeps the exposure of level 1. */
      if (n > 0 || search->n_levels == 1)
        measure (search, patches, n, scratch);
      if (!is_unchanged (&search->exposure))
        expose (patches, &search->exposure);

      float gain = (float) search->exposure.gain * (1.0f / UNIT_GAIN);
      Matrix exposed = { gradients.xx * gain, gradients.xy * gain, gradients.yy * gain };
      int2 guess = to_level (search->end, search->to, n);
      int2 found = descend (patches, exposed, search->to[n].gray, guess,
                            n ? COARSE_STEP : FINE_STEP, scratch);
      search->end += (found - guess) * (1 << n);
    }
    /* Once a coarse level has confirmed the guess, the next ones have nothing to add. */
    n = n > 2 && textured && is_within (search->end - search->guess, NEAR) ? 1 : n - 1;
  } while (n >= 0);
  return textured;
}

/* The similarity of a search's windows, or OCL_TRACK_LOST if level 0 is not sharp and the next
 * levels do not look alike either. It overwrites @patches. */
INLINE int
judge (const Search *search, Patch *patches, local Scratch *scratch)
{
  int n = 0, best = 0, similarity;
  bool again;

  do {
    int2 centre = to_level (search->start, search->from, n);
    if (n > 0) {
      Pixels pixels;

      load_window (&pixels, search->from[n].gray, centre);
      for (int t = 0; t < TILES_PER_ITEM; t++)
        read_patch (&patches[t], &pixels, place_tile (search->from[n].gray, centre, t));
    }
    similarity =
        get_similarity (patches, search->exposure.gain, search->from[n].gray, centre,
                        search->to[n].gray, to_level (search->end, search->to, n), scratch);
    best = n > 1 ? best : max (best, similarity - n * LEVEL_1_PENALTY);
    again = similarity < (n == 0 ? OCL_TRACK_SHARP : COARSE_SIMILARITY);
    again &= ++n < min (search->n_levels, JUDGED_LEVELS);
  } while (again);
  return similarity >= COARSE_SIMILARITY ? best : OCL_TRACK_LOST;
}

#define PYRAMID_ARGS(p)                                                                            \
  PLANE_ARGS (p##0), PLANE_ARGS (p##1), PLANE_ARGS (p##2), PLANE_ARGS (p##3), PLANE_ARGS (p##4),   \
      PLANE_ARGS (p##5), PLANE_ARGS (p##6), PLANE_ARGS (p##7)
#define LIST_LEVEL(n, name)                                                                        \
  list_level (&levels[n], GRAY (name), (int2) (origins.x[n], origins.y[n]))
#define LIST_LEVELS(n, p)                                                                          \
  LIST_LEVEL (n, p##0), LIST_LEVEL (n + 1, p##1), LIST_LEVEL (n + 2, p##2),                        \
      LIST_LEVEL (n + 3, p##3), LIST_LEVEL (n + 4, p##4), LIST_LEVEL (n + 5, p##5),                \
      LIST_LEVEL (n + 6, p##6), LIST_LEVEL (n + 7, p##7)

INLINE void
list_level (local Level *level, Gray gray, int2 origin)
{
  level->gray.bytes = gray.bytes;
  level->gray.stride = gray.stride;
  level->gray.width = gray.width;
  level->gray.height = gray.height;
  level->origin = origin;
}

/* A point must come back to within @max_error of its start, unless that is 0. Without the hint,
 * Intel's CPU compiler spends over a minute on vectorising the kernel again. */
kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1), vec_type_hint (short16))) void
track (PLANE_ARGS (queries), global OclTrackResult *restrict results, PYRAMID_ARGS (from),
       PYRAMID_ARGS (to), OclTrackOrigins origins, int n_levels, float max_error)
{
  /* In private memory, an array with a varying index would be spilled by every item of a GPU. */
  local Level levels[2 * OCL_TRACK_MAX_LEVELS];
  local Scratch scratch;

  if (get_local_id (0) == 0)
    LIST_LEVELS (0, from), LIST_LEVELS (OCL_TRACK_MAX_LEVELS, to);
#if ITEMS > 1
  barrier (CLK_LOCAL_MEM_FENCE);
#endif

  global const OclTrackQuery *query =
      (global const OclTrackQuery *) PLANE_ROW (queries, 0) + get_group_id (0);
  int2 start = (int2) (query->x, query->y), guess = (int2) (query->guess_x, query->guess_y),
       end = start;
  Search search = { levels, levels + OCL_TRACK_MAX_LEVELS, n_levels, n_levels - 1, start, guess,
                    true };
  Patch patches[TILES_PER_ITEM];
  int similarity = OCL_TRACK_LOST;

  /* The passes share one loop, because three copies of the search would take long to compile. */
  enum { FORWARD, RETRY, BACKWARD, DONE } pass = FORWARD;
  do {
    bool textured = follow (&search, patches, &scratch);
    int2 correction = search.end - search.guess;
    bool confirmed = is_within (correction, NEAR);

    if (pass == BACKWARD) {
      float2 miss = convert_float2 (search.end - start) * (1.0f / PIXEL);
      if (!textured || miss.x * miss.x + miss.y * miss.y > max_error * max_error)
        similarity = OCL_TRACK_LOST;
      pass = DONE;
    } else {
      end = search.end;
      similarity = judge (&search, patches, &scratch);
      if (!textured || !is_inside (search.to[0].gray, end) ||
          (pass == RETRY && (!confirmed || similarity < RETRY_SIMILARITY)))
        similarity = OCL_TRACK_LOST;

      if (similarity == OCL_TRACK_LOST) {
        /* Something near the point may have misled the coarse levels, so try without them. */
        search.top = 1;
        search.guess = guess;
        search.may_rest = false;
        pass = pass == FORWARD && n_levels > 2 ? RETRY : DONE;
      } else {
        /* The way back is given half of the correction. With none, a search near the limit of its
         * reach would get a second chance to fail, and end many a true track. */
        search.from = levels + OCL_TRACK_MAX_LEVELS;
        search.to = levels;
        search.top = !confirmed                        ? n_levels - 1
                     : is_unchanged (&search.exposure) ? 0
                                                       : min (n_levels - 1, 1);
        search.start = end;
        search.guess = start + correction / 2;
        pass = max_error > 0 ? BACKWARD : DONE;
      }
    }
  } while (pass != DONE);

  if (get_local_id (0) == 0) {
    global OclTrackResult *result = &results[get_group_id (0)];
    result->x = end.x;
    result->y = end.y;
    result->similarity = similarity;
  }
}
