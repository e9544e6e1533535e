#include "opencl/geometry/camera/rig.h"

#include <math.h>

/* In pixels. A search along the row still finds most points at this. */
#define MOST_ERROR 1.0

void
ocl_cameras_get_relative_pose (const OclCamera *left, const OclCamera *right, OclMatrix *rotation,
                               double translation[3])
{
  *rotation = ocl_matrix_multiply (right->rotation, ocl_matrix_transpose (left->rotation));
  ocl_matrix_apply_to_vector (*rotation, left->translation, translation);
  for (int i = 0; i < 3; i++)
    translation[i] = right->translation[i] - translation[i];
}

static double
get_length (const double v[3])
{
  return sqrt (v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
}

gboolean
ocl_cameras_have_baseline (const OclCamera *left, const OclCamera *right)
{
  OclMatrix rotation;
  double baseline[3];

  if (!left->has_pose || !right->has_pose)
    return FALSE;

  /* Two copies of one pose leave a little rounding. */
  ocl_cameras_get_relative_pose (left, right, &rotation, baseline);
  return get_length (baseline) > 1e-6 * get_length (left->translation);
}

/* Whether @pixel of @camera sees @point, which is in the camera's axes. */
static gboolean
sees (const OclCamera *camera, OclPoint pixel, const double point[3])
{
  ocl_camera_unproject (camera, &pixel, 1);

  OclPoint seen = ocl_matrix_apply (&camera->matrix, pixel);
  OclPoint wanted =
      ocl_matrix_apply (&camera->matrix, (OclPoint){ point[0] / point[2], point[1] / point[2] });
  return hypot (seen.x - wanted.x, seen.y - wanted.y) <= MOST_ERROR;
}

/* Whether both cameras see the point where @rig puts it, for a @pixel of the left view. */
static gboolean
agrees_with_cameras (const OclRig *rig, const OclCamera *left, const OclCamera *right,
                     OclPoint pixel, double w)
{
  double disparity = ocl_rig_get_far_disparity (rig, pixel.x, pixel.y) + w * rig->parallax;
  double point[3] = { pixel.x, pixel.y, 1 }, translation[3];
  OclMatrix rotation;

  ocl_matrix_apply_to_vector (rig->rays, point, point);
  if (!sees (left, pixel, point))
    return FALSE;

  ocl_cameras_get_relative_pose (left, right, &rotation, translation);
  ocl_matrix_apply_to_vector (rotation, point, point);
  for (int i = 0; i < 3; i++)
    point[i] += w * translation[i];
  return sees (right, (OclPoint){ pixel.x - disparity, pixel.y }, point);
}

OclRigLayout
ocl_rig_init (OclRig *rig, const OclCamera *left, const OclCamera *right)
{
  OclPoint middle = { (left->width - 1) / 2.0, (left->height - 1) / 2.0 };
  OclMatrix rotation;
  double shift[3];

  /* The right view has a left pixel p at at_infinity * p + w * shift. */
  ocl_cameras_get_relative_pose (left, right, &rotation, shift);
  ocl_matrix_apply_to_vector (right->matrix, shift, shift);
  ocl_matrix_invert (left->matrix, &rig->rays);
  OclMatrix at_infinity =
      ocl_matrix_multiply (right->matrix, ocl_matrix_multiply (rotation, rig->rays));

  const double *m = at_infinity.m;
  double scale = m[6] * middle.x + m[7] * middle.y + m[8];
  OclPoint far = ocl_matrix_apply (&at_infinity, middle);
  OclPoint nearer = { (shift[0] - far.x * shift[2]) / scale,
                      (shift[1] - far.y * shift[2]) / scale };
  if (fabs (nearer.y) > fabs (nearer.x))
    return nearer.y > 0 ? OCL_RIG_RIGHT_IS_ABOVE : OCL_RIG_RIGHT_IS_BELOW;

  rig->parallax = -nearer.x;
  rig->far[0] = 1 - (m[0] - far.x * m[6]) / scale;
  rig->far[1] = -(m[1] - far.x * m[7]) / scale;
  rig->far[2] = middle.x - far.x - rig->far[0] * middle.x - rig->far[1] * middle.y;

  /* A near point is one with a disparity of a tenth of the width. */
  double near_w = left->width / 10.0 / fabs (rig->parallax);
  for (int i = 0; i < 9; i++) {
    int column = 1 + i % 3, row = 1 + i / 3;
    OclPoint pixel = { left->width * column / 4.0, left->height * row / 4.0 };

    if (!agrees_with_cameras (rig, left, right, pixel, 0) ||
        !agrees_with_cameras (rig, left, right, pixel, near_w))
      return OCL_RIG_NOT_RECTIFIED;
  }
  return OCL_RIG_RECTIFIED;
}
