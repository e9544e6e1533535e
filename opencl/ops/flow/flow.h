/* Dense optical flow: the motion of every pixel from one frame to the next, by dense inverse search
 * with variational refinement. docs/arithmetic/flow.md defines the result.
 *
 * Each frame is prepared once, and then serves as the later and as the earlier one of a pair. */
#pragma once

#include "opencl/runtime/image.h"

/* Enough for the largest frame. */
#define OCL_FLOW_MAX_LEVELS 11

typedef enum { OCL_FLOW_ACCURATE, OCL_FLOW_FAST } OclFlowPreset;

/* It shares no memory with the picture that it was made from. All zeros is no frame. */
typedef struct {
  int width, height;
  OclFlowPreset preset;
  OclImage contrasts[OCL_FLOW_MAX_LEVELS]; /* Only the levels that the preset uses have a buffer. */
} OclFlowFrame;

/* Fails, with the memory that is needed, if @device cannot hold the work and the map. */
gboolean ocl_flow_check_memory (const OclDevice *device, int width, int height,
                                OclFlowPreset preset, GError **error);

/* @luma is one plane of uint8. Clear @frame even if this fails. */
gboolean ocl_flow_frame_prepare (OclFlowFrame *frame, OclQueue *queue, const OclImage *luma,
                                 OclFlowPreset preset, GError **error);
void ocl_flow_frame_clear (OclFlowFrame *frame);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (OclFlowFrame, ocl_flow_frame_clear)

/* The frames have the size of @map, which has two channels of float32. If their presets differ,
 * the fast one applies. */
gboolean ocl_flow (OclQueue *queue, const OclFlowFrame *before, const OclFlowFrame *after,
                   const OclImage *map, GError **error);
