#include "opencl/ops/tracking/pyramid.h"

#include "kernels/sources.h"
#include "kernels/tracking/pyramid_types.h"
#include "opencl/runtime/kernel.h"

#include <math.h>

/* On a larger level, the halos that fusing computes twice cost more than a launch. */
#define MAX_FUSED_PIXELS (1 << 20)

static int
centre_shift (int parent_side, OclConvention convention)
{
  return convention == OCL_CONVENTION_ACL && parent_side % 2 == 0;
}

/* Narrows a parent's valid range to the samples of its child that read nothing outside it. */
static void
shrink_range (int *start, int *length, int shift)
{
  int first = (*start + 3 - shift) / 2, end = (*start + *length - 1 - shift) / 2;

  *start = first;
  *length = end - first;
}

static gboolean
add_level (OclPyramid *pyramid, OclQueue *queue, const OclPyramidParams *params, int alignment,
           GError **error)
{
  int n = pyramid->n_levels++;
  const OclLevel *parent = &pyramid->levels[n - 1];
  OclLevel *level = &pyramid->levels[n];
  int shift_x = centre_shift (parent->image.width, params->convention);
  int shift_y = centre_shift (parent->image.height, params->convention);

  if (!ocl_image_allocate (&level->image, queue, &parent->image.format,
                           (parent->image.width + 1) / 2, (parent->image.height + 1) / 2, alignment,
                           error))
    return FALSE;

  level->origin_x = parent->origin_x + (shift_x << (n - 1));
  level->origin_y = parent->origin_y + (shift_y << (n - 1));
  level->valid = ocl_image_get_rect (&level->image);
  if (params->border == OCL_BORDER_UNDEFINED) {
    OclRect valid = parent->valid;
    shrink_range (&valid.x, &valid.width, shift_x);
    shrink_range (&valid.y, &valid.height, shift_y);
    level->valid = ocl_rect_intersect (valid, level->valid);
  }
  return TRUE;
}

static float
get_border_value (const OclFormat *format, const OclPyramidParams *params)
{
  double lowest, highest;

  ocl_format_get_range (format, &lowest, &highest);
  return (float) (format->depth == OCL_F32 ? params->border_value
                                           : rint (CLAMP (params->border_value, lowest, highest)));
}

static OclPyramidRules
get_rules (const OclFormat *format, const OclPyramidParams *params)
{
  gboolean is_acl = params->convention == OCL_CONVENTION_ACL;
  return (OclPyramidRules){ is_acl, is_acl ? 0 : 128, params->border,
                            format->depth == OCL_U8 ? (cl_int) get_border_value (format, params)
                                                    : 0 };
}

static gboolean
is_plain_bytes (const OclImage *plane)
{
  return plane->format.depth == OCL_U8 && plane->format.channels[0].step == 1;
}

static gboolean
has_whole_words (const OclImage *plane)
{
  const OclPlane *bytes = plane->planes;
  return (bytes->offset | bytes->stride) % 4 == 0 &&
         (gsize) (bytes->offset + bytes->stride * plane->height) <=
             ocl_buffer_get_size (bytes->buffer);
}

/* How many of the @count planes after @planes[0] kernels/tracking/pyramid_tiles.cl can make at
 * once. */
static int
count_fusable (const OclDevice *device, const OclImage *planes, int count)
{
  int fusable = 0;

  if (device->cpu_shapes || !is_plain_bytes (planes) || !has_whole_words (planes))
    return 0;
  count = planes[1].width * planes[1].height > MAX_FUSED_PIXELS
              ? 1
              : MIN (count, OCL_PYRAMID_FUSED_LEVELS);
  while (fusable < count && has_whole_words (&planes[fusable + 1]))
    fusable++;
  return fusable;
}

static gboolean
halve (OclQueue *queue, const OclImage *parent, const OclImage *child,
       const OclPyramidParams *params, GError **error)
{
  const OclDevice *device = queue->device;
  int rows = device->cpu_shapes && is_plain_bytes (parent) ? 16 : 4;
  OclKernel kernel = { .source = ocl_source_pyramid_rows, .name = "pyramid_rows" };
  OclGrid grid = { { device->cpu_shapes ? 1
                                        : ocl_divide_up (child->width, (int) device->group_size),
                     ocl_divide_up (child->height, rows) },
                   { (int) device->group_size, 1 } };

  if (!device->cpu_shapes || !is_plain_bytes (parent)) {
    kernel = (OclKernel){ .source = ocl_source_pyramid, .name = "pyramid" };
    ocl_kernel_define (&kernel, "DEPTH", parent->format.depth);
    ocl_kernel_define (&kernel, "SWAP", parent->format.big_endian);
    ocl_kernel_define (&kernel, "CHANNELS", parent->format.channels[0].step);
  }
  ocl_kernel_define (&kernel, "ROWS", rows);

  OclPyramidRules rules = get_rules (&parent->format, params);
  cl_int2 shift = { { centre_shift (parent->width, params->convention),
                      centre_shift (parent->height, params->convention) } };
  cl_float border_value = get_border_value (&parent->format, params);
  OclArg args[] = {
    OCL_PLANE (parent, OCL_READ), OCL_PLANE (child, OCL_WRITE), OCL_VALUE (shift),
    OCL_VALUE (rules.rounding),   OCL_VALUE (rules.border),     OCL_VALUE (border_value)
  };
  return ocl_kernel_launch (queue, &kernel, grid, args, G_N_ELEMENTS (args), error);
}

/* Makes the @count planes that follow @planes[0]. */
static gboolean
halve_repeatedly (OclQueue *queue, const OclImage *planes, int count, gboolean is_followed,
                  const OclPyramidParams *params, GError **error)
{
  OclKernel kernel = { .source = ocl_source_pyramid_tiles,
                       .name = "pyramid_tiles",
                       .is_followed = is_followed };
  /* The squares and their halos must fit 32 KiB of local memory. */
  int tile = count <= 2 ? 64 : 32;
  ocl_kernel_define (&kernel, "LEVELS", count);
  ocl_kernel_define (&kernel, "TILE", tile);

  OclPyramidRules rules = get_rules (&planes->format, params);
  OclArg args[OCL_PYRAMID_FUSED_LEVELS + 2] = { OCL_PLANE (planes, OCL_READ),
                                                [OCL_PYRAMID_FUSED_LEVELS + 1] =
                                                    OCL_VALUE (rules) };
  for (int n = 1; n <= OCL_PYRAMID_FUSED_LEVELS; n++)
    args[n] = (OclArg) OCL_PLANE (n <= count ? &planes[n] : NULL, OCL_WRITE);

  OclGrid grid = { { ocl_divide_up (planes[1].width, tile),
                     ocl_divide_up (planes[1].height, tile) },
                   { (int) queue->device->group_size, 1 } };
  return ocl_kernel_launch (queue, &kernel, grid, args, G_N_ELEMENTS (args), error);
}

static gboolean
fill_plane (OclQueue *queue, const OclPyramid *pyramid, int plane, const OclPyramidParams *params,
            GError **error)
{
  const OclFormat *format = &pyramid->levels[0].image.format;
  OclImage planes[OCL_MAX_LEVELS];
  guint channels = 0;

  for (int c = 0; c < format->n_channels; c++)
    channels |= (guint) (format->channels[c].plane == plane) << c;
  for (int n = 0; n < pyramid->n_levels; n++)
    planes[n] = ocl_image_select (&pyramid->levels[n].image, channels);

  for (int done = 0; done + 1 < pyramid->n_levels;) {
    int fused = count_fusable (queue->device, &planes[done], pyramid->n_levels - 1 - done);
    if (fused ? !halve_repeatedly (queue, &planes[done], fused,
                                   done + fused + 1 < pyramid->n_levels, params, error)
              : !halve (queue, &planes[done], &planes[done + 1], params, error))
      return FALSE;
    done += MAX (fused, 1);
  }
  return TRUE;
}

gboolean
ocl_pyramid_build (OclPyramid *pyramid, OclQueue *queue, const OclImage *base,
                   const OclPyramidParams *params, int alignment, GError **error)
{
  gboolean ok = TRUE;

  pyramid->n_levels = 1;
  pyramid->levels[0] =
      (OclLevel){ .image = ocl_image_ref (base), .valid = ocl_image_get_rect (base) };
  while (ok && pyramid->n_levels < params->levels)
    ok = add_level (pyramid, queue, params, alignment, error);
  for (int plane = 0; ok && plane < base->format.n_planes; plane++)
    ok = fill_plane (queue, pyramid, plane, params, error);

  if (!ok)
    ocl_pyramid_clear (pyramid);
  return ok;
}

void
ocl_pyramid_copy (OclPyramid *copy, const OclPyramid *pyramid)
{
  copy->n_levels = pyramid->n_levels;
  for (int n = 0; n < pyramid->n_levels; n++) {
    copy->levels[n] = pyramid->levels[n];
    ocl_image_ref (&copy->levels[n].image);
  }
}

void
ocl_pyramid_clear (OclPyramid *pyramid)
{
  for (int n = 0; n < pyramid->n_levels; n++)
    ocl_image_clear (&pyramid->levels[n].image);
  pyramid->n_levels = 0;
}
