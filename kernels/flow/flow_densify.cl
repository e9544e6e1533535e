/* Gives each pixel the mean motion of the four patches around it. A patch has more weight the
 * better it matches, at that pixel and as a whole. */

#if CPU_SHAPES
#define RUN 4
#else
#define RUN 1
#endif
#include "kernels/flow/flow_runs.h"

#define LEAST_MISMATCH 0.1f
#define COST_SHARE (5.0f / (OCL_FLOW_PATCH * OCL_FLOW_PATCH))

/* Far enough outside the picture all samples are alike, so a run may be clamped as a whole. */
INLINE Floats
sample (PLANE_ARGS (contrast), int x, int y, float2 motion)
{
  const int whole_x = round_down (motion.x), whole_y = round_down (motion.y);
  const int left = clamp (x + whole_x + OCL_FLOW_MARGIN, 0, contrast.width - RUN - 1);
  const int top = clamp (y + whole_y + OCL_FLOW_MARGIN, 0, contrast.height - 2);
  Floats rows[2];

  UNROLL
  for (int i = 0; i < 2; i++) {
    global const float *at = (global const float *) PLANE_ROW (contrast, top + i) + left;
    rows[i] = LERP (FLOATS_AT (global, at), FLOATS_AT (global, at + 1), motion.x - whole_x);
  }
  return LERP (rows[0], rows[1], motion.y - whole_y);
}

/* The rows of @flow have room for whole runs. */
ITEM_KERNEL
densify (PLANE_ARGS (before), PLANE_ARGS (after), PLANE_ARGS (motions), PLANE_ARGS (costs),
         PLANE_ARGS (flow))
{
  FOR_RUNS (x, y, flow.width, flow.height) {
    const Floats value = FLOATS_AT (global, CONTRAST_AT (before, x, y));
    Floats total = 0, u = 0, v = 0;

    UNROLL
    for (int i = 0; i < 4; i++) {
      const int column = x / OCL_FLOW_PATCH_STEP + i % 2, row = y / OCL_FLOW_PATCH_STEP + i / 2;
      const float2 motion = FLOW_AT (motions, column, row);
      const float cost = ((global const float *) PLANE_ROW (costs, row))[column];
      const Floats difference = sample (after_bytes, after, x, y, motion) - value;
      const Floats mismatch = LEAST_MISMATCH + COST_SHARE * cost +
                              REINTERPRET (float, REINTERPRET (int, difference) & INT_MAX);
      const Floats square = mismatch * mismatch, root = inverse_root (square * square);

      total += root * root;
      u += root * root * motion.x;
      v += root * root * motion.y;
    }

    const Floats scale = reciprocal (total);
    STORE_PAIRS ((global float *) &FLOW_AT (flow, x, y), u * scale, v * scale);
  }
}
