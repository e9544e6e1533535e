/* How a frame's picture is related to an earlier frame's, or to a reference picture. */
#pragma once

#include "opencl/geometry/math/mapping.h"

/* Each of the first four includes those before it. */
typedef enum {
  OCL_MOTION_TRANSLATION,
  OCL_MOTION_SIMILARITY,
  OCL_MOTION_AFFINE,
  OCL_MOTION_HOMOGRAPHY,
  OCL_MOTION_FUNDAMENTAL,
  OCL_MOTION_ESSENTIAL,
} OclMotionModel;

typedef struct {
  OclMotionModel model;
  /* If not, only the model and the reference's size have a meaning. */
  gboolean found;
  /* A planar model takes an earlier point to this frame. For the other two, this point' * matrix *
   * earlier point = 0, in rays for the essential matrix and in undistorted pixels otherwise. */
  OclMatrix matrix;
  guint inliers;
  /* For the essential model: X_this = rotation * X_earlier + translation, a unit vector or 0. */
  OclMatrix rotation;
  double translation[3];
  /* The reference picture's size, or 0 where the earlier picture is the stream's previous frame. */
  int reference_width, reference_height;
  double reference_aspect; /* The width of its pixels over their height, or 0 if they are square. */
  /* The count of frames at the element that fitted it, from 1, or 0 if unknown. */
  guint64 sequence;
} OclMotion;

static inline gboolean
ocl_motion_model_is_planar (OclMotionModel model)
{
  return model <= OCL_MOTION_HOMOGRAPHY;
}

/* The name in properties, metas and JSON, or NULL past the last model. */
const char *ocl_motion_model_get_name (OclMotionModel model);

/* The motion after this frame went through @mapping and the previous one through @earlier. A
 * reference picture stays as it is. The model widens if it can no longer describe the motion. */
OclMotion ocl_motion_map (const OclMotion *motion, const OclMapping *mapping,
                          const OclMapping *earlier);
