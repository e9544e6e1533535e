#include "opencl/ops/subpixel.h"

#include "kernels/sources.h"
#include "opencl/ops/window.h"

/* The kernel's 16-bit products leave no room for a larger one. */
#define WINDOW_SIZE 11

gboolean
ocl_subpixel_refine (OclQueue *queue, const OclImage *gray, OclKeypoint *points, guint count,
                     GError **error)
{
  g_autofree OclPosition *positions = g_new (OclPosition, count);
  OclKernel kernel = { .source = ocl_source_subpixel, .name = "subpixel" };
  OclArg args[] = { OCL_PLANE (gray, OCL_READ) };

  for (guint i = 0; i < count; i++)
    positions[i] = ocl_window_get_position (&points[i], gray);
  if (!ocl_window_run (queue, kernel, WINDOW_SIZE, positions, count, args, G_N_ELEMENTS (args),
                       error))
    return FALSE;

  for (guint i = 0; i < count; i++) {
    points[i].x = (float) positions[i].x / OCL_PIXEL;
    points[i].y = (float) positions[i].y / OCL_PIXEL;
  }
  return TRUE;
}
