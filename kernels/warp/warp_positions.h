/* Finds where a run of output samples lies in the input. Only additions and multiplications are
 * used, because every device rounds those alike, which is not true of divisions and roots. */
#pragma once

#include "kernels/runs.h"
#include "kernels/warp/warp_types.h"

typedef RUN_OF (float) Floats;
typedef RUN_OF (int) Ints;

/* A point nearer to the horizon than this counts as lying behind it. */
#define MIN_DEPTH 0x1p-40f

/* A position is a long chain of steps that wait for each other. A CPU overlaps such chains only if
 * they are short and little lies between them, so it takes a strip of runs through a few steps at a
 * time. */
#define STRIP (CPU_SHAPES ? 8 : 1)
#define FOR_STRIP(i) for (int i = 0; i < STRIP; i++)

/* In 1/256 of a sample. x is NaN where the input has no such point. */
typedef struct {
  Floats x, y;
} Positions;

/* Newton's method, from a first guess that is read off the number's bits. */
INLINE Floats
reciprocal (Floats x)
{
  Floats y = REINTERPRET (float, 0x7ef311c7u - REINTERPRET (uint, x));

  UNROLL
  for (int i = 0; i < 3; i++)
    y = y * (2.0f - x * y);
  return y;
}

INLINE Floats
square_root (Floats x)
{
  Floats y = REINTERPRET (float, 0x5f375a86u - (REINTERPRET (uint, x) >> 1));

  UNROLL
  for (int i = 0; i < 3; i++)
    y = y * (1.5f - 0.5f * x * y * y);
  return x * y;
}

/* 2 atan(t) / t for t from 0 to 1, given t squared (Abramowitz and Stegun, formula 4.4.49). */
INLINE Floats
arc_ratio (Floats t2)
{
  Floats sum = 0.0057324514f * t2 - 0.0323314734f;

  sum = sum * t2 + 0.0858192276f;
  sum = sum * t2 - 0.15057928f;
  sum = sum * t2 + 0.2131252786f;
  sum = sum * t2 - 0.2841779888f;
  sum = sum * t2 + 0.399871017f;
  sum = sum * t2 - 0.6666629056f;
  return sum * t2 + 2.0f;
}

/* The tangent of half the ray's angle is at most 1, and needs no special case at the centre. */
INLINE void
distort_equidistant (const OclWarpMap *map, Positions p[STRIP], const Floats z[STRIP])
{
  const float *k = map->coefficients;
  Floats r2[STRIP], length[STRIP], shrink[STRIP], ratio[STRIP];

  FOR_STRIP (i) {
    r2[i] = p[i].x * p[i].x + p[i].y * p[i].y;
    length[i] = square_root (r2[i] + z[i] * z[i]);
  }
  FOR_STRIP (i)
    shrink[i] = reciprocal (z[i] + length[i]);
  FOR_STRIP (i)
    ratio[i] = arc_ratio (r2[i] * shrink[i] * shrink[i]) * shrink[i];
  FOR_STRIP (i) {
    const Floats a2 = r2[i] * ratio[i] * ratio[i];
    const Floats scale = ratio[i] * (1.0f + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))));

    p[i].x = a2 < map->fold ? p[i].x * scale : NAN;
    p[i].y *= scale;
  }
}

INLINE Positions
distort_radial_tangential (const OclWarpMap *map, Floats x, Floats y)
{
  const float *k = map->coefficients;
  const Floats r2 = x * x + y * y;
  Floats scale = 1.0f + r2 * (k[0] + r2 * (k[1] + r2 * k[4]));

  if (map->model != OCL_WARP_POLYNOMIAL)
    scale *= reciprocal (1.0f + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
  scale += 2.0f * k[3] * x + 2.0f * k[2] * y;

  Positions distorted = { r2 < map->fold ? x * scale + k[3] * r2 : NAN, y * scale + k[2] * r2 };
  if (map->model == OCL_WARP_TILTED) {
    distorted.x += r2 * (k[8] + r2 * k[9]);
    distorted.y += r2 * (k[10] + r2 * k[11]);
  }
  return distorted;
}

/* The knots are picked by comparisons, because a GPU would copy the map to slow memory in order to
 * index it. */
INLINE float2
find_row_shift (const OclWarpMap *map, float row)
{
  if (!SHIFTS_ROWS || map->knot_step == 0.0f)
    return 0.0f;

  const float place = clamp (row * map->knot_step + map->first_knot, 0.0f, OCL_WARP_KNOTS - 1.0f);
  const int knot = min ((int) place, OCL_WARP_KNOTS - 2);
  float2 above = 0.0f, below = 0.0f;

  UNROLL
  for (int k = 0; k < OCL_WARP_KNOTS - 1; k++) {
    above = k == knot ? (float2) (map->shifts_x[k], map->shifts_y[k]) : above;
    below = k == knot ? (float2) (map->shifts_x[k + 1], map->shifts_y[k + 1]) : below;
  }
  return above + (place - knot) * (below - above);
}

INLINE Positions
apply_camera (const OclWarpMap *map, Positions d)
{
  const float *c = map->camera;
  Positions p = { c[0] * d.x + c[1] * d.y + c[2], c[3] * d.x + c[4] * d.y + c[5] };

  if (map->model == OCL_WARP_TILTED) {
    const Floats depth = c[6] * d.x + c[7] * d.y + c[8], shrink = reciprocal (depth);
    p.x = depth > MIN_DEPTH ? p.x * shrink : NAN;
    p.y *= shrink;
  }
  return p;
}

/* For the strip that begins at @left. */
INLINE void
find_positions (const OclWarpMap *map, int left, float shift_x, float row, Positions p[STRIP])
{
  const float *m = map->matrix;
  Floats z[STRIP];

  FOR_STRIP (i) {
    const Floats column = CONVERT (float, left + i * RUN + LANE_NUMBERS * LANE_STEP) + shift_x;

    p[i].x = m[0] * column + (m[1] * row + m[2]);
    p[i].y = m[3] * column + (m[4] * row + m[5]);
    z[i] = 1.0f;
    if (!map->has_perspective)
      continue;

    z[i] = m[6] * column + (m[7] * row + m[8]);
    p[i].x = z[i] > MIN_DEPTH ? p[i].x : NAN;
    if (map->model != OCL_WARP_EQUIDISTANT) {
      const Floats shrink = reciprocal (z[i]);
      p[i].x *= shrink;
      p[i].y *= shrink;
    }
  }
  if (map->model == OCL_WARP_PLANAR)
    return;

  if (map->model == OCL_WARP_EQUIDISTANT) {
    distort_equidistant (map, p, z);
  } else {
    FOR_STRIP (i)
      p[i] = distort_radial_tangential (map, p[i].x, p[i].y);
  }
  FOR_STRIP (i)
    p[i] = apply_camera (map, p[i]);
}
