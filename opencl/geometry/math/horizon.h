/* A homography sends one line, its horizon, to infinity. What lies beyond that line is behind the
 * viewer, though a division would mirror it into the picture. */
#pragma once

#include "opencl/geometry/math/mapping.h"

/* @matrix and its negative are the same homography, but disagree about which side is in front. This
 * returns the one that gives the side to show a positive third coordinate, for a warp from a
 * picture at @in to one at @out. */
OclMatrix ocl_horizon_face_forward (OclMatrix matrix, OclRect in, OclRect out);
