#include "opencl/ops/pixels/components.h"

#include "kernels/sources.h"
#include "opencl/runtime/kernel.h"

void
ocl_components_clear (OclComponents *components)
{
  g_clear_pointer (&components->labels, ocl_buffer_unref);
  g_clear_pointer (&components->sizes, ocl_buffer_unref);
}

gboolean
ocl_components_find (OclQueue *queue, const OclImage *image, int tolerance, int invalid,
                     OclComponents *components, GError **error)
{
  static const char *const steps[] = { "label_tiles", "join_tiles", "resolve_labels" };
  gsize size = (gsize) image->width * image->height * sizeof (cl_uint);

  components->labels = ocl_buffer_new (queue, OCL_BUFFER_DEVICE, size, error);
  if (!components->labels)
    return FALSE;
  components->sizes = ocl_buffer_new (queue, OCL_BUFFER_DEVICE, size, error);
  if (!components->sizes)
    return FALSE;

  const OclDevice *device = queue->device;
  OclJoining joining = { tolerance, invalid };
  OclGrid grid = { { device->cpu_shapes ? 1 : ocl_divide_up (image->width, OCL_COMPONENT_TILE),
                     ocl_divide_up (image->height, OCL_COMPONENT_TILE) },
                   { (int) device->group_size, 1 } };
  OclArg args[] = { OCL_PLANE (image, OCL_READ), OCL_VALUE (joining),
                    OCL_BUFFER (components->labels, OCL_READ_WRITE),
                    OCL_BUFFER (components->sizes, OCL_READ_WRITE) };

  for (gsize i = 0; i < G_N_ELEMENTS (steps); i++) {
    OclKernel kernel = { .source = ocl_source_components,
                         .name = steps[i],
                         .is_followed = i + 1 < G_N_ELEMENTS (steps) };
    ocl_kernel_define (&kernel, "DEPTH", image->format.depth);
    if (!ocl_kernel_launch (queue, &kernel, grid, args, G_N_ELEMENTS (args), error))
      return FALSE;
  }
  return TRUE;
}
