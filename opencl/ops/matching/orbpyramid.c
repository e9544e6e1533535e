#include "opencl/ops/matching/orbpyramid.h"

#include "kernels/sources.h"
#include "opencl/runtime/kernel.h"

#include <math.h>

#define ROW_ALIGNMENT 64

int
ocl_orb_pyramid_lay_out (OclOrbLevel *levels, int most, int width, int height, double scale_factor)
{
  double exact_scale = 1;
  cl_long offset = 0;

  for (int n = 0; n < most; n++) {
    /* OpenCV works in floats here, which decides how a side of x.5 pixels is rounded. */
    float scale = (float) exact_scale, inverse = 1 / scale;
    OclOrbLevel level = { .offset = offset,
                          .scale = (cl_long) (scale * (1 << 24)),
                          .width = (int) lrintf ((float) width * inverse),
                          .height = (int) lrintf ((float) height * inverse) };

    if (n > 0) {
      if (MIN (level.width, level.height) <= 2 * OCL_ORB_MARGIN)
        return n;
      level.stride = ocl_divide_up (level.width, ROW_ALIGNMENT) * ROW_ALIGNMENT;
    }
    levels[n] = level;
    offset += (cl_long) level.stride * level.height;
    exact_scale *= (float) scale_factor;
  }
  return most;
}

gsize
ocl_orb_pyramid_get_size (const OclOrbLevel *levels, int n_levels)
{
  const OclOrbLevel *last = &levels[n_levels - 1];
  return MAX (last->offset + (gsize) last->stride * last->height, ROW_ALIGNMENT);
}

static gboolean
shrink (OclQueue *queue, const OclImage *in, const OclImage *out, GError **error)
{
  const OclDevice *device = queue->device;
  int run = device->cpu_shapes ? 16 : 1, rows = device->cpu_shapes ? 32 : 4;
  int items = (int) device->group_size;
  cl_long step_x = ((cl_long) in->width << 32) / out->width;
  cl_long step_y = ((cl_long) in->height << 32) / out->height;

  OclKernel kernel = { .source = ocl_source_orb_pyramid, .name = "shrink", .is_followed = TRUE };
  ocl_kernel_define (&kernel, "RUN", run);
  ocl_kernel_define (&kernel, "ROWS", rows);

  OclGrid grid = { { ocl_divide_up (out->width, run * items), ocl_divide_up (out->height, rows) },
                   { items, 1 } };
  OclArg args[] = { OCL_PLANE (in, OCL_READ), OCL_PLANE (out, OCL_WRITE), OCL_VALUE (step_x),
                    OCL_VALUE (step_y) };
  return ocl_kernel_launch (queue, &kernel, grid, args, G_N_ELEMENTS (args), error);
}

gboolean
ocl_orb_pyramid_build (OclQueue *queue, const OclImage *gray, const OclOrbLevel *levels,
                       int n_levels, OclBuffer *pyramid, GError **error)
{
  OclImage in = *gray;

  for (int n = 1; n < n_levels; n++) {
    OclImage out = { .format = gray->format,
                     .width = levels[n].width,
                     .height = levels[n].height,
                     .planes = { { pyramid, levels[n].offset, levels[n].stride } } };
    if (!shrink (queue, &in, &out, error))
      return FALSE;
    in = out;
  }
  return TRUE;
}
