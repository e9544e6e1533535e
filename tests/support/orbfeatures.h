/* Holds ORB features to the reference's. */
#pragma once

#include "opencl/geometry/keypoints/keypoints.h"
#include "reference/orb.h"

/* The defaults of clorb. */
RefOrbParams support_orb_params (const RefImage *gray);

/* Fails the test unless @actual has exactly the features of @gray. Names the case by @what. */
void support_assert_features (const OclKeypoints *actual, const RefImage *gray,
                              const RefOrbParams *params, const char *what);
/* The same for the angles, sizes and descriptors of whatever points @actual has. */
void support_assert_described (const OclKeypoints *actual, const RefImage *gray,
                               const RefOrbParams *params, const char *what);
