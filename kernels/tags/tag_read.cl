/* Reads a tag in each quadrilateral: fits its four edges to the gray picture, samples its cells,
 * and looks their bits up. One group takes a quadrilateral at a time.
 *
 * Each sum of floats is made by one item, in the reference's order. */

#include "kernels/tags/tag_types.h"

#if !CPU_SHAPES
#undef GROUP_SIZE
#define GROUP_SIZE OCL_TAG_ITEMS
#endif

#include "kernels/groups.h"

#define ROUNDS 3
/* An edge is sought at so many places along it. */
#define STATIONS 16
/* A CPU gives up at the first edge that is not there. */
#define EDGES_AT_ONCE (CPU_SHAPES ? 1 : 4)
/* Pixels to either side of an edge. */
#define MIN_REACH 1.25F
/* The cells along a side, with the border and the margin. */
#define MAX_GRID 11
#define NO_MATCH 0xffffffffU

typedef struct {
  global const uchar *bytes;
  int stride, width, height;
} Gray;

/* It runs clockwise, and its middle lies @bow outside the line between its ends. */
typedef struct {
  float2 start, along, normal;
  float bow;
  float cell; /* How thick the border is here. */
} Edge;

/* An edge lies a + b t + c t^2 outside the line between its ends, for t from -1 to 1. */
typedef struct {
  float a, b, c;
} Curve;

typedef struct {
  float offset, weight;
} Crossing;

/* What a group knows of its quadrilateral. */
typedef struct {
  Edge edges[4];
  float2 corners[4];
  Curve curves[4];
  Crossing crossings[4 * STATIONS];
  float4 parts[MAX_GRID * MAX_GRID];
  float values[MAX_GRID * MAX_GRID], shades[MAX_GRID * MAX_GRID], errors[MAX_GRID * MAX_GRID];
  uint halves[8]; /* Of the bits, with each corner in turn at the top left. */
  uint match;
  uint is_refused;
} Work;

INLINE float
cross_2d (float2 a, float2 b)
{
  return a.x * b.y - a.y * b.x;
}

/* These are quicker than fmin() and fmax() on a CPU. Both give @b if @a is NaN. */
INLINE float
at_most (float a, float b)
{
  return a < b ? a : b;
}

INLINE float
at_least (float a, float b)
{
  return a > b ? a : b;
}

INLINE float
sample (Gray gray, float2 at)
{
  float x = at_most (at_least (at.x, 0), gray.width - 1),
        y = at_most (at_least (at.y, 0), gray.height - 1);
  int column = (int) x, row = (int) y, next = min (column + 1, gray.width - 1);
  global const uchar *upper = gray.bytes + (long) row * gray.stride;
  global const uchar *lower = upper + (row + 1 < gray.height ? gray.stride : 0);
  float above = upper[column] + (x - column) * (upper[next] - upper[column]);
  float below = lower[column] + (x - column) * (lower[next] - lower[column]);

  return above + (y - row) * (below - above);
}

INLINE bool
is_inside (Gray gray, float2 at, float margin)
{
  return at.x >= margin && at.y >= margin && at.x <= gray.width - 1 - margin &&
         at.y <= gray.height - 1 - margin;
}

INLINE void
refuse (local Work *work)
{
  atomic_or (&work->is_refused, 1);
}

/* Waits for the step before, and returns how many of its @count parts the next one is to do: none
 * for a refused shape. Returning early would put barriers in branches, which PoCL gets wrong. */
INLINE int
begin_step (local Work *work, int count)
{
  barrier (CLK_LOCAL_MEM_FENCE);
  bool is_refused = work->is_refused;
  barrier (CLK_LOCAL_MEM_FENCE);
  return is_refused ? 0 : count;
}

#define FOR_STEP(i, count)                                                                         \
  for (int end = begin_step (work, count), i = get_local_id (0); i < end; i += GROUP_SIZE)

/* Makes the edges from the corners, and refuses a shape that is hollow or too thin. */
INLINE void
join_corners (local Work *work, int cells, float least_cell)
{
  FOR_STEP (e, 4) {
    float2 start = work->corners[e], along = work->corners[(e + 1) % 4] - start;
    float length = sqrt (along.x * along.x + along.y * along.y);
    float depth = at_most (cross_2d (along, work->corners[(e + 2) % 4] - start),
                           cross_2d (along, work->corners[(e + 3) % 4] - start));
    float cell = depth / (length * cells);

    work->edges[e] =
        (Edge){ start, along, (float2) (along.y, -along.x) / length, -work->curves[e].c, cell };
    if (!(cell >= least_cell && cell <= 8192))
      refuse (work);
  }
}

/* The line through the ends of a curve, as a point and a direction. */
INLINE float4
get_chord (local const Work *work, int e)
{
  local const Edge *edge = &work->edges[e];
  Curve curve = work->curves[e];

  return (float4) (edge->start + (curve.a - curve.b + curve.c) * edge->normal,
                   edge->along + 2 * curve.b * edge->normal);
}

INLINE void
follow_curves (local Work *work, int cells)
{
  FOR_STEP (e, 4) {
    float4 own = get_chord (work, e), before = get_chord (work, (e + 3) % 4);
    work->corners[e] =
        own.xy + cross_2d (before.xy - own.xy, before.zw) / cross_2d (own.zw, before.zw) * own.zw;
  }
  join_corners (work, cells, 0.7F);
}

/* The stations keep half a cell away from the corners, which blur has rounded. */
INLINE float
get_spacing (int cells)
{
  return (1 - 1.0F / cells) / (STATIONS - 1);
}

INLINE float
get_station (int k, float spacing)
{
  return (2 * k + 1 - STATIONS) * spacing;
}

/* With two samples a pixel apart, a sharp edge is found in its true place within a pixel. */
INLINE float
sample_across (Gray gray, float2 base, float2 normal, float offset)
{
  return sample (gray, base + (offset - 0.5F) * normal) +
         sample (gray, base + (offset + 0.5F) * normal);
}

/* The offset and the value of the darker (@sign -1) or lighter (1) of two places on that side. The
 * nearer one serves where the white margin is narrow. */
INLINE float2
find_side (Gray gray, float2 base, float2 normal, float reach, float sign)
{
  float near = at_least (reach / 4, MIN_REACH);
  float far_value = sample_across (gray, base, normal, sign * reach);
  float near_value = near == reach ? far_value : sample_across (gray, base, normal, sign * near);

  return sign * near_value > sign * far_value ? (float2) (sign * near, near_value)
                                              : (float2) (sign * reach, far_value);
}

/* Where the picture is halfway between the border's black and the margin's white. */
INLINE Crossing
find_crossing (Gray gray, Edge edge, float t, float reach)
{
  float bow = edge.bow * (1 - t * t);
  float2 base = edge.start + (t + 1) / 2 * edge.along + bow * edge.normal;
  float2 dark = find_side (gray, base, edge.normal, reach, -1);
  float2 light = find_side (gray, base, edge.normal, reach, 1);
  float contrast = light.y - dark.y, level = (dark.y + light.y) / 2;

  if (contrast < 6)
    return (Crossing){ 0, 0 };
  while (light.x - dark.x > 0.75F) {
    float offset = (dark.x + light.x) / 2;
    float2 middle = (float2) (offset, sample_across (gray, base, edge.normal, offset));
    light = middle.y > level ? middle : light;
    dark = middle.y > level ? dark : middle;
  }

  float offset = dark.x + (light.x - dark.x) * (level - dark.y) / (light.y - dark.y);
  if (!is_inside (gray, base + offset * edge.normal, 0.25F))
    return (Crossing){ 0, 0 };
  return (Crossing){ bow + offset, contrast };
}

INLINE float
evaluate (Curve curve, float t)
{
  return curve.a + t * (curve.b + t * curve.c);
}

/* Least squares, and then twice more with less weight on the crossings that lie off the curve.
 * Returns how many lie on it. */
INLINE int
fit_curve (local const Crossing *crossings, float cell, float spacing, Curve *curve)
{
  float width = 0.4F + 0.05F * cell, inverse_width = 1 / width;
  int agreeing = 0;

  for (int pass = 0; pass < 3; pass++) {
    float s[5] = { 0, 0, 0, 0, 0 }, m[3] = { 0, 0, 0 }, squares = 0;
    UNROLL
    for (int k = 0; k < STATIONS; k++) {
      float t = get_station (k, spacing), y = crossings[k].offset, w = crossings[k].weight;
      if (pass > 0) {
        float error = (y - evaluate (*curve, t)) * inverse_width;
        w /= (1 + error * error) * (1 + error * error);
        squares += w * error * error;
      }
      UNROLL
      for (int i = 0; i < 5; i++, w *= t) {
        s[i] += w;
        if (i < 3)
          m[i] += w * y;
      }
    }

    /* Elimination leaves the bow, which counts only as far as it stands out from the noise. */
    float p = s[1] / s[0], q = s[2] / s[0];
    float bb = s[2] - p * s[1], bc = s[3] - p * s[2], by = m[1] - p * m[0];
    float cc = s[4] - q * s[2] - bc * bc / bb, cy = m[2] - q * m[0] - bc * by / bb;
    float c = cell >= 5 ? cy / cc : 0, doubt = 0.7F * squares * width * width / cc;
    curve->c = c * c > doubt ? c - doubt / c : 0;
    curve->b = (by - bc * curve->c) / bb;
    curve->a = m[0] / s[0] - p * curve->b - q * curve->c;
  }
  for (int k = 0; k < STATIONS; k++)
    agreeing += crossings[k].weight > 0 &&
                fabs (crossings[k].offset - evaluate (*curve, get_station (k, spacing))) <= width;
  return agreeing;
}

INLINE void
fit_edges (Gray gray, local Work *work, int cells, int round)
{
  float spacing = get_spacing (cells);

  for (int first = 0; first < 4; first += EDGES_AT_ONCE) {
    FOR_STEP (i, EDGES_AT_ONCE * STATIONS) {
      Edge edge = work->edges[first + i / STATIONS];
      float reach = round + 1 < ROUNDS ? edge.cell / 2 : at_most (edge.cell / 2, 2 + edge.cell / 8);
      work->crossings[i] = find_crossing (gray, edge, get_station (i % STATIONS, spacing),
                                          at_least (reach, MIN_REACH));
    }
    FOR_STEP (i, EDGES_AT_ONCE) {
      Curve curve = { 0, 0, 0 };
      if (fit_curve (work->crossings + i * STATIONS, work->edges[first + i].cell, spacing, &curve) <
          (round == 0 ? 7 : 9))
        refuse (work);
      work->curves[first + i] = curve;
    }
  }
}

/* Where the point (u, v) of the unit square lies: in perspective, and bent as the edges are. */
INLINE float2
place (local const Work *work, float u, float v)
{
  local const float2 *p = work->corners;
  float2 skew = (p[0] - p[1]) - (p[3] - p[2]), right = p[1] - p[2], bottom = p[3] - p[2];
  float g = cross_2d (skew, bottom) / cross_2d (right, bottom),
        h = cross_2d (right, skew) / cross_2d (right, bottom);
  float depth = 1 + g * u + h * v, across = 4 * u * (1 - u), down = 4 * v * (1 - v);
  float2 at = p[0] + u * (1 + g) / depth * (p[1] - p[0]) + v * (1 + h) / depth * (p[3] - p[0]);
  const float shares[] = { across * (1 - v), down * u, across * v, down * (1 - u) };

  UNROLL
  for (int e = 0; e < 4; e++)
    at += shares[e] * work->edges[e].bow * work->edges[e].normal;
  return at;
}

/* 0 for the white margin, 1 for the black border, and more for the bits. */
INLINE int
get_ring (int x, int y, int grid)
{
  return min (min (x, grid - 1 - x), min (y, grid - 1 - y));
}

/* Four samples in each cell. The margin takes the lightest, since it may be narrower than a cell.
 */
INLINE void
sample_cells (Gray gray, local Work *work, int grid)
{
  FOR_STEP (cell, grid * grid) {
    int x = cell % grid, y = cell / grid, ring = get_ring (x, y, grid);
    float parts[4], sum = 0, greatest = 0;

    UNROLL
    for (int i = 0; i < 4; i++) {
      float2 at = place (work, (x + (i % 2 ? -0.3F : -0.7F)) / (grid - 2),
                         (y + (i / 2 ? -0.3F : -0.7F)) / (grid - 2));
      if (ring > 1 && !is_inside (gray, at, 0))
        refuse (work);
      parts[i] = sample (gray, at);
      sum += parts[i];
      greatest = at_least (parts[i], greatest);
    }
    work->values[cell] = ring == 0 ? greatest : sum / 4;
    work->parts[cell] = ring == 0 ? greatest : (float4) (parts[0], parts[1], parts[2], parts[3]);
  }
}

/* The value of a ring at the cell (x, y): its mean, in which nearer cells count for more. */
INLINE float
get_level (local const Work *work, int grid, int ring, int x, int y)
{
  float4 sums = 0, totals = 0;
  int last = grid - 1 - ring;

  for (int step = ring; step < last; step++) {
    int4 i = (int4) (step, last, grid - 1 - step, ring), j = i.wxyz, cells = j * grid + i;
    float4 weights = 1 / convert_float4 (2 + (i - x) * (i - x) + (j - y) * (j - y));
    sums += weights * (float4) (work->values[cells.x], work->values[cells.y], work->values[cells.z],
                                work->values[cells.w]);
    totals += weights;
  }
  return (sums.x + sums.y + sums.z + sums.w) / (totals.x + totals.y + totals.z + totals.w);
}

/* Scales each cell so that the black near it is -1 and the white 1. */
INLINE void
shade_cells (local Work *work, int grid)
{
  FOR_STEP (cell, grid * grid) {
    float white = get_level (work, grid, 0, cell % grid, cell / grid);
    float black = get_level (work, grid, 1, cell % grid, cell / grid);

    if (white - black < 4)
      refuse (work);
    work->shades[cell] = (2 * work->values[cell] - white - black) / (white - black);
    work->parts[cell] = (2 * work->parts[cell] - white - black) / (white - black);
  }
}

INLINE void
read_bits (local Work *work, int grid)
{
  int n = grid - 4;

  FOR_STEP (cell, grid * grid) {
    int2 at = (int2) (cell % grid, cell / grid);
    int ring = get_ring (at.x, at.y, grid);
    local const float *s = work->shades + cell;
    /* Sharpening gives back what blur has spread to the neighbours. */
    bool is_set = ring > 1 && s[0] + 0.6F * (4 * s[0] - s[-1] - s[1] - s[-grid] - s[grid]) > 0;
    float4 error = fmax (1 - (is_set || ring == 0 ? work->parts[cell] : -work->parts[cell]), 0);

    error *= error;
    work->errors[cell] = error.x + error.y + error.z + error.w;
    at -= 2;
    for (int turn = 0; turn < 4 && is_set; turn++) {
      int bit = n * n - 1 - (at.y * n + at.x);
      atomic_or (&work->halves[2 * turn + bit / 32], 1U << bit % 32);
      at = (int2) (at.y, n - 1 - at.x);
    }
  }
}

/* A match holds the bits that differ, then the id, then the turn, so the least is the best. */
INLINE void
match_codes (local Work *work, global const ulong *codes, int n_codes)
{
  uint best = NO_MATCH;

  FOR_STEP (id, n_codes) {
    UNROLL
    for (int turn = 0; turn < 4; turn++) {
      ulong bits = upsample (work->halves[2 * turn + 1], work->halves[2 * turn]);
      best = min (best, (uint) popcount (bits ^ codes[id]) << 16 | id << 2 | turn);
    }
  }
  if (best != NO_MATCH)
    atomic_min (&work->match, best);
}

INLINE void
write_reading (local const Work *work, int grid, global OclTagReading *reading)
{
  float sum = 0;

  for (int cell = 0; cell < grid * grid; cell++)
    sum += work->errors[cell];
  reading->id = (work->match & 0xffff) >> 2;
  reading->hamming = work->match >> 16;
  reading->mismatch = sum / (4 * (grid - 2) * (grid - 2));
  for (int i = 0; i < 4; i++) {
    reading->corners[2 * i] = work->corners[(i + work->match) % 4].x;
    reading->corners[2 * i + 1] = work->corners[(i + work->match) % 4].y;
  }
}

/* The first edges lie half a pixel outside the centres of the quadrilateral's pixels. */
INLINE void
start_work (local Work *work, global const OclTagQuad *quad)
{
  barrier (CLK_LOCAL_MEM_FENCE);
  FOR_SHARE (e, 4) {
    work->corners[e] = (float2) (quad->x[e], quad->y[e]);
    work->curves[e] = (Curve){ 0.5F * quad->scale, 0, 0 };
    work->halves[2 * e] = work->halves[2 * e + 1] = 0;
    if (e == 0) {
      work->is_refused = 0;
      work->match = NO_MATCH;
    }
  }
}

GROUP_KERNEL
read_tags (PLANE_ARGS (picture), global const OclTagQuad *quads, uint capacity, int cells,
           PLANE_ARGS (codes), int max_hamming, global OclTagCounts *counts)
{
  local Work shared;
  local Work *work = &shared;
  Gray gray = { PLANE_ROW (picture, 0), picture.stride, picture.width, picture.height };
  uint n_quads = min (counts->quads, capacity);

  for (uint q = get_group_id (0); q < n_quads; q += get_num_groups (0)) {
    start_work (work, quads + q);
    join_corners (work, cells, 0.5F * quads[q].scale);
    follow_curves (work, cells);
    for (int round = 0; round < ROUNDS; round++) {
      fit_edges (gray, work, cells, round);
      follow_curves (work, cells);
    }

    sample_cells (gray, work, cells + 2);
    shade_cells (work, cells + 2);
    read_bits (work, cells + 2);
    match_codes (work, (global const ulong *) PLANE_ROW (codes, 0), codes.width / sizeof (ulong));
    FOR_STEP (i, 1) {
      uint index = work->match >> 16 <= max_hamming ? atomic_inc (&counts->readings) : capacity;
      if (index < capacity)
        write_reading (work, cells + 2, (global OclTagReading *) (counts + 1) + index);
    }
  }
}
