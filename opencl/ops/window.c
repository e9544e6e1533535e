#include "opencl/ops/window.h"

#include "opencl/runtime/list.h"

/* More items would spend longer on adding up their sums than on their own few samples. */
#define MAX_ITEMS 64

/* Rounds as lrintf() does, but is no call. Doubles of this size have no fraction. */
static cl_int
to_steps (float pixels)
{
  return (cl_int) (pixels * OCL_PIXEL + 0x1p52 - 0x1p52);
}

OclPosition
ocl_window_get_position (const OclKeypoint *point, const OclImage *gray)
{
  float x = point->x > 0 ? MIN (point->x, (float) (gray->width - 1)) : 0;
  float y = point->y > 0 ? MIN (point->y, (float) (gray->height - 1)) : 0;

  return (OclPosition){ to_steps (x), to_steps (y) };
}

OclBuffer *
ocl_window_launch (OclQueue *queue, OclKernel kernel, int window_size, OclWindowLists lists,
                   const OclArg *args, guint n_args, GError **error)
{
  g_auto (OclImage) inputs = { 0 };
  g_autoptr (OclBuffer) results =
      ocl_list_new_results (queue, lists.count * lists.result_size, error);
  if (!results ||
      !ocl_list_new_input (&inputs, queue, lists.inputs, lists.count * lists.input_size, error))
    return NULL;

  OclArg *all_args = g_newa (OclArg, n_args + 2);
  all_args[0] = (OclArg) OCL_PLANE (&inputs, OCL_READ);
  all_args[1] = (OclArg) OCL_BUFFER (results, OCL_WRITE);
  memcpy (all_args + 2, args, n_args * sizeof *args);

  int items = (int) MIN (queue->device->group_size, MAX_ITEMS);
  OclGrid grid = { { (int) lists.count, 1 }, { items, 1 } };
  ocl_kernel_define (&kernel, "WINDOW", window_size);
  ocl_kernel_define (&kernel, "ITEMS", items);
  return ocl_kernel_launch (queue, &kernel, grid, all_args, n_args + 2, error)
             ? g_steal_pointer (&results)
             : NULL;
}
