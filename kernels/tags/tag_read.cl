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
#include "kernels/tags/tag_samples.h"

#define ROUNDS 3
/* An edge is sought at so many places along it. */
#define STATIONS 16
/* A CPU gives up at the first edge that is not there. */
#define EDGES_AT_ONCE (CPU_SHAPES ? 1 : 4)
/* Pixels to either side of an edge. */
#define MIN_REACH 1.25F
/* With the border and the margin there are at most 11x11, which whole vectors round up. */
#define MAX_CELLS 128
#define NO_MATCH 0xffffffffU
/* Too much light eats into the black square. A tag whose mismatch is above the first number is read
 * again, as if so much of a cell were lost on each side. */
#define CLEAN 0.04F
#define EATEN 0.2F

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

/* What a group knows of its quadrilateral. */
typedef struct {
  Edge edges[4];
  float2 corners[4];
  Curve curves[4];
  /* Where each station finds its edge, and the contrast there or 0. */
  float offsets[4 * STATIONS], weights[4 * STATIONS];
  float parts[4 * MAX_CELLS]; /* Four samples in each cell. */
  float values[MAX_CELLS], whites[MAX_CELLS], blacks[MAX_CELLS], errors[MAX_CELLS];
  uint halves[8]; /* Of the bits, with each corner in turn at the top left. */
  uint match;
  uint is_unreadable;
  OclTagReading best;
  uint is_over;
} Work;

INLINE float
cross_2d (float2 a, float2 b)
{
  return a.x * b.y - a.y * b.x;
}

INLINE void
stop (local Work *work)
{
  atomic_or (&work->is_over, 1);
}

/* Waits for the step before, and returns how many of its @count parts the next one is to do: none
 * after stop(). Returning early would put barriers in branches, which PoCL gets wrong. */
INLINE int
begin_step (local Work *work, int count)
{
  barrier (CLK_LOCAL_MEM_FENCE);
  bool is_over = work->is_over;
  barrier (CLK_LOCAL_MEM_FENCE);
  return is_over ? 0 : count;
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
    float depth = AT_MOST (cross_2d (along, work->corners[(e + 2) % 4] - start),
                           cross_2d (along, work->corners[(e + 3) % 4] - start));
    float cell = depth / (length * cells);

    work->edges[e] =
        (Edge){ start, along, (float2) (along.y, -along.x) / length, -work->curves[e].c, cell };
    if (!(cell >= least_cell && cell <= 8192))
      stop (work);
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

#define GET_STATION(k, spacing) ((2 * (k) + (1 - STATIONS)) * (spacing))

/* With two samples a pixel apart, a sharp edge is found in its true place within a pixel. */
INLINE Floats
sample_across (Gray gray, Points base, float2 normal, Floats offset)
{
  return sample (gray, advance (base, offset - 0.5F, normal)) +
         sample (gray, advance (base, offset + 0.5F, normal));
}

typedef struct {
  Floats offset, value;
} Probe;

INLINE Probe
choose (Ints is_first, Probe first, Probe second)
{
  return (Probe){ is_first ? first.offset : second.offset, is_first ? first.value : second.value };
}

/* The darker (@sign -1) or lighter (1) of two places on that side. The nearer one serves where the
 * white margin is narrow. */
INLINE Probe
find_side (Gray gray, Points base, float2 normal, float reach, float sign)
{
  float shorter = AT_LEAST (reach / 4, MIN_REACH);
  Probe far = { sign * reach, sample_across (gray, base, normal, sign * reach) };
  if (shorter == reach)
    return far;

  Probe near = { sign * shorter, sample_across (gray, base, normal, sign * shorter) };
  return choose (sign * near.value > sign * far.value, near, far);
}

/* Where the picture is halfway between the border's black and the margin's white, and the contrast
 * between those. Both are 0 where there is no edge. */
INLINE Probe
find_crossing (Gray gray, Edge edge, Floats t, float reach)
{
  Floats bow = edge.bow * (1 - t * t);
  Points base = advance (advance ((Points){ edge.start.x, edge.start.y }, (t + 1) / 2, edge.along),
                         bow, edge.normal);
  Probe dark = find_side (gray, base, edge.normal, reach, -1);
  Probe light = find_side (gray, base, edge.normal, reach, 1);
  Floats contrast = light.value - dark.value, level = (dark.value + light.value) / 2;
  Ints is_edge = contrast >= 6;

  for (Ints is_wide; ANY (is_wide = is_edge & (light.offset - dark.offset > 0.75F));) {
    Floats offset = (dark.offset + light.offset) / 2;
    Probe middle = { offset, sample_across (gray, base, edge.normal, offset) };
    light = choose (is_wide & (middle.value > level), middle, light);
    dark = choose (is_wide & (middle.value <= level), middle, dark);
  }

  Floats offset = dark.offset +
                  (light.offset - dark.offset) * (level - dark.value) / (light.value - dark.value);
  return choose (is_edge & (get_clearance (gray, advance (base, offset, edge.normal)) >= 0.25F),
                 (Probe){ bow + offset, contrast }, (Probe){ 0, 0 });
}

INLINE float
evaluate (Curve curve, float t)
{
  return curve.a + t * (curve.b + t * curve.c);
}

/* Least squares, and then twice more with less weight on the crossings that lie off the curve.
 * Returns how many lie on it. */
INLINE int
fit_curve (local const float *offsets, local const float *weights, float cell, float spacing,
           Curve *curve)
{
  float width = 0.4F + 0.05F * cell, inverse_width = 1 / width;
  int agreeing = 0;

  for (int pass = 0; pass < 3; pass++) {
    float s[5] = { 0, 0, 0, 0, 0 }, m[3] = { 0, 0, 0 }, squares = 0;
    UNROLL
    for (int k = 0; k < STATIONS; k++) {
      float t = GET_STATION (k, spacing), y = offsets[k], w = weights[k];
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
    agreeing +=
        weights[k] > 0 && fabs (offsets[k] - evaluate (*curve, GET_STATION (k, spacing))) <= width;
  return agreeing;
}

INLINE void
fit_edges (Gray gray, local Work *work, int cells, int round)
{
  float spacing = get_spacing (cells);

  for (int first = 0; first < 4; first += EDGES_AT_ONCE) {
    FOR_STEP (i, EDGES_AT_ONCE * STATIONS / LANES) {
      Edge edge = work->edges[first + i * LANES / STATIONS];
      float reach = round + 1 < ROUNDS ? edge.cell / 2 : AT_MOST (edge.cell / 2, 2 + edge.cell / 8);
      Floats t = GET_STATION (TO_FLOATS (i * LANES % STATIONS + LANE_NUMBERS), spacing);
      Probe crossing = find_crossing (gray, edge, t, AT_LEAST (reach, MIN_REACH));
      STORE_LANES (crossing.offset, i, work->offsets);
      STORE_LANES (crossing.value, i, work->weights);
    }
    FOR_STEP (i, EDGES_AT_ONCE) {
      Curve curve = { 0, 0, 0 };
      if (fit_curve (work->offsets + i * STATIONS, work->weights + i * STATIONS,
                     work->edges[first + i].cell, spacing, &curve) < (round == 0 ? 7 : 9))
        stop (work);
      work->curves[first + i] = curve;
    }
  }
}

/* Where the point (u, v) of the unit square lies: in perspective, and bent as the edges are. */
INLINE Points
place (local const Work *work, Floats u, Floats v)
{
  local const float2 *p = work->corners;
  float2 skew = (p[0] - p[1]) - (p[3] - p[2]), right = p[1] - p[2], bottom = p[3] - p[2];
  float g = cross_2d (skew, bottom) / cross_2d (right, bottom),
        h = cross_2d (right, skew) / cross_2d (right, bottom);
  Floats depth = 1 + g * u + h * v, across = 4 * u * (1 - u), down = 4 * v * (1 - v);
  Points at = advance (advance ((Points){ p[0].x, p[0].y }, u * (1 + g) / depth, p[1] - p[0]),
                       v * (1 + h) / depth, p[3] - p[0]);
  const Floats shares[] = { across * (1 - v), down * u, across * v, down * (1 - u) };

  UNROLL
  for (int e = 0; e < 4; e++)
    at = advance (at, shares[e] * work->edges[e].bow, work->edges[e].normal);
  return at;
}

/* 0 for the white margin, 1 for the black border, and more for the bits. */
INLINE int
get_ring (int x, int y, int grid)
{
  return min (min (x, grid - 1 - x), min (y, grid - 1 - y));
}

/* The column and the row of a cell. A CPU cannot divide a vector of integers. */
INLINE Points
locate (Ints cell, int grid)
{
  Ints row = cell * (0x10000 / grid + 1) >> 16;
  return (Points){ TO_FLOATS (cell - row * grid), TO_FLOATS (row) };
}

/* Four samples in each cell. The margin takes the lightest, since it may be narrower than a cell.
 */
INLINE void
sample_cells (Gray gray, local Work *work, int grid, float eaten)
{
  FOR_STEP (i, (4 * grid * grid + LANES - 1) / LANES) {
    Ints part = i * LANES + LANE_NUMBERS;
    Points cell = locate (part >> 2, grid);
    Floats u = cell.x + ((part & 1) != 0 ? (Floats) -0.35F : -0.65F);
    Floats v = cell.y + ((part & 2) != 0 ? (Floats) -0.35F : -0.65F);
    Ints is_bit = (cell.x > 1) & (cell.y > 1) & (cell.x < grid - 2) & (cell.y < grid - 2);
    Points at =
        place (work, (u - eaten) / (grid - 2 - 2 * eaten), (v - eaten) / (grid - 2 - 2 * eaten));

    if (ANY (is_bit & (get_clearance (gray, at) < 0)))
      atomic_or (&work->is_unreadable, 1);
    STORE_LANES (sample (gray, at), i, work->parts);
  }
  FOR_STEP (cell, grid * grid) {
    float4 p = vload4 (cell, work->parts);
    float greatest = AT_LEAST (AT_LEAST (p.x, p.y), AT_LEAST (p.z, p.w));
    bool is_margin = get_ring (cell % grid, cell / grid, grid) == 0;

    work->values[cell] = is_margin ? greatest : (p.x + p.y + p.z + p.w) / 4;
    vstore4 (is_margin ? greatest : p, cell, work->parts);
  }
}

/* The value of a ring at the cell (x, y): its mean, in which nearer cells count for more. */
INLINE Floats
get_level (local const Work *work, int grid, int ring, Points cell)
{
  Floats sum = 0, total = 0;
  int last = grid - 1 - ring;

  for (int step = ring; step < last; step++) {
    const int places[] = { step, last, grid - 1 - step, ring };
    UNROLL
    for (int side = 0; side < 4; side++) {
      int i = places[side], j = places[(side + 3) % 4];
      Floats weight = 1 / (2 + (i - cell.x) * (i - cell.x) + (j - cell.y) * (j - cell.y));
      sum += weight * work->values[j * grid + i];
      total += weight;
    }
  }
  return sum / total;
}

/* Scales each cell so that the black near it is -1 and the white 1. */
INLINE void
shade_cells (local Work *work, int grid)
{
  FOR_STEP (i, (grid * grid + LANES - 1) / LANES) {
    Points cell = locate (i * LANES + LANE_NUMBERS, grid);
    STORE_LANES (get_level (work, grid, 0, cell), i, work->whites);
    STORE_LANES (get_level (work, grid, 1, cell), i, work->blacks);
  }
  FOR_STEP (cell, grid * grid) {
    float white = work->whites[cell], black = work->blacks[cell];

    if (white - black < 4)
      atomic_or (&work->is_unreadable, 1);
    work->values[cell] = (2 * work->values[cell] - white - black) / (white - black);
    vstore4 ((2 * vload4 (cell, work->parts) - white - black) / (white - black), cell, work->parts);
  }
}

INLINE void
read_bits (local Work *work, int grid)
{
  int n = grid - 4;

  FOR_STEP (cell, grid * grid) {
    int2 at = (int2) (cell % grid, cell / grid);
    int ring = get_ring (at.x, at.y, grid);
    local const float *s = work->values + cell;
    /* Sharpening gives back what blur has spread to the neighbours. */
    bool is_set = ring > 1 && s[0] + (4 * s[0] - s[-1] - s[1] - s[-grid] - s[grid]) > 0;
    float4 parts = vload4 (cell, work->parts);
    float4 error = fmax (1 - (is_set || ring == 0 ? parts : -parts), 0);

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
keep_cleaner_reading (local Work *work, int grid)
{
  FOR_STEP (i, 1) {
    float sum = 0;
    for (int cell = 0; cell < grid * grid; cell++)
      sum += work->errors[cell];

    float mismatch = sum / (4 * (grid - 2) * (grid - 2));
    if (work->is_unreadable || mismatch <= CLEAN)
      stop (work);
    if (work->is_unreadable || mismatch >= work->best.mismatch)
      continue;

    work->best.id = (work->match & 0xffff) >> 2;
    work->best.hamming = work->match >> 16;
    work->best.mismatch = mismatch;
    for (int c = 0; c < 4; c++)
      vstore2 (work->corners[(c + work->match) % 4], c, work->best.corners);
  }
}

INLINE void
decode (Gray gray, local Work *work, int grid, float eaten, global const ulong *codes, int n_codes)
{
  FOR_STEP (i, 1) {
    vstore8 ((uint8) 0, 0, work->halves);
    work->match = NO_MATCH;
    work->is_unreadable = 0;
  }
  sample_cells (gray, work, grid, eaten);
  shade_cells (work, grid);
  read_bits (work, grid);
  match_codes (work, codes, n_codes);
  keep_cleaner_reading (work, grid);
}

/* The first edges lie half a pixel outside the centres of the quadrilateral's pixels. */
INLINE void
start_work (local Work *work, global const OclTagQuad *quad)
{
  barrier (CLK_LOCAL_MEM_FENCE);
  FOR_SHARE (e, 4) {
    work->corners[e] = (float2) (quad->x[e], quad->y[e]);
    work->curves[e] = (Curve){ 0.5F * quad->scale, 0, 0 };
    if (e == 0) {
      work->is_over = 0;
      work->best.hamming = INT_MAX;
      work->best.mismatch = INFINITY;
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

    for (int look = 0; look < 2; look++)
      decode (gray, work, cells + 2, look * EATEN, (global const ulong *) PLANE_ROW (codes, 0),
              codes.width / sizeof (ulong));

    /* The item that wrote the best reading needs no barrier to see it. */
    FOR_SHARE (i, 1) {
      uint index = work->best.hamming <= max_hamming ? atomic_inc (&counts->readings) : capacity;
      if (index < capacity)
        ((global OclTagReading *) (counts + 1))[index] = work->best;
    }
  }
}
