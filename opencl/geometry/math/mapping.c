#include "opencl/geometry/math/mapping.h"

#include <math.h>

/* In pixels. */
#define ROW_TOLERANCE 1e-6

gboolean
ocl_mapping_from_matrix (OclMapping *mapping, OclMatrix matrix, int width, int height)
{
  *mapping = (OclMapping){ .matrix = matrix,
                           .width = width,
                           .height = height,
                           .window = { 0, 0, width, height },
                           .camera = OCL_MATRIX_IDENTITY,
                           .camera_inverse = OCL_MATRIX_IDENTITY,
                           .rotation = OCL_MATRIX_IDENTITY };
  if (!ocl_matrix_invert (matrix, &mapping->inverse))
    return FALSE;

  /* Rounding must not turn an affine inverse into a perspective one. */
  if (ocl_matrix_is_affine (matrix))
    mapping->inverse.m[8] = 1;
  return TRUE;
}

OclMapping
ocl_mapping_stretch (int in_width, int in_height, OclRect content, int out_width, int out_height)
{
  double across = (double) content.width / in_width, down = (double) content.height / in_height;
  OclMapping mapping;

  ocl_mapping_from_matrix (&mapping,
                           ocl_matrix_scale_shift (across, down, content.x + (across - 1) / 2,
                                                   content.y + (down - 1) / 2),
                           out_width, out_height);
  mapping.window = (OclRect){ 0 };
  return mapping;
}

OclMapping
ocl_mapping_crop (OclRect rect)
{
  OclMapping mapping;

  ocl_mapping_from_matrix (&mapping, ocl_matrix_scale_shift (1, 1, 0.0 - rect.x, 0.0 - rect.y),
                           rect.width, rect.height);
  return mapping;
}

gboolean
ocl_mapping_from_lens (OclMapping *mapping, OclMatrix in_camera, const OclLens *lens,
                       OclMatrix rotation, OclMatrix out_camera, int width, int height)
{
  if (!ocl_mapping_from_matrix (mapping, ocl_matrix_multiply (out_camera, rotation), width, height))
    return FALSE;

  mapping->has_lens = TRUE;
  mapping->lens = *lens;
  mapping->camera = in_camera;
  mapping->rotation = rotation;
  return ocl_matrix_invert (in_camera, &mapping->camera_inverse);
}

/* A point behind the horizon is not in the picture, though a division would mirror it there. */
static OclPoint
project (const OclMatrix *matrix, OclPoint p)
{
  gboolean is_in_front = matrix->m[6] * p.x + matrix->m[7] * p.y + matrix->m[8] > 0;
  return is_in_front ? ocl_matrix_apply (matrix, p) : (OclPoint){ NAN, NAN };
}

void
ocl_mapping_shift_rows (OclMapping *mapping, const OclRowShifts *shifts)
{
  OclPoint reach = ocl_row_shifts_get_reach (shifts);

  mapping->has_row_shifts = reach.x > 0 || reach.y > 0;
  mapping->row_shifts = *shifts;
}

/* Finds the row whose shift leads to @point. Each round at least halves the error. */
static OclPoint
unshift (const OclMapping *mapping, OclPoint point)
{
  OclPoint shift = { 0, 0 };

  for (double last = INFINITY; fabs (shift.y - last) > ROW_TOLERANCE;) {
    last = shift.y;
    shift = ocl_row_shifts_get (&mapping->row_shifts, point.y - last, mapping->height);
  }
  return (OclPoint){ point.x - shift.x, point.y - shift.y };
}

OclPoint
ocl_mapping_apply (const OclMapping *mapping, OclPoint point)
{
  if (mapping->has_lens)
    point = ocl_lens_undistort (&mapping->lens, ocl_matrix_apply (&mapping->camera_inverse, point));
  point = project (&mapping->matrix, point);
  return mapping->has_row_shifts ? unshift (mapping, point) : point;
}

OclPoint
ocl_mapping_apply_inverse (const OclMapping *mapping, OclPoint point)
{
  if (mapping->has_row_shifts) {
    OclPoint shift = ocl_row_shifts_get (&mapping->row_shifts, point.y, mapping->height);
    point = (OclPoint){ point.x + shift.x, point.y + shift.y };
  }
  point = project (&mapping->inverse, point);
  if (!mapping->has_lens)
    return point;
  return ocl_matrix_apply (&mapping->camera, ocl_lens_distort (&mapping->lens, point));
}

static gboolean
is_planar (const OclMapping *mapping)
{
  return !mapping->has_lens && !mapping->has_row_shifts;
}

gboolean
ocl_mapping_is_affine (const OclMapping *mapping)
{
  return is_planar (mapping) && ocl_matrix_is_affine (mapping->matrix);
}

gboolean
ocl_mapping_is_identity (const OclMapping *mapping)
{
  return is_planar (mapping) && ocl_matrix_equal (mapping->matrix, OCL_MATRIX_IDENTITY);
}

OclMatrix
ocl_mapping_get_homography (const OclMapping *mapping)
{
  return ocl_matrix_multiply (mapping->matrix, mapping->camera_inverse);
}
