/* ORB features: FAST corners on the levels of a pyramid, each with an angle and a descriptor of 256
 * bits. The device does all the work, and the host reads the chosen features back once and puts
 * them in order. docs/arithmetic/orb.md defines the result. */
#pragma once

#include "kernels/matching/orb_types.h"
#include "opencl/geometry/keypoints/keypoints.h"
#include "opencl/runtime/image.h"

/* Every cell has a list of its own, so their number is limited. */
#define OCL_ORB_MAX_GRID 256

typedef struct {
  int levels;          /* 1 to OCL_ORB_MAX_LEVELS */
  double scale_factor; /* Above 1. */

  /* The rest is only for ocl_orb_find(). */
  int max_features;   /* 0 is all. */
  int fast_threshold; /* 0 to 254 */
  /* Where features may lie. It may reach outside the picture. */
  OclRect area;
  /* NULL, or a plane of uint8 of the picture's size that is not 0 where they may lie. */
  const OclImage *mask;
  /* The picture is cut into cells that keep so many features each. 0 in any of them is off. */
  int grid_columns, grid_rows, cell_features;
} OclOrbParams;

/* The memory that one thread's searches reuse from frame to frame. */
typedef struct OclOrb OclOrb;

OclOrb *ocl_orb_new (OclQueue *queue);
void ocl_orb_free (OclOrb *orb);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (OclOrb, ocl_orb_free)

/* The features of @gray, one plane of uint8 with a step of 1, the strongest first. The set has the
 * columns angle, size and descriptor. Blocks. */
OclKeypoints *ocl_orb_find (OclOrb *orb, const OclImage *gray, const OclOrbParams *params,
                            GError **error);

/* A new set of those @points that lie in the picture, with these three columns added or replaced.
 * Each is described on its own level, or on the last one if there are fewer. Blocks. */
OclKeypoints *ocl_orb_describe (OclOrb *orb, const OclImage *gray, const OclOrbParams *params,
                                const OclKeypoints *points, GError **error);
