/* A stereo camera with distorting lenses that flies towards the corner of a room. The ray, the
 * depth and the motion of every pixel are known. The world's axes are the left camera's in frame 0.
 */
#pragma once

#include "opencl/geometry/math/rigid.h"
#include "tests/support/images.h"

#define SUPPORT_CORNER_WIDTH 256
#define SUPPORT_CORNER_HEIGHT 192
#define SUPPORT_CORNER_FOCAL 220.0

/* The rig as a Kalibr camchain. */
char *support_corner_get_calibration (void);

/* From the world's axes to the left camera's in a frame. */
OclRigid support_corner_get_pose (int frame);

/* Where the wall is along the @ray of a camera with this @pose, as a multiple of the ray. */
double support_corner_get_depth (OclRigid pose, OclVector ray);
/* The same as a point of the world. */
OclVector support_corner_get_point (OclRigid pose, OclVector ray);
double support_corner_get_level (OclVector point);

RefImage *support_corner_render (int frame, gboolean is_right);
