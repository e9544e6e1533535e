/* The depth of points that two cameras of a rig both see. */
#pragma once

#include "opencl/geometry/camera/rig.h"

/* Sets each of the @depths to the distance along @left's axis at which the ray of a point meets
 * that of its match in @right. It is NaN without a match, and where they do not meet in front.
 * The cameras need a baseline. */
void ocl_triangulate (const OclCamera *left, const OclCamera *right, const OclKeypoint *points,
                      const OclMatch *matches, guint count, float *depths);
