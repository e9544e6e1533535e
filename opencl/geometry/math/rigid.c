#include "opencl/geometry/math/rigid.h"

OclRigid
ocl_rigid_multiply (OclRigid second, OclRigid first)
{
  return (OclRigid){ ocl_matrix_multiply (second.rotation, first.rotation),
                     ocl_rigid_apply (&second, first.translation) };
}

OclRigid
ocl_rigid_invert (OclRigid rigid)
{
  OclMatrix back = ocl_matrix_transpose (rigid.rotation);

  /* Subtracting from 0 gives no negative zeros. */
  return (OclRigid){ back, ocl_vector_add ((OclVector){ 0, 0, 0 }, -1,
                                           ocl_vector_transform (back, rigid.translation)) };
}

OclMatrix
ocl_matrix_to_rotation (OclMatrix matrix)
{
  OclMatrix rotation = { { 0 } };
  OclVector left[3], right[3];

  ocl_matrix_decompose (matrix, left, right);
  for (int i = 0; i < 3; i++)
    rotation = ocl_matrix_add (rotation, 1, ocl_matrix_outer (left[i], right[i]));
  return rotation;
}

/* Each row is the quaternion times four of one of its elements. The longest is the most exact. */
void
ocl_rotation_to_quaternion (OclMatrix rotation, double quaternion[4])
{
  const double *m = rotation.m;
  const double rows[4][4] = {
    { 1 + m[0] - m[4] - m[8], m[1] + m[3], m[2] + m[6], m[7] - m[5] },
    { m[1] + m[3], 1 - m[0] + m[4] - m[8], m[5] + m[7], m[2] - m[6] },
    { m[2] + m[6], m[5] + m[7], 1 - m[0] - m[4] + m[8], m[3] - m[1] },
    { m[7] - m[5], m[2] - m[6], m[3] - m[1], 1 + m[0] + m[4] + m[8] },
  };
  int best = 0;

  for (int i = 1; i < 4; i++) {
    if (rows[i][i] > rows[best][best])
      best = i;
  }
  double length = copysign (2 * sqrt (rows[best][best]), rows[best][3]);
  for (int i = 0; i < 4; i++)
    quaternion[i] = rows[best][i] / length;
}
