/* Writes the matches as a map. OUTPUT is one of the OCL_MAP_ macros, STEP the
 * samples from one pixel to the next, and MILLIMETRES says that they are ushort. */

#include "kernels/dense/disparity_pixels.h"
#include "kernels/image.h"

/* NAN's bits vary between devices. */
#define UNKNOWN as_float (0x7fc00000)

INLINE void
store (const Image *map, int x, int y, int channel, float value, bool is_known)
{
  const int plane = STEP == 1 ? channel : 0;
  global uchar *row = map->planes[plane] + (long) y * map->strides[plane];

#if MILLIMETRES
  const float millimetres = rint (value * 1000.0f);
  ((global ushort *) row)[x] =
      is_known && millimetres > 0 && millimetres <= USHRT_MAX ? (ushort) millimetres : 0;
#else
  ((global float *) row)[x * STEP + channel - plane] = is_known ? value : UNKNOWN;
#endif
}

ITEM_KERNEL
write_map (PLANE_ARGS (median), OclDisparitySearch search, OclDisparityRig rig, IMAGE_ARGS (map))
{
  const Image map = IMAGE (map);

  FOR_PIXELS (x, y, search.width, search.height, 1)
  {
    const ushort match = ROW (median, y)[x];
    const bool is_known = match != OCL_NO_MATCH;
    const int steps = search.last * OCL_MATCH_STEPS - match / 2;
    const float disparity = clamp (steps, search.min_disparity * OCL_MATCH_STEPS,
                                   search.max_disparity * OCL_MATCH_STEPS) *
                            (1.0f / OCL_MATCH_STEPS);

#if OUTPUT == OCL_MAP_DISPARITY
    store (&map, x, y, 0, disparity, is_known);
#else
    const float scale = rig.parallax / (disparity - (rig.far[0] * x + rig.far[1] * y + rig.far[2]));
    const int first_axis = OUTPUT == OCL_MAP_POINTS ? 0 : 2;

    UNROLL
    for (int axis = first_axis; axis < 3; axis++) {
      const float ray =
          rig.rays[3 * axis] * x + rig.rays[3 * axis + 1] * y + rig.rays[3 * axis + 2];
      store (&map, x, y, axis - first_axis, ray * scale,
             is_known & (scale > 0) & (scale < FLT_MAX));
    }
#endif
  }
}
