/* Demosaics a tile in one item, as docs/arithmetic/debayer.md defines. Each step goes over the
 * whole tile, which stays in the cache. */

#include "kernels/pixels/debayer.h"

/* Differences and their variation are found in a margin round the tile, from samples in a wider
 * one. */
#define MARGIN (RUN / 2)
#define PITCH (TILE_WIDTH + 4 * MARGIN)
#define INNER_ROWS (TILE_HEIGHT + 2)
/* The variation is summed down so many rows at a time, in registers. */
#define STRIP 10

/* All sums are whole numbers that either type holds exactly. The short ones are quicker. */
#if IN_BITS == 8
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

/* The runs of so many rows, which reach @margin beyond the tile. */
#define FOR_TILE(x, y, margin, top, rows)                                                          \
  for (int y = (top); y < (top) + (rows); y++)                                                     \
    for (int x = -(margin); x < TILE_WIDTH + (margin); x += RUN)

/* @array points to the tile's first pixel. */
typedef WorkRun AnyWorkRun;
DEFINE_UNALIGNED (AnyWorkRun);
#define RUN_AT(array, x, y) UNALIGNED (private, AnyWorkRun, (array) + (y) *PITCH + (x))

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
sum_variation (const Work *m, Work *across, Work *down, int x, int top)
{
  WorkRun column[STRIP + 10], along_row[STRIP + 4], along_column[STRIP + 4];

  UNROLL
  for (int i = 0; i < STRIP + 10; i++)
    column[i] = RUN_AT (m, x, top - 5 + i);
  UNROLL
  for (int i = 0; i < STRIP + 4; i++) {
    const int y = top - 2 + i;
    along_row[i] = vary (RUN_AT (m, x - 3, y), RUN_AT (m, x - 2, y), RUN_AT (m, x - 1, y),
                         RUN_AT (m, x + 1, y), RUN_AT (m, x + 2, y), RUN_AT (m, x + 3, y));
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
sum_window (const Work *sums, int x, int y)
{
  return RUN_AT (sums, x - 2, y) + RUN_AT (sums, x - 1, y) + RUN_AT (sums, x, y) +
         RUN_AT (sums, x + 1, y) + RUN_AT (sums, x + 2, y);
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
find_differences (const Work *m, const Work *across, const Work *down, Work *differences, int x,
                  int y, int2 red)
{
  const RUN_OF (WorkBits) is_above = find_red_and_blue (y, red);
  WorkRun h[2], v[2], variation_h[2], variation_v[2];

  UNROLL
  for (int i = 0; i < 2; i++) {
    const int row = y + i;
    const WorkRun own = RUN_AT (m, x, row);
    h[i] = estimate (RUN_AT (m, x - 2, row), RUN_AT (m, x - 1, row), own, RUN_AT (m, x + 1, row),
                     RUN_AT (m, x + 2, row));
    v[i] = estimate (RUN_AT (m, x, row - 2), RUN_AT (m, x, row - 1), own, RUN_AT (m, x, row + 1),
                     RUN_AT (m, x, row + 2));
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
spread (const Work *differences, int x, int y)
{
  return RUN_AT (differences, x - 1, y) + TIMES (2, RUN_AT (differences, x, y)) +
         RUN_AT (differences, x + 1, y);
}

/* Gives 16 times the row's own colour, green, and the colour of the rows beside it. */
INLINE void
interpolate (const Work *m, const Work *differences, int x, int y, int2 red, WorkRun colors[3])
{
  const WorkRun sample = TIMES (16, RUN_AT (m, x, y));

#if DIRECTIONAL
  colors[1] = sample + TIMES (4, RUN_AT (differences, x, y));
  colors[0] = colors[1] - TIMES (2, spread (differences, x, y));
  colors[2] = colors[1] - spread (differences, x, y - 1) - spread (differences, x, y + 1);
#else
  const RUN_OF (WorkBits) is_not_green = find_red_and_blue (y, red);
  const WorkRun beside = RUN_AT (m, x - 1, y) + RUN_AT (m, x + 1, y);
  const WorkRun above_and_below = RUN_AT (m, x, y - 1) + RUN_AT (m, x, y + 1);
  const WorkRun corners = RUN_AT (m, x - 1, y - 1) + RUN_AT (m, x + 1, y - 1) +
                          RUN_AT (m, x - 1, y + 1) + RUN_AT (m, x + 1, y + 1);

  colors[0] = is_not_green ? sample : TIMES (8, beside);
  colors[1] = is_not_green ? TIMES (4, beside + above_and_below) : sample;
  colors[2] = is_not_green ? TIMES (4, corners) : TIMES (8, above_and_below);
#endif
}

INLINE InRun
round_sixteenths (WorkRun run)
{
  const WorkRun white = WHITE;

  run = FLOOR_OF_16TH (run + (Work) 8);
  run = run > (Work) 0 ? run : (Work) 0;
  return CONVERT (InSample, run < white ? run : white);
}

kernel __attribute__ ((reqd_work_group_size (1, 1, 1), vec_type_hint (float16))) void
debayer (IMAGE_ARGS (in), IMAGE_ARGS (out), int2 red, OclDebayerColor color)
{
  WorkRun room[(TILE_HEIGHT + 2 * HALO + (DIRECTIONAL ? 3 * INNER_ROWS : 0)) * PITCH / RUN];
  Work *m = (Work *) room + HALO * PITCH + 2 * MARGIN;
  Work *across = m + (TILE_HEIGHT + HALO + 1) * PITCH, *down = across + INNER_ROWS * PITCH,
       *differences = down + INNER_ROWS * PITCH;
  const Image in = IMAGE (in), out = IMAGE (out);
  const int left = get_group_id (0) * TILE_WIDTH, top = get_group_id (1) * TILE_HEIGHT;

  FOR_TILE (x, y, DIRECTIONAL ? 2 * MARGIN : RUN, -HALO, TILE_HEIGHT + 2 * HALO) {
    RUN_AT (m, x, y) = CONVERT (Work, load_samples (&in, left + x, top + y));
  }

#if DIRECTIONAL
  FOR_TILE (x, strip, MARGIN, 0, INNER_ROWS / STRIP) {
    sum_variation (m, across, down, x, strip * STRIP - 1);
  }
  FOR_TILE (x, pair, MARGIN, 0, INNER_ROWS / 2) {
    find_differences (m, across, down, differences, x, 2 * pair - 1, red);
  }
#endif

  FOR_TILE (x, y, 0, 0, TILE_HEIGHT) {
    WorkRun colors[3];
    if (left + x >= out.width || top + y >= out.height)
      continue;

    interpolate (m, differences, x, y, red, colors);
    const InRun own = round_sixteenths (colors[0]), other = round_sixteenths (colors[2]);
    const bool is_red_row = (y + red.y) % 2 == 0;
    const InRun rgb[3] = { is_red_row ? own : other, round_sixteenths (colors[1]),
                           is_red_row ? other : own };
    finish (&out, left + x, top + y, rgb, &color);
  }
}
