/* Draws a camera's path from above, as SVG. */
#pragma once

#include <glib.h>

typedef struct {
  /* In metres, from where the camera started. */
  double right, ahead;
  gboolean is_lost;
} PlotPoint;

/* @points are of PlotPoint. */
GBytes *plot_draw (const GArray *points);
