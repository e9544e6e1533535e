#include "opencl/geometry/fit/motion.h"

#include <math.h>

/* Elements of a normalised matrix that differ by less than this are equal but for rounding. */
#define ROUNDING 1e-9

const char *
ocl_motion_model_get_name (OclMotionModel model)
{
  static const char *const names[] = { "translation", "similarity",  "affine",
                                       "homography",  "fundamental", "essential" };
  return model < G_N_ELEMENTS (names) ? names[model] : NULL;
}

static OclMotionModel
find_narrowest_model (OclMatrix matrix)
{
  const double *m = matrix.m;

  if (m[6] != 0 || m[7] != 0)
    return OCL_MOTION_HOMOGRAPHY;
  if (fabs (m[0] - m[4]) + fabs (m[1] + m[3]) > ROUNDING)
    return OCL_MOTION_AFFINE;
  return fabs (m[0] - 1) + fabs (m[1]) > ROUNDING ? OCL_MOTION_SIMILARITY : OCL_MOTION_TRANSLATION;
}

/* No matrix is exact behind a lens that distorts. This one is, at four points around the centre. */
static gboolean
map_through_lens (const OclMotion *motion, const OclMapping *mapping, const OclMapping *earlier,
                  OclMatrix *matrix)
{
  gboolean has_reference = motion->reference_width > 0;
  int width = has_reference ? motion->reference_width : earlier->width;
  int height = has_reference ? motion->reference_height : earlier->height;
  OclPoint from[4], to[4];

  for (int i = 0; i < 4; i++) {
    from[i] = (OclPoint){ width * (i % 2 ? 0.75 : 0.25), height * (i < 2 ? 0.25 : 0.75) };
    OclPoint start = has_reference ? from[i] : ocl_mapping_apply_inverse (earlier, from[i]);
    to[i] = ocl_mapping_apply (mapping, ocl_matrix_apply (&motion->matrix, start));
  }
  return ocl_matrix_from_quads (from, to, matrix);
}

static OclMatrix
surround (OclMatrix left, OclMatrix middle, OclMatrix right)
{
  return ocl_matrix_multiply (left, ocl_matrix_multiply (middle, right));
}

/* Rays do not change with the picture, unless rectification turns the camera. */
static void
turn_essential (OclMotion *motion, OclMatrix rotation, OclMatrix earlier_rotation)
{
  OclMatrix back = ocl_matrix_transpose (earlier_rotation);

  motion->matrix = surround (rotation, motion->matrix, back);
  motion->rotation = surround (rotation, motion->rotation, back);
  ocl_matrix_apply_to_vector (rotation, motion->translation, motion->translation);
}

OclMotion
ocl_motion_map (const OclMotion *motion, const OclMapping *mapping, const OclMapping *earlier)
{
  gboolean has_reference = motion->reference_width > 0;
  OclMatrix forth = ocl_mapping_get_homography (mapping), back = OCL_MATRIX_IDENTITY, inverse;
  OclMotion mapped = *motion;

  if (!motion->found || (ocl_mapping_is_identity (mapping) && ocl_mapping_is_identity (earlier)))
    return mapped;
  if (!has_reference)
    back = ocl_matrix_multiply (earlier->camera, earlier->inverse);

  if (motion->model == OCL_MOTION_ESSENTIAL) {
    turn_essential (&mapped, mapping->rotation,
                    has_reference ? OCL_MATRIX_IDENTITY : earlier->rotation);
  } else if (motion->model == OCL_MOTION_FUNDAMENTAL) {
    mapped.found = ocl_matrix_invert (forth, &inverse);
    mapped.matrix = surround (ocl_matrix_transpose (inverse), motion->matrix, back);
  } else {
    if (mapping->has_lens && ocl_lens_distorts (&mapping->lens))
      mapped.found = map_through_lens (motion, mapping, earlier, &mapped.matrix);
    else
      mapped.matrix = ocl_matrix_normalize (surround (forth, motion->matrix, back));
    mapped.model = MAX (motion->model, find_narrowest_model (mapped.matrix));
  }
  return mapped;
}
