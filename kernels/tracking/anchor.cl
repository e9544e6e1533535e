/* Aligns each track with the patch at which it began, one group a track, by the inverse
 * compositional method. Options: WINDOW, which is OCL_ANCHOR_SIDE, and ITEMS. */

#include "kernels/common.h"
#include "kernels/tracking/anchor_types.h"
#include "kernels/tracking/track_types.h"

/* The patterns whose weighted sum is fitted to the picture, and then the picture's own squares. */
enum { SHIFT_X, SHIFT_Y, XX, XY, YX, YY, GAIN, OFFSET, SQUARES };
#define UNKNOWNS OCL_ANCHOR_UNKNOWNS
#define MAX_SUMS (UNKNOWNS + 1)

#include "kernels/window.h"

#define AREA (WINDOW * WINDOW)
#define WARP_BITS 12
#define UNIT_WARP (1 << WARP_BITS)
#define MAX_STEPS 6
/* A step that moves the centre by no more than this, and the rest by 8 times as much, is the last.
 */
#define FINE_STEP 8
/* The patch fits if the square of its correlation is this high, within REACH of the usual step. */
#define LEAST_FIT 0.7f
#define REACH (3 * PIXEL / 2)
#define LIVES 3
/* A plain corner looks the same at any zoom, so the linear map needs this much damping, as a
 * multiple of the sum of the squared gradients. */
#define DAMPING 4

#define AT(row, column) ((row) * ((row) + 1) / 2 + (column))

#if CPU_SHAPES
#define LOAD_ROW(samples, index) (*(global const short16 *) ((samples) + (index)))
#define STORE_ROW(samples, index, row) (*(global short16 *) ((samples) + (index)) = (row))
DEFINE_UNALIGNED (ushort);
#else
#define LOAD_ROW(samples, index) (samples)[index]
#define STORE_ROW(samples, index, row) (samples)[index] = (short) (row)
#endif

/* An item has one tile. Its samples lie so many half pixels from the patch's centre. */
#define FIRST_COLUMN (ITEMS > 1 ? (int) get_local_id (0) % WINDOW : 0)
#define TOP_ROW (ITEMS > 1 ? (int) get_local_id (0) / WINDOW * TILE_ROWS : 0)
#define ACROSS (SPLAT (2) * LANE_NUMBERS + SPLAT (2 * FIRST_COLUMN + 1 - WINDOW))
#define DOWN(row) (2 * (TOP_ROW + (row)) + 1 - WINDOW)

typedef struct {
  float factors[AT (UNKNOWNS, 0)], sum, spread;
} Equations;

INLINE Samples
get_pattern (const Patch *patch, int pattern, int row)
{
  Samples gradient =
      pattern == SHIFT_X || pattern == XX || pattern == XY ? patch->gx[row] : patch->gy[row];

  if (pattern >= GAIN)
    return pattern == GAIN ? patch->value[row] : SPLAT (1);
  if (pattern <= SHIFT_Y)
    return gradient;
  return gradient * (pattern == XX || pattern == YX ? ACROSS : SPLAT (DOWN (row)));
}

/* The sums of @samples times each pattern, and of their squares. */
INLINE void
project (const Patch *patch, const Samples *samples, long *sums, local Scratch *scratch)
{
  Products products[MAX_SUMS] = { 0, 0, 0, 0, 0, 0, 0, 0, 0 };

  EACH_ROW
  for (int row = 0; row < TILE_ROWS; row++) {
    UNROLL
    for (int k = 0; k < UNKNOWNS; k++)
      products[k] += multiply (get_pattern (patch, k, row), samples[row]);
    products[SQUARES] += multiply (samples[row], samples[row]);
  }
  UNROLL
  for (int k = 0; k < MAX_SUMS; k++)
    sums[k] = add_lanes (products[k]);
  add_items (sums, MAX_SUMS, scratch);
}

INLINE void
factorize (float *m)
{
  UNROLL
  for (int j = 0; j < UNKNOWNS; j++) {
    m[AT (j, j)] = 1 / m[AT (j, j)];
    UNROLL
    for (int i = UNKNOWNS - 1; i > j; i--) {
      float factor = m[AT (i, j)] * m[AT (j, j)];
      UNROLL
      for (int k = j + 1; k <= i; k++)
        m[AT (i, k)] -= factor * m[AT (k, j)];
      m[AT (i, j)] = factor;
    }
  }
}

INLINE void
substitute (const float *m, float *x)
{
  UNROLL
  for (int i = 0; i < UNKNOWNS; i++) {
    UNROLL
    for (int j = 0; j < i; j++)
      x[i] -= m[AT (i, j)] * x[j];
  }
  UNROLL
  for (int i = UNKNOWNS - 1; i >= 0; i--) {
    x[i] *= m[AT (i, i)];
    UNROLL
    for (int j = i + 1; j < UNKNOWNS; j++)
      x[i] -= m[AT (j, i)] * x[j];
  }
}

INLINE void
take_patch (Patch *patch, Equations *equations, Gray gray, int2 centre, local long *gram,
            local Scratch *scratch)
{
  Products products = 0;
  long sums[MAX_SUMS];
  Pixels pixels;

  load_window (&pixels, gray, centre);
  read_patch (patch, &pixels, place_tile (gray, centre, 0));
  EACH_ROW
  for (int row = 0; row < TILE_ROWS; row++)
    products += multiply (patch->value[row] >> 2, SPLAT (1));
  sums[0] = add_lanes (products);
  add_items (sums, 1, scratch);

  EACH_ROW
  for (int row = 0; row < TILE_ROWS; row++) {
    patch->value[row] = (patch->value[row] >> 2) - SPLAT (sums[0] / AREA);
    patch->gx[row] = (patch->gx[row] + SPLAT (4)) >> 3;
    patch->gy[row] = (patch->gy[row] + SPLAT (4)) >> 3;
  }

  for (int k = 0; k < UNKNOWNS; k++) {
    Samples pattern[TILE_ROWS];

    EACH_ROW
    for (int row = 0; row < TILE_ROWS; row++)
      pattern[row] = get_pattern (patch, k, row);
    project (patch, pattern, sums, scratch);
    if (get_local_id (0) == 0) {
      UNROLL
      for (int j = 0; j < UNKNOWNS; j++)
        gram[k * UNKNOWNS + j] = sums[j];
    }
  }
#if ITEMS > 1
  barrier (CLK_LOCAL_MEM_FENCE);
#endif

  long strength = gram[SHIFT_X * UNKNOWNS + SHIFT_X] + gram[SHIFT_Y * UNKNOWNS + SHIFT_Y] + AREA;
  long sum = gram[GAIN * UNKNOWNS + OFFSET];
  UNROLL
  for (int i = 0; i < UNKNOWNS; i++) {
    long damping = i <= SHIFT_Y ? AREA + strength / 256 : i < GAIN ? DAMPING * strength : i == GAIN;
    UNROLL
    for (int j = 0; j <= i; j++)
      equations->factors[AT (i, j)] = (float) (gram[i * UNKNOWNS + j] + (i == j ? damping : 0));
  }
  factorize (equations->factors);
  equations->sum = (float) sum;
  equations->spread = (float) (AREA * gram[GAIN * UNKNOWNS + GAIN] - sum * sum);
}

/* Whether the patch, with a pixel to spare, lies inside the picture. */
INLINE bool
holds_patch (Gray gray, int2 centre, int4 warp)
{
  int2 reach = (convert_int2 (abs (warp.xz) + abs (warp.yw)) * (WINDOW - 1) >> 5) + PIXEL;

  return is_inside (gray, centre - reach) && is_inside (gray, centre + reach);
}

/* One row of the warped patch, in 1/8 of a gray level. */
INLINE Samples
sample_row (Gray gray, int2 centre, int4 warp, int row)
{
  Wide across = TO_WIDE (ACROSS);
  Wide x = centre.x + ((across * warp.x + (DOWN (row) * warp.y + 16)) >> 5);
  Wide y = centre.y + ((across * warp.z + (DOWN (row) * warp.w + 16)) >> 5);
  Blend right = TO_BLEND (x & (PIXEL - 1)), down = TO_BLEND (y & (PIXEL - 1));
  Blend left = (Blend) PIXEL - right;

#if CPU_SHAPES
  global const uchar *origin = get_row (gray, centre.y >> FRACTION_BITS);
  Wide offsets =
      ((y >> FRACTION_BITS) - (centre.y >> FRACTION_BITS)) * gray.stride + (x >> FRACTION_BITS);
  Blend above, below;

  UNROLL
  for (int i = 0; i < LANES; i++) {
    global const uchar *pair = origin + ((int *) &offsets)[i];
    ((ushort *) &above)[i] = UNALIGNED (global const, ushort, pair);
    ((ushort *) &below)[i] = UNALIGNED (global const, ushort, pair + gray.stride);
  }
  Blend upper = (above & (Blend) 255) * left + (above >> 8) * right;
  Blend lower = (below & (Blend) 255) * left + (below >> 8) * right;
#else
  global const uchar *pair =
      gray.bytes + (long) (y >> FRACTION_BITS) * gray.stride + (x >> FRACTION_BITS);
  Blend upper = pair[0] * left + pair[1] * right;
  Blend lower = pair[gray.stride] * left + pair[gray.stride + 1] * right;
#endif
  return TO_SAMPLES (multiply_high (upper, ((Blend) PIXEL - down) << 5) +
                     multiply_high (lower, down << 5)) >>
         2;
}

INLINE int
round_within (float value, float limit)
{
  return round_to_int (fmin (fmax (value, -limit), limit));
}

/* Moves @centre and @warp to where the picture looks like the patch. Returns whether it fits. */
INLINE bool
align (const Patch *patch, const Equations *equations, Gray gray, int2 *centre, int4 *warp,
       local Scratch *scratch)
{
  int2 start = *centre, before = 0;
  int steps_left = MAX_STEPS;
  bool fits, again;

  do {
    Samples samples[TILE_ROWS];
    long sums[MAX_SUMS];
    float x[UNKNOWNS];

    EACH_ROW
    for (int row = 0; row < TILE_ROWS; row++)
      samples[row] = sample_row (gray, *centre, *warp, row);
    project (patch, samples, sums, scratch);

    UNROLL
    for (int k = 0; k < UNKNOWNS; k++)
      x[k] = (float) sums[k];
    float crossed = AREA * x[GAIN] - equations->sum * x[OFFSET];
    float spread = (float) (AREA * sums[SQUARES] - sums[OFFSET] * sums[OFFSET]);
    fits = crossed > 0 && crossed * crossed >= LEAST_FIT * spread * equations->spread;
    substitute (equations->factors, x);

    float scale = -1 / fmax (x[GAIN], 0.125f);
    float4 a = convert_float4 (*warp) * scale;
    const float to_position = 0.5f * PIXEL / UNIT_WARP, most = UNIT_WARP / 8;
    int2 step = (int2) (round_within ((a.x * x[SHIFT_X] + a.y * x[SHIFT_Y]) * to_position, PIXEL),
                        round_within ((a.z * x[SHIFT_X] + a.w * x[SHIFT_Y]) * to_position, PIXEL));
    int4 change = (int4) (round_within (a.x * x[XX] + a.y * x[YX], most),
                          round_within (a.x * x[XY] + a.y * x[YY], most),
                          round_within (a.z * x[XX] + a.w * x[YX], most),
                          round_within (a.z * x[XY] + a.w * x[YY], most));

    /* Fine texture makes the steps overshoot, and they would swing to and fro. */
    if (2 * (step.x * before.x + step.y * before.y) < -(before.x * before.x + before.y * before.y))
      step /= 2, change /= 2;
    *centre += step;
    *warp += change;
    before = step;

    bool is_near = is_within (*centre - start, REACH) && holds_patch (gray, *centre, *warp);
    bool has_settled = is_within (step, FINE_STEP) && is_within (change.xy, 16 * FINE_STEP) &&
                       is_within (change.zw, 16 * FINE_STEP);
    fits &= is_near;
    again = is_near && !has_settled && --steps_left > 0;
  } while (again);
  return fits;
}

/* Whether the warp stretches no direction by more than 2, and shrinks none to under a half. The
 * squares of those factors are the roots of s^2 - squares * s + area^2. */
INLINE bool
is_mild (int4 warp)
{
  float4 a = convert_float4 (warp) * (1.0f / UNIT_WARP);
  float squares = (a.x * a.x + a.y * a.y) + (a.z * a.z + a.w * a.w), area = a.x * a.w - a.y * a.z;

  return area > 0.25f && area < 4 && 4 * squares < 16 + area * area &&
         squares < 0.25f + 4 * (area * area);
}

INLINE void
load_anchor (Patch *patch, Equations *equations, global const OclAnchor *anchor)
{
  EACH_ROW
  for (int row = 0; row < TILE_ROWS; row++) {
    int index = (TOP_ROW + row) * WINDOW + FIRST_COLUMN;
    patch->value[row] = LOAD_ROW (anchor->value, index);
    patch->gx[row] = LOAD_ROW (anchor->gx, index);
    patch->gy[row] = LOAD_ROW (anchor->gy, index);
  }
  UNROLL
  for (int i = 0; i < AT (UNKNOWNS, 0); i++)
    equations->factors[i] = anchor->factors[i];
  equations->sum = anchor->sum;
  equations->spread = anchor->spread;
}

INLINE void
store_anchor (global OclAnchor *anchor, const Patch *patch, const Equations *equations, int4 warp)
{
  EACH_ROW
  for (int row = 0; row < TILE_ROWS; row++) {
    int index = (TOP_ROW + row) * WINDOW + FIRST_COLUMN;
    STORE_ROW (anchor->value, index, patch->value[row]);
    STORE_ROW (anchor->gx, index, patch->gx[row]);
    STORE_ROW (anchor->gy, index, patch->gy[row]);
  }
  if (get_local_id (0) > 0)
    return;
  UNROLL
  for (int i = 0; i < AT (UNKNOWNS, 0); i++)
    anchor->factors[i] = equations->factors[i];
  anchor->sum = equations->sum;
  anchor->spread = equations->spread;
  vstore4 (warp, 0, anchor->warp);
}

/* @steps are the results of track.cl. Each track's anchor goes from @earlier to its own place in
 * @later. */
kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1), vec_type_hint (short16))) void
anchor (PLANE_ARGS (queries), global OclTrackResult *restrict results,
        global const OclTrackResult *restrict steps, PLANE_ARGS (from), PLANE_ARGS (to),
        global const OclAnchor *earlier, global OclAnchor *later)
{
  local long gram[UNKNOWNS * UNKNOWNS];
  local Scratch scratch;
  const int track = get_group_id (0);
  global const OclAnchorQuery *query =
      (global const OclAnchorQuery *) PLANE_ROW (queries, 0) + track;
  int2 start = (int2) (query->x, query->y), end = (int2) (steps[track].x, steps[track].y);
  int similarity = steps[track].similarity;
  int lives = query->anchor == OCL_NO_ANCHOR ? 0 : earlier[query->anchor].lives;
  bool is_new = lives == 0;
  int4 warp =
      is_new ? (int4) (UNIT_WARP, 0, 0, UNIT_WARP) : vload4 (0, earlier[query->anchor].warp);

  if (similarity == OCL_TRACK_LOST || !holds_patch (GRAY (to), end, warp) ||
      (is_new && !holds_patch (GRAY (from), start, warp))) {
    lives = 0;
  } else {
    Equations equations;
    Patch patch;
    int2 centre = end;
    int4 aligned = warp;

    if (is_new)
      take_patch (&patch, &equations, GRAY (from), start, gram, &scratch);
    else
      load_anchor (&patch, &equations, &earlier[query->anchor]);

    bool fits = align (&patch, &equations, GRAY (to), &centre, &aligned, &scratch);
    end = fits ? centre : end;
    lives = fits ? (is_mild (aligned) ? LIVES : 0) : (is_new ? LIVES : lives) - 1;
    store_anchor (&later[track], &patch, &equations, fits ? aligned : warp);
  }

  if (get_local_id (0) == 0) {
    later[track].lives = lives;
    results[track].x = end.x;
    results[track].y = end.y;
    results[track].similarity = similarity;
  }
}
