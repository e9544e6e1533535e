/* A square marker that was found in a picture. */
#pragma once

#include "opencl/geometry/camera/camera.h"
#include "opencl/geometry/math/rigid.h"
#include "opencl/geometry/tags/family.h"

typedef struct {
  const OclTagFamily *family;
  guint id, hamming;
  OclPoint corners[4]; /* Of the black square, clockwise from its top left as it is printed. */

  /* The side of the black square. It is 0 if the tag has no pose. */
  double size;
  /* X_camera = pose (X_tag). The origin is the tag's middle, x goes right, y down and z into it. */
  OclRigid pose;
  /* This pose's error over that of the other one that a flat square allows, or 0 without another.
   */
  double ambiguity;
} OclTag;

/* The mean of the corners. */
OclPoint ocl_tag_get_centre (const OclTag *tag);

/* Moves @tag into the picture that @mapping makes. Fails if it is not in that picture. */
gboolean ocl_tag_map (OclTag *tag, const OclMapping *mapping);

/* Gives @tag the pose of a square of @size. It gets none if a corner has no ray. */
void ocl_tag_find_pose (OclTag *tag, const OclCamera *camera, double size);
