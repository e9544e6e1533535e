#include "opencl/ops/pixels/extremes.h"

#include "kernels/sources.h"
#include "opencl/runtime/kernel.h"
#include "opencl/runtime/list.h"

gboolean
ocl_find_extremes (OclQueue *queue, const OclImage *gray, guint *least, guint *greatest,
                   GError **error)
{
  cl_uint extremes[2];
  cl_int high_byte = !gray->format.big_endian;
  int items = (int) queue->device->group_size;
  g_autoptr (OclBuffer) results =
      ocl_buffer_new (queue, OCL_BUFFER_RESULTS, sizeof extremes, error);

  OclKernel kernel = { .source = ocl_source_extremes, .name = "find_extremes" };
  OclGrid grid = { { ocl_divide_up (gray->height, items), 1 }, { items, 1 } };
  OclArg args[] = { OCL_PLANE (gray, OCL_READ), OCL_VALUE (high_byte),
                    OCL_BUFFER (results, OCL_READ_WRITE) };
  if (!results || !ocl_buffer_zero (results, sizeof extremes, error) ||
      !ocl_kernel_launch (queue, &kernel, grid, args, G_N_ELEMENTS (args), error) ||
      !ocl_list_read_results (results, extremes, sizeof extremes, error))
    return FALSE;

  *least = G_MAXUINT16 - extremes[0];
  *greatest = extremes[1];
  return TRUE;
}
