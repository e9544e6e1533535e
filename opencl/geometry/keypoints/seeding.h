/* Chooses the corners that start new tracks. */
#pragma once

#include "opencl/geometry/keypoints/keypoints.h"

typedef struct {
  guint max_tracks; /* 0 is no limit. */
  /* Between a new track and all others. Less than a pixel counts as one. */
  double min_distance;
  /* No track starts in a cell of this grid that has @cell_tracks. A 0 in any of them is no grid. */
  int grid_columns, grid_rows, cell_tracks;
} OclSeedingParams;

/* Goes through the @corners in their order, and lists in @rows those that may join the @tracks.
 * @rows has room for all of them. Returns their number. */
guint ocl_choose_seeds (const OclKeypoints *tracks, const OclKeypoints *corners,
                        const OclSeedingParams *params, guint *rows);
