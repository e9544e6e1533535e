/* Judges what the stereo kernel found for one point, and refines it to a fraction of a pixel. */
#pragma once

#include "kernels/matching/stereo_types.h"
#include "opencl/geometry/math/matrix.h"

/* Of the left window with @window, such as OCL_STEREO_BEST. */
double ocl_stereo_get_correlation (const OclStereoResult *result, int window);

/* Whether no other place in the row may just as well be the true match. */
gboolean ocl_stereo_is_unique (const OclStereoPeak *peak);

/* How far the match lies from the best window. Fails if the windows do not fix that. */
gboolean ocl_stereo_interpolate (const OclStereoResult *result, OclPoint *fraction);
