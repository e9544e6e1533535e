/* ORB's pyramid, whose levels shrink by any factor. It is made as OpenCV makes it, since
 * descriptors agree only if the pixels do. */
#pragma once

#include "kernels/matching/orb_types.h"
#include "opencl/runtime/image.h"

/* Sets the scale, size and place of up to @most @levels, and returns how many it has set. It stops
 * before the first level that has no room for a feature, but always sets level 0. */
int ocl_orb_pyramid_lay_out (OclOrbLevel *levels, int most, int width, int height,
                             double scale_factor);
/* The bytes that the buffer of these levels needs. Never 0. */
gsize ocl_orb_pyramid_get_size (const OclOrbLevel *levels, int n_levels);

static inline float
ocl_orb_level_get_scale (const OclOrbLevel *level)
{
  return (float) level->scale / (1 << 24);
}

/* Fills @pyramid with the levels after @gray, which is level 0. Does not flush or wait. */
gboolean ocl_orb_pyramid_build (OclQueue *queue, const OclImage *gray, const OclOrbLevel *levels,
                                int n_levels, OclBuffer *pyramid, GError **error);
