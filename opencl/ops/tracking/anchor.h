/* Keeps tracks from sliding. A step from frame to frame has a small error, and those add up. So
 * each track is then aligned with the patch at which it began, its anchor, which stays on the
 * device. */
#pragma once

#include "opencl/ops/tracking/track.h"

/* All zeros is none. A frame never changes them, but makes the next ones. */
typedef struct {
  OclKeypoints *tracks; /* Whose anchors these are, by rising id. */
  OclBuffer *buffer;
} OclAnchors;

/* Enqueues the alignment of the @tracks, whose ids rise, and makes @next, which is all zeros. They
 * lay in the picture @from, and ocl_track() is finding their @steps into @to. A track that has no
 * anchor yet takes it from @from. Returns a buffer like @steps, with the corrected positions. */
OclBuffer *ocl_anchors_align (const OclAnchors *anchors, OclAnchors *next, OclQueue *queue,
                              const OclImage *from, const OclImage *to, OclKeypoints *tracks,
                              OclBuffer *steps, GError **error);

void ocl_anchors_clear (OclAnchors *anchors);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (OclAnchors, ocl_anchors_clear)
