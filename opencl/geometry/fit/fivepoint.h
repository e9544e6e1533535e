/* The essential matrices through five pairs of rays, by the method of D. Nistér, "An efficient
 * solution to the five-point relative pose problem", 2004. */
#pragma once

#include "opencl/geometry/math/algebra.h"

/* Finds the essential matrices among the linear combinations of @basis, which spans the matrices
 * that fit the five pairs. Returns their number. */
int ocl_five_point_solve (const OclMatrix basis[4], OclMatrix solutions[OCL_MAX_DEGREE]);
