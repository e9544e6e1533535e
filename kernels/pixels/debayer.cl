/* Demosaics a tile and corrects its colour, as docs/arithmetic/debayer.md defines. Options: those
 * of pixels.h and values.h, DIRECTIONAL, and HAS_GAMMA. Without a WORK_SIZE the colour stays. */

#include "kernels/pixels.h"
#include "kernels/pixels/debayer_types.h"
#include "kernels/power.h"
#include "kernels/values.h"

#define ITEMS OCL_DEBAYER_ITEMS (CPU_SHAPES)
#define TILE_WIDTH OCL_DEBAYER_TILE_WIDTH (CPU_SHAPES)
#define TILE_HEIGHT OCL_DEBAYER_TILE_HEIGHT (CPU_SHAPES)
/* Differences and their variation are found in a margin round the tile, from samples in a wider
 * one. */
#define MARGIN (RUN == 16 ? 8 : 4)
#define PITCH (TILE_WIDTH + 4 * MARGIN)
#define HALO (DIRECTIONAL ? 6 : 1)
#define INNER_ROWS (TILE_HEIGHT + 2)
/* An item sums the variation down so many rows, which it keeps in its registers. */
#define STRIP (CPU_SHAPES ? 10 : 5)

/* All sums are whole numbers that either type holds exactly. A CPU is quicker with the short ones.
 */
#if CPU_SHAPES && IN_BITS == 8
#define Work short
#define WorkBits short
#define MAGNITUDE(run) ((run) < (short) 0 ? -(run) : (run)) /* PoCL's abs() goes lane by lane. */
#define SUM_TO_FLOAT(run) CONVERT (float, CONVERT (int, REINTERPRET (ushort, run)))
#define FLOOR_OF_16TH(run) ((run) >> (short) 4)
#else
#define Work float
#define WorkBits int
#define MAGNITUDE(run) fabs (run)
#define SUM_TO_FLOAT(run) (run)
#define FLOOR_OF_16TH(run) floor ((run) *0.0625f)
#endif
#define WorkRun RUN_OF (Work)
#define TIMES(factor, run) ((Work) (factor) * (run))

/* Deals the runs of so many rows out to the items. The rows reach @margin beyond the tile. */
#if CPU_SHAPES
#define SHARED private
#define FOR_TILE(x, y, margin, top, rows)                                                          \
  for (int y = (top); y < (top) + (rows); y++)                                                     \
    for (int x = -(margin); x < TILE_WIDTH + (margin); x += RUN)
#else
#define SHARED local
#define FOR_TILE(x, y, margin, top, rows)                                                          \
  for (int n = get_local_id (0), runs = (TILE_WIDTH + 2 * (margin)) / RUN, x, y;                   \
       x = n % runs * RUN - (margin), y = (top) + n / runs, n < (rows) *runs; n += ITEMS)
#endif

/* The run at @dx to the right of the one at @x and @y. @array points to the tile's first pixel. */
#if CPU_SHAPES
typedef WorkRun AnyWorkRun;
DEFINE_UNALIGNED (AnyWorkRun);
#define RUN_AT(array, x, y) UNALIGNED (private, AnyWorkRun, (array) + (y) *PITCH + (x))

INLINE WorkRun
fetch (const Work *array, int x, int dx, int y)
{
  return RUN_AT (array, x + dx, y);
}
#else
#define RUN_AT(array, x, y) (*(local WorkRun *) ((array) + (y) *PITCH + (x)))

/* Whole runs load quickest, and calls for the same row share them. */
INLINE WorkRun
fetch (local const Work *array, int x, int dx, int y)
{
  LANES (Work)
  first = { RUN_AT (array, x + (dx < 0 ? -RUN : 0), y) },
  second = { RUN_AT (array, x + (dx > 0 ? RUN : 0), y) }, lanes;

  FOR_LANES (i) {
    const int from = i + (dx < 0 ? RUN + dx : dx);
    lanes.lane[i] = from < RUN ? first.lane[from % RUN] : second.lane[from % RUN];
  }
  return lanes.run;
}
#endif

/* Mirroring about the edge pixels keeps the pattern. */
INLINE WorkRun
load_samples (const Image *in, int x, int y)
{
  InRun pixels[4];

  y = border_index (min (y, in->height + HALO), in->height, REFLECT_101);
  if (x >= 0 && x + RUN <= in->width) {
    load_pixels (in, x, y, pixels);
  } else {
    global const InSample *row = (global const InSample *) plane_row (in, IN_0, y);
    LANES (InSample) lanes;
    for (int i = 0; i < RUN; i++)
      lanes.lane[i] = row[border_index (min (x + i, in->width + HALO), in->width, REFLECT_101)];
    pixels[0] = lanes.run;
  }
  return CONVERT (Work, CONVERT (int, decode (pixels[0])));
}

/* True in the lanes that hold red or blue. @red is the place of a red pixel. */
INLINE
RUN_OF (WorkBits) find_red_and_blue (int y, int2 red)
{
  return CONVERT (WorkBits, ((LANE_NUMBERS + (y + red.x + red.y)) & 1) == 0);
}

/* Four times green minus the pixel's own colour, as five samples along a line suggest. */
INLINE WorkRun
estimate (WorkRun a, WorkRun b, WorkRun own, WorkRun d, WorkRun e)
{
  return TIMES (2, b + d - own) - a - e;
}

/* How much that differs between the pixel's two neighbours, from three samples on each side. */
INLINE WorkRun
vary (WorkRun a, WorkRun b, WorkRun c, WorkRun e, WorkRun f, WorkRun g)
{
  return MAGNITUDE ((a + c - TIMES (2, b)) - (e + g - TIMES (2, f)));
}

INLINE void
sum_variation (SHARED const Work *m, SHARED Work *across, SHARED Work *down, int x, int top)
{
  WorkRun column[STRIP + 10], along_row[STRIP + 4], along_column[STRIP + 4];

  UNROLL
  for (int i = 0; i < STRIP + 10; i++)
    column[i] = RUN_AT (m, x, top - 5 + i);
  UNROLL
  for (int i = 0; i < STRIP + 4; i++) {
    const int y = top - 2 + i;
    along_row[i] = vary (fetch (m, x, -3, y), fetch (m, x, -2, y), fetch (m, x, -1, y),
                         fetch (m, x, 1, y), fetch (m, x, 2, y), fetch (m, x, 3, y));
    along_column[i] =
        vary (column[i], column[i + 1], column[i + 2], column[i + 4], column[i + 5], column[i + 6]);
  }
  UNROLL
  for (int i = 0; i < STRIP; i++) {
    const WorkRun *h = along_row + i, *v = along_column + i;
    RUN_AT (across, x, top + i) = h[0] + h[1] + h[2] + h[3] + h[4];
    RUN_AT (down, x, top + i) = v[0] + v[1] + v[2] + v[3] + v[4];
  }
}

INLINE WorkRun
sum_window (SHARED const Work *sums, int x, int y)
{
  return fetch (sums, x, -2, y) + fetch (sums, x, -1, y) + fetch (sums, x, 0, y) +
         fetch (sums, x, 1, y) + fetch (sums, x, 2, y);
}

/* The less the estimates vary along a direction, the more that one counts. */
INLINE WorkRun
blend (WorkRun h, WorkRun v, WorkRun variation_h, WorkRun variation_v)
{
  const FloatRun sum_h = SUM_TO_FLOAT (variation_h), sum_v = SUM_TO_FLOAT (variation_v);
  const FloatRun cost_h = sum_h * sum_h + 1, cost_v = sum_v * sum_v + 1;
  const FloatRun step = CONVERT (float, h - v) * (cost_v / (cost_h + cost_v));

  return v + CONVERT (Work, (step + 0x1.8p23f) - 0x1.8p23f);
}

/* Does rows @y and @y + 1. Each column has one red or blue pixel in them, so no lane is wasted. */
INLINE void
find_differences (SHARED const Work *m, SHARED const Work *across, SHARED const Work *down,
                  SHARED Work *differences, int x, int y, int2 red)
{
  const RUN_OF (WorkBits) is_above = find_red_and_blue (y, red);
  WorkRun h[2], v[2], variation_h[2], variation_v[2];

  UNROLL
  for (int i = 0; i < 2; i++) {
    const int row = y + i;
    const WorkRun own = fetch (m, x, 0, row);
    h[i] = estimate (fetch (m, x, -2, row), fetch (m, x, -1, row), own, fetch (m, x, 1, row),
                     fetch (m, x, 2, row));
    v[i] = estimate (fetch (m, x, 0, row - 2), fetch (m, x, 0, row - 1), own,
                     fetch (m, x, 0, row + 1), fetch (m, x, 0, row + 2));
    variation_h[i] = sum_window (across, x, row);
    variation_v[i] = sum_window (down, x, row);
  }

  const WorkRun blended = blend (is_above ? h[0] : h[1], is_above ? v[0] : v[1],
                                 is_above ? variation_h[0] : variation_h[1],
                                 is_above ? variation_v[0] : variation_v[1]);
  RUN_AT (differences, x, y) = is_above ? blended : (Work) 0;
  RUN_AT (differences, x, y + 1) = is_above ? (Work) 0 : blended;
}

/* Differences are 0 at green pixels, so this interpolates them along a row, and doubles them. */
INLINE WorkRun
spread (SHARED const Work *differences, int x, int y)
{
  return fetch (differences, x, -1, y) + TIMES (2, fetch (differences, x, 0, y)) +
         fetch (differences, x, 1, y);
}

/* Gives 16 times the row's own colour, green, and the colour of the rows beside it. */
INLINE void
interpolate (SHARED const Work *m, SHARED const Work *differences, int x, int y, int2 red,
             WorkRun colors[3])
{
  const WorkRun sample = TIMES (16, fetch (m, x, 0, y));

#if DIRECTIONAL
  colors[1] = sample + TIMES (4, fetch (differences, x, 0, y));
  colors[0] = colors[1] - TIMES (2, spread (differences, x, y));
  colors[2] = colors[1] - spread (differences, x, y - 1) - spread (differences, x, y + 1);
#else
  const RUN_OF (WorkBits) is_not_green = find_red_and_blue (y, red);
  const WorkRun beside = fetch (m, x, -1, y) + fetch (m, x, 1, y);
  const WorkRun above_and_below = fetch (m, x, 0, y - 1) + fetch (m, x, 0, y + 1);
  const WorkRun corners = fetch (m, x, -1, y - 1) + fetch (m, x, 1, y - 1) +
                          fetch (m, x, -1, y + 1) + fetch (m, x, 1, y + 1);

  colors[0] = is_not_green ? sample : TIMES (8, beside);
  colors[1] = is_not_green ? TIMES (4, beside + above_and_below) : sample;
  colors[2] = is_not_green ? TIMES (4, corners) : TIMES (8, above_and_below);
#endif
}

INLINE WorkRun
round_sixteenths (WorkRun run)
{
  const WorkRun white = (1 << IN_BITS) - 1;

  run = FLOOR_OF_16TH (run + (Work) 8);
  run = run > (Work) 0 ? run : (Work) 0;
  return run < white ? run : white;
}

INLINE void
finish (const Image *out, int x, int y, const WorkRun rgb[3], const OclDebayerColor *k)
{
  const int white = (1 << OUT_BITS) - 1;
  OutRun samples[4] = { 0, 0, 0, encode ((ValueRun) (Value) white) };

#if WORK_SIZE
  FloatRun balanced[3], shown[3];

  UNROLL
  for (int c = 0; c < 3; c++)
    balanced[c] = clip ((CONVERT (float, rgb[c]) - k->black) * k->gains[c], 0, 1);
  UNROLL
  for (int c = 0; c < 3; c++) {
    shown[c] = clip (k->matrix[3 * c] * balanced[0] + k->matrix[3 * c + 1] * balanced[1] +
                         k->matrix[3 * c + 2] * balanced[2],
                     0, 1);
    if (HAS_GAMMA)
      shown[c] = power (shown[c], k->exponent);
  }
  if (!OUT_1)
    shown[0] = 0.299f * shown[0] + 0.587f * shown[1] + 0.114f * shown[2];
  UNROLL
  for (int c = 0; c < 3; c++)
    samples[c] = encode (shown[c] * (float) white);
#else
  UNROLL
  for (int c = 0; c < 3; c++)
    samples[c] = encode (CONVERT (InSample, rgb[c]));
#endif
  store_pixels (out, x, y, samples);
}

kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1), vec_type_hint (float16))) void
debayer (IMAGE_ARGS (in), IMAGE_ARGS (out), int2 red, OclDebayerColor color)
{
  SHARED WorkRun room[(TILE_HEIGHT + 2 * HALO + (DIRECTIONAL ? 3 * INNER_ROWS : 0)) * PITCH / RUN];
  SHARED Work *m = (SHARED Work *) room + HALO * PITCH + 2 * MARGIN;
  SHARED Work *across = m + (TILE_HEIGHT + HALO + 1) * PITCH, *down = across + INNER_ROWS * PITCH,
              *differences = down + INNER_ROWS * PITCH;
  const Image in = IMAGE (in), out = IMAGE (out);
  const int left = get_group_id (0) * TILE_WIDTH, top = get_group_id (1) * TILE_HEIGHT;

  FOR_TILE (x, y, DIRECTIONAL ? 2 * MARGIN : RUN, -HALO, TILE_HEIGHT + 2 * HALO) {
    RUN_AT (m, x, y) = load_samples (&in, left + x, top + y);
  }
  barrier (CLK_LOCAL_MEM_FENCE);

#if DIRECTIONAL
  FOR_TILE (x, strip, MARGIN, 0, INNER_ROWS / STRIP) {
    sum_variation (m, across, down, x, strip * STRIP - 1);
  }
  barrier (CLK_LOCAL_MEM_FENCE);
  FOR_TILE (x, pair, MARGIN, 0, INNER_ROWS / 2) {
    find_differences (m, across, down, differences, x, 2 * pair - 1, red);
  }
  barrier (CLK_LOCAL_MEM_FENCE);
#endif

  FOR_TILE (x, y, 0, 0, TILE_HEIGHT) {
    WorkRun colors[3];
    if (left + x >= out.width || top + y >= out.height)
      continue;

    interpolate (m, differences, x, y, red, colors);
    UNROLL
    for (int c = 0; c < 3; c++)
      colors[c] = round_sixteenths (colors[c]);
    const bool is_red_row = (y + red.y) % 2 == 0;
    const WorkRun rgb[3] = { is_red_row ? colors[0] : colors[2], colors[1],
                             is_red_row ? colors[2] : colors[0] };
    finish (&out, left + x, top + y, rgb, &color);
  }
}
