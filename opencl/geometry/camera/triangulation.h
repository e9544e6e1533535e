/* The depth of points that two cameras of a rig both see. */
#pragma once

#include "opencl/geometry/camera/camera.h"

/* Whether both cameras have a pose, and are not in the same place. */
gboolean ocl_cameras_have_baseline (const OclCamera *left, const OclCamera *right);

/* These need a baseline. */

/* The most pixels, over a few points of the picture, by which a row of @right misses what the same
 * row of @left sees. It is 0 for a rectified pair. */
double ocl_cameras_get_row_error (const OclCamera *left, const OclCamera *right);

/* Sets each of the @depths to the distance along @left's axis at which the ray of a point meets
 * that of its match in @right. It is NaN without a match, and where they do not meet in front. */
void ocl_triangulate (const OclCamera *left, const OclCamera *right, const OclKeypoint *points,
                      const OclMatch *matches, guint count, float *depths);
