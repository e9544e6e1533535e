#include "opencl/geometry/stabilize/zoommeter.h"

#include "opencl/geometry/stabilize/consensus.h"

/* A zoom serves if, beyond what the largest one leaves, it leaves this share of the shake, and this
 * acceleration in units a second squared, which nobody sees. */
#define LEFT_SHARE 0.02
#define UNSEEN_SHAKE 50

static const double zooms[OCL_ZOOM_TRIALS] = { 1, 1.015, 1.035, 1.06, 1.1, 1.15, 1.22, 1.3 };

void
ocl_zoom_meter_add (OclZoomMeter *meter, const GArray *frames, const OclPathParams *params)
{
  OclPathParams trial = *params;

  for (int i = 0; i < OCL_ZOOM_TRIALS; i++) {
    if (!meter->paths[i])
      meter->paths[i] = ocl_path_new ();
    trial.zoom = zooms[i];
    ocl_path_plan (meter->paths[i], frames, &trial);
    meter->shake[i] +=
        ocl_path_get_shake (meter->paths[i]) / ocl_get_unit (params->width, params->height);
    ocl_path_advance (meter->paths[i]);
  }
  meter->seconds += g_array_index (frames, OclPathFrame, 0).interval;
}

double
ocl_zoom_meter_read (const OclZoomMeter *meter)
{
  const double *shake = meter->shake;
  double enough =
      shake[OCL_ZOOM_TRIALS - 1] + LEFT_SHARE * shake[0] + UNSEEN_SHAKE * meter->seconds;
  int i = 0;

  while (shake[i] > enough)
    i++;
  if (i == 0)
    return zooms[0];
  return zooms[i] - (zooms[i] - zooms[i - 1]) * (enough - shake[i]) / (shake[i - 1] - shake[i]);
}

void
ocl_zoom_meter_clear (OclZoomMeter *meter)
{
  for (int i = 0; i < OCL_ZOOM_TRIALS; i++)
    g_clear_pointer (&meter->paths[i], ocl_path_free);
  *meter = (OclZoomMeter){ 0 };
}
