/* RANSAC finds some model in any pairs of points. This tells whether the model means anything. */
#pragma once

#include "opencl/geometry/fit/ransac.h"

/* Whether the inliers of @model, which is the last that @ransac measured, are more than chance
 * explains, and are spread out enough to determine it. */
gboolean ocl_is_significant (const OclRansac *ransac, const OclEstimator *estimator,
                             const OclMotion *model);
