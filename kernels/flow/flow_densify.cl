/* Gives each pixel the mean motion of the four patches around it. A patch has more weight the
 * better it matches, at that pixel and as a whole. */

#if CPU_SHAPES
#define RUN 4
#else
#define RUN 1
#endif
#include "kernels/flow/flow_runs.h"

#define LEAST_MISMATCH 0.1f
#define COST_SHARE (3.0f / (OCL_FLOW_PATCH * OCL_FLOW_PATCH))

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
      const Taps taps = find_taps (after_bytes, after, x, y, motion);
      const Floats above =
          LERP (FLOATS_AT (global, taps.above), FLOATS_AT (global, taps.above + 1), taps.share_x);
      const Floats below =
          LERP (FLOATS_AT (global, taps.below), FLOATS_AT (global, taps.below + 1), taps.share_x);
      const Floats difference = LERP (above, below, taps.share_y) - value;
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
