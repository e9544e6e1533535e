/* A GPU's way from a search's candidates to its corners. The device applies the minimum distance,
 * sorts, and refines the positions, so the host waits once and reads little but the final list. */
#pragma once

#include "kernels/corners/corner_types.h"
#include "opencl/ops/corners/harris.h"

/* What a search has left on the device. */
typedef struct {
  OclSearch search;
  OclBuffer *list, *slices;
} OclCandidates;

/* The memory that one thread reuses from frame to frame. */
typedef struct OclThinner OclThinner;

OclThinner *ocl_thinner_new (OclQueue *queue);
void ocl_thinner_free (OclThinner *thinner);

/* Whether the device can make this selection, and sooner than the host. */
gboolean ocl_thinner_can_select (const OclDevice *device, const OclSelectionParams *params);

/* Appends the corners among the @candidates of @gray to @keypoints, and fills @summary. If there
 * are too many for the device, it appends nothing and @summary says so. Blocks. */
gboolean ocl_thinner_select (OclThinner *thinner, const OclCandidates *candidates,
                             const OclImage *gray, const OclHarrisParams *params, GArray *keypoints,
                             OclCornerHeader *summary, GError **error);
