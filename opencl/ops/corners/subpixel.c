#include "opencl/ops/corners/subpixel.h"

#include "kernels/corners/corner_types.h"
#include "kernels/sources.h"
#include "opencl/runtime/kernel.h"
#include "opencl/runtime/list.h"

/* The kernel's 16-bit products leave no room for a larger window. */
#define WINDOW_SIZE 11
/* More items would spend longer on adding up their sums than on their own few samples. */
#define MAX_ITEMS 64

/* Writes the steps to the list @out. The corners come from the list @in, or if that is NULL, from
 * @out. */
static gboolean
launch (OclQueue *queue, const OclImage *gray, const OclCornerMask *mask, const OclImage *in,
        OclBuffer *out, guint groups, GError **error)
{
  int items = (int) MIN (queue->device->group_size, MAX_ITEMS);
  OclKernel kernel = { .source = ocl_source_subpixel, .name = "subpixel", .is_followed = TRUE };
  ocl_kernel_define (&kernel, "WINDOW", WINDOW_SIZE);
  ocl_kernel_define (&kernel, "ITEMS", items);

  cl_uint capacity = (ocl_buffer_get_size (out) - sizeof (OclCornerHeader)) / sizeof (OclCorner);
  OclArg args[] = { OCL_PLANE (gray, OCL_READ), OCL_PLANE (mask->plane, OCL_READ),
                    OCL_VALUE (mask->shift),    OCL_PLANE (in, OCL_READ),
                    OCL_VALUE (capacity),       OCL_BUFFER (out, OCL_READ_WRITE) };
  return ocl_kernel_launch (queue, &kernel, (OclGrid){ { (int) groups, 1 }, { items, 1 } }, args,
                            G_N_ELEMENTS (args), error);
}

gboolean
ocl_subpixel_refine_list (OclQueue *queue, const OclImage *gray, const OclCornerMask *mask,
                          OclBuffer *corners, guint guess, GError **error)
{
  return launch (queue, gray, mask, NULL, corners, guess, error);
}

gboolean
ocl_subpixel_refine (OclQueue *queue, const OclImage *gray, const OclCornerMask *mask,
                     OclKeypoint *points, guint count, GError **error)
{
  if (count == 0)
    return TRUE;

  gsize size = sizeof (OclCornerHeader) + count * sizeof (OclCorner);
  g_autofree OclCornerHeader *header = g_malloc0 (size);
  OclCorner *corners = (OclCorner *) (header + 1);

  header->count = count;
  for (guint i = 0; i < count; i++)
    corners[i] = (OclCorner){ .x = (cl_short) points[i].x, .y = (cl_short) points[i].y };

  g_auto (OclImage) in = { 0 };
  g_autoptr (OclBuffer) out = ocl_list_new_results (queue, size, error);
  if (!out || !ocl_list_new_input (&in, queue, header, size, error) ||
      !launch (queue, gray, mask, &in, out, count, error) ||
      !ocl_list_read_results (out, header, size, error))
    return FALSE;

  for (guint i = 0; i < count; i++) {
    points[i].x += (float) corners[i].dx / OCL_SUBPIXEL_STEPS;
    points[i].y += (float) corners[i].dy / OCL_SUBPIXEL_STEPS;
  }
  return TRUE;
}
