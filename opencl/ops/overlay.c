#include "opencl/ops/overlay.h"

#include "kernels/sources.h"
#include "opencl/runtime/kernel.h"
#include "opencl/runtime/list.h"

#include <math.h>

/* These keep the kernel's products within an int. */
#define MAX_COORDINATE (2 * OCL_MAX_SIDE)
#define MAX_MOTION OCL_MAX_SIDE

#define MAX_ITEMS 32

/* kernels/overlay.cl has the same two. */
typedef struct {
  cl_int x, y, tail_x, tail_y;
} Mark;

typedef struct {
  cl_int n_channels, sample_size;
  struct {
    cl_int plane, offset, step, sub_x, sub_y, bits;
  } channels[OCL_MAX_CHANNELS];
} Ink;

static Ink
make_ink (const OclFormat *format, const double *color)
{
  Ink ink = { .n_channels = format->n_channels, .sample_size = ocl_depth_size (format->depth) };

  for (int c = 0; c < format->n_channels; c++) {
    ink.channels[c].plane = format->channels[c].plane;
    ink.channels[c].offset = format->channels[c].offset;
    ink.channels[c].step = format->channels[c].step;
    ink.channels[c].sub_x = format->channels[c].sub_x;
    ink.channels[c].sub_y = format->channels[c].sub_y;
    ink.channels[c].bits = (cl_int) ocl_format_encode (format, color[c]);
  }
  return ink;
}

/* False for NaN. */
static gboolean
are_within (float x, float y, int limit)
{
  return fabsf (x) <= (float) limit && fabsf (y) <= (float) limit;
}

static guint
make_marks (Mark *marks, const OclKeypoint *points, guint count)
{
  guint n_marks = 0;

  for (guint i = 0; i < count; i++) {
    const OclKeypoint *point = &points[i];
    gboolean has_tail = are_within (point->dx, point->dy, MAX_MOTION);
    if (are_within (point->x, point->y, MAX_COORDINATE))
      marks[n_marks++] = (Mark){ (cl_int) lrintf (point->x), (cl_int) lrintf (point->y),
                                 has_tail ? (cl_int) lrintf (-point->dx) : 0,
                                 has_tail ? (cl_int) lrintf (-point->dy) : 0 };
  }
  return n_marks;
}

gboolean
ocl_overlay_draw (OclQueue *queue, const OclImage *image, const OclKeypoint *points, guint count,
                  int radius, const double color[OCL_MAX_CHANNELS], GError **error)
{
  g_autofree Mark *marks = g_new (Mark, count);
  guint n_marks = make_marks (marks, points, count);
  if (n_marks == 0)
    return TRUE;

  g_auto (OclImage) list = { 0 };
  if (!ocl_list_new_input (&list, queue, marks, n_marks * sizeof *marks, error))
    return FALSE;

  Ink ink = make_ink (&image->format, color);
  OclKernel kernel = { .source = ocl_source_overlay, .name = "overlay" };
  ocl_kernel_define (&kernel, "MAX_MOTION", MAX_MOTION);
  OclGrid grid = { { (int) n_marks, 1 }, { (int) MIN (queue->device->group_size, MAX_ITEMS), 1 } };
  OclArg args[] = { OCL_PLANE (&list, OCL_READ), OCL_IMAGE (image, OCL_READ_WRITE), OCL_VALUE (ink),
                    OCL_VALUE (radius) };
  return ocl_kernel_launch (queue, &kernel, grid, args, G_N_ELEMENTS (args), error);
}
