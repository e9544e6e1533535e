#include "opencl/ops/dense/colormap.h"

#include "kernels/sources.h"
#include "opencl/ops/pixels.h"
#include "opencl/runtime/list.h"

#include <math.h>
#include <stdlib.h>

/* The samples along each side of a map. */
#define N_CELLS 48
/* The share of the samples that may lie beyond an end of the range. */
#define OUTLYING 0.02
#define OUTLYING_LENGTHS 0.005

static float
to_finite_float (double value)
{
  return (float) CLAMP (value, -G_MAXFLOAT, G_MAXFLOAT);
}

gboolean
ocl_colormap_paint (OclQueue *queue, const OclImage *map, const OclImage *picture,
                    OclMapRange range, GError **error)
{
  cl_float low = to_finite_float (range.low), gain = to_finite_float (1 / (range.high - range.low));
  OclKernel kernel = { .source = ocl_source_colormap, .name = "paint_map" };
  OclGrid grid =
      ocl_pixels_specialize (&kernel, queue->device, &(OclPixelWork){ .in = map, .out = picture });
  OclArg args[] = { OCL_IMAGE (map, OCL_READ), OCL_IMAGE (picture, OCL_WRITE), OCL_VALUE (low),
                    OCL_VALUE (gain) };

  return ocl_kernel_launch (queue, &kernel, grid, args, G_N_ELEMENTS (args), error);
}

static gboolean
sample (OclQueue *queue, const OclImage *map, float samples[N_CELLS * N_CELLS], GError **error)
{
  gsize size = sizeof (float[N_CELLS * N_CELLS]);
  g_autoptr (OclBuffer) results = ocl_list_new_results (queue, size, error);
  if (!results)
    return FALSE;

  cl_int n_cells = N_CELLS, n_channels = map->format.n_channels;
  cl_int step = map->format.channels[0].step;
  int items = queue->device->cpu_shapes ? 1 : N_CELLS;
  OclKernel kernel = { .source = ocl_source_colormap_samples,
                       .name = "sample_map",
                       .is_followed = TRUE };
  OclGrid grid = { { N_CELLS / items, N_CELLS }, { items, 1 } };
  OclArg args[] = { OCL_IMAGE (map, OCL_READ), OCL_VALUE (n_channels), OCL_VALUE (step),
                    OCL_VALUE (n_cells), OCL_BUFFER (results, OCL_WRITE) };
  if (!ocl_kernel_launch (queue, &kernel, grid, args, G_N_ELEMENTS (args), error))
    return FALSE;
  return ocl_list_read_results (results, samples, size, error);
}

static int
compare_floats (const void *first, const void *second)
{
  float a = *(const float *) first, b = *(const float *) second;
  return (a > b) - (a < b);
}

gboolean
ocl_colormap_measure (OclQueue *queue, const OclImage *map, OclMapRange *range, GError **error)
{
  float samples[N_CELLS * N_CELLS];
  int count = 0;

  if (!sample (queue, map, samples, error))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (samples); i++) {
    if (!isnan (samples[i]))
      samples[count++] = samples[i];
  }
  if (count == 0) {
    *range = (OclMapRange){ NAN, NAN };
    return TRUE;
  }

  qsort (samples, count, sizeof *samples, compare_floats);
  if (map->format.n_channels == 2) {
    /* The floor of one pixel keeps the noise of a still scene pale. */
    double square = samples[count - 1 - (int) (count * OUTLYING_LENGTHS)];
    *range = (OclMapRange){ 0, MAX (sqrt (square), 1) };
    return TRUE;
  }

  int n_outlying = (int) (count * OUTLYING);
  *range = (OclMapRange){ samples[n_outlying], samples[count - 1 - n_outlying] };
  if (range->low == range->high) {
    double margin = MAX (fabs (range->low), 1);
    *range = (OclMapRange){ range->low - margin, range->high + margin };
  }
  return TRUE;
}
