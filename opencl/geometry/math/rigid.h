/* Rigid motions of space: X' = rotation * X + translation. */
#pragma once

#include "opencl/geometry/math/algebra.h"

typedef struct {
  OclMatrix rotation;
  OclVector translation;
} OclRigid;

#define OCL_RIGID_IDENTITY ((OclRigid){ OCL_MATRIX_IDENTITY, { 0, 0, 0 } })

static inline OclVector
ocl_rigid_apply (const OclRigid *rigid, OclVector point)
{
  return ocl_vector_add (ocl_vector_transform (rigid->rotation, point), 1, rigid->translation);
}

/* The product, which applies @second after @first. */
OclRigid ocl_rigid_multiply (OclRigid second, OclRigid first);
OclRigid ocl_rigid_invert (OclRigid rigid);

/* The rotation that is nearest to @matrix, whose rank is at least 2. */
OclMatrix ocl_matrix_to_rotation (OclMatrix matrix);
/* The unit quaternion x, y, z, w of a rotation. w is not negative. */
void ocl_rotation_to_quaternion (OclMatrix rotation, double quaternion[4]);
