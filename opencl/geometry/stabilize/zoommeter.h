/* Finds the smallest zoom that serves a clip, by planning its path at several zooms side by side.
 */
#pragma once

#include "opencl/geometry/stabilize/path.h"

#define OCL_ZOOM_TRIALS 8

/* All zeros has seen no frame. */
typedef struct {
  OclPath *paths[OCL_ZOOM_TRIALS];
  double shake[OCL_ZOOM_TRIALS]; /* Summed over the frames, in units a second. */
  double seconds;
} OclZoomMeter;

/* Takes the next frame, as ocl_path_plan() and ocl_path_advance() do. It ignores the zoom. */
void ocl_zoom_meter_add (OclZoomMeter *meter, const GArray *frames, const OclPathParams *params);

/* The zoom beyond which the frames so far would get little steadier, from 1 to 1.3. */
double ocl_zoom_meter_read (const OclZoomMeter *meter);

void ocl_zoom_meter_clear (OclZoomMeter *meter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (OclZoomMeter, ocl_zoom_meter_clear)
