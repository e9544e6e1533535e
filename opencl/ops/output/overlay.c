#include "opencl/ops/output/overlay.h"

#include "kernels/output/overlay_types.h"
#include "kernels/sources.h"
#include "opencl/runtime/kernel.h"
#include "opencl/runtime/list.h"

#include <math.h>

#define MAX_COORDINATE (2 * OCL_MAX_SIDE)
#define MAX_ITEMS 32

static OclInk
make_ink (const OclFormat *format, const OclPaletteEntry *color)
{
  OclInk ink = { .n_channels = format->n_channels, .sample_size = ocl_depth_size (format->depth) };

  for (int c = 0; c < format->n_channels; c++) {
    ink.planes[c] = format->channels[c].plane;
    ink.offsets[c] = format->channels[c].offset;
    ink.steps[c] = format->channels[c].step;
    ink.sub_x[c] = format->channels[c].sub_x;
    ink.sub_y[c] = format->channels[c].sub_y;
    ink.bits[c] = (cl_int) ocl_format_encode (format, color->values[c]);
  }
  return ink;
}

/* False for NaN. */
static gboolean
are_within (float x, float y, int limit)
{
  return fabsf (x) <= (float) limit && fabsf (y) <= (float) limit;
}

static void
append_rounded (GArray *rounded, const OclMark *mark)
{
  gboolean has_line = are_within (mark->line_x, mark->line_y, OCL_MAX_LINE);

  if (!are_within (mark->x, mark->y, MAX_COORDINATE))
    return;
  OclPixelMark pixels = { (cl_int) lrintf (mark->x), (cl_int) lrintf (mark->y),
                          has_line ? (cl_int) lrintf (mark->line_x) : 0,
                          has_line ? (cl_int) lrintf (mark->line_y) : 0, mark->radius };
  g_array_append_val (rounded, pixels);
}

/* Each colour has a launch of its own, so that overlapping marks come out the same on every run. */
gboolean
ocl_overlay_draw (OclQueue *queue, const OclImage *image, const OclMark *marks, guint count,
                  const OclPaletteEntry *palette, int n_colors, GError **error)
{
  g_autoptr (GArray) sorted = g_array_sized_new (FALSE, FALSE, sizeof (OclPixelMark), count);
  g_autofree cl_int *firsts = g_new0 (cl_int, n_colors + 1);

  for (int color = 0; color < n_colors; color++) {
    for (guint i = 0; i < count; i++) {
      if (marks[i].color == color)
        append_rounded (sorted, &marks[i]);
    }
    firsts[color + 1] = (cl_int) sorted->len;
  }
  if (sorted->len == 0)
    return TRUE;

  g_auto (OclImage) list = { 0 };
  gboolean ok =
      ocl_list_new_input (&list, queue, sorted->data, sorted->len * sizeof (OclPixelMark), error);
  for (int color = 0; ok && color < n_colors; color++) {
    OclInk ink = make_ink (&image->format, &palette[color]);
    OclKernel kernel = { .source = ocl_source_overlay, .name = "overlay" };
    ocl_kernel_define (&kernel, "OCL_MAX_RADIUS", OCL_MAX_RADIUS);
    OclGrid grid = { { firsts[color + 1] - firsts[color], 1 },
                     { (int) MIN (queue->device->group_size, MAX_ITEMS), 1 } };
    OclArg args[] = { OCL_PLANE (&list, OCL_READ), OCL_VALUE (firsts[color]),
                      OCL_IMAGE (image, OCL_READ_WRITE), OCL_VALUE (ink) };
    ok = grid.groups[0] == 0 ||
         ocl_kernel_launch (queue, &kernel, grid, args, G_N_ELEMENTS (args), error);
  }
  return ok;
}
