/* Writes a level's flow as the map, which is SCALE times as large. STEP is the samples from one of
 * the map's pixels to the next. */

#if CPU_SHAPES && SCALE == 4
#define RUN 4
#else
#define RUN 1
#endif
#include "kernels/flow/flow_runs.h"
#include "kernels/image.h"

ITEM_KERNEL
write_flow (PLANE_ARGS (flow), IMAGE_ARGS (map))
{
  const Image map = IMAGE (map);

  FOR_RUNS (x, y, map.width, map.height) {
    const int left = x / SCALE, right = min (left + 1, flow.width - 1);
    const int top = y / SCALE, bottom = min (top + 1, flow.height - 1);
    const float share_y = (float) (y % SCALE) * (1.0f / SCALE);
    const Floats share_x = CONVERT (float, x % SCALE + LANE_NUMBERS) * (1.0f / SCALE);
    const float2 from = LERP (FLOW_AT (flow, left, top), FLOW_AT (flow, left, bottom), share_y);
    const float2 to = LERP (FLOW_AT (flow, right, top), FLOW_AT (flow, right, bottom), share_y);
    const LANES (float) u = { SCALE * LERP (from.x, to.x, share_x) };
    const LANES (float) v = { SCALE * LERP (from.y, to.y, share_x) };

    global float *us = (global float *) (map.planes[0] + (long) y * map.strides[0]) + x * STEP;
    global float *vs =
        STEP == 2 ? us + 1 : (global float *) (map.planes[1] + (long) y * map.strides[1]) + x;
    if (STEP == 2 && x + RUN <= map.width) {
      STORE_PAIRS (us, u.run, v.run);
      continue;
    }
    for (int i = 0; i < RUN && x + i < map.width; i++) {
      us[i * STEP] = u.lane[i];
      vs[i * STEP] = v.lane[i];
    }
  }
}
