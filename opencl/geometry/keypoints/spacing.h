/* A bit for each pixel of a picture, set where a kept point is too near. A test is one load, and
 * since kept points' discs hardly overlap, painting them all is linear in the picture's size. */
#pragma once

#include <glib.h>

/* All zeros is a valid start. Bits lie in strips 32 pixels wide, so a disc takes few cache lines.
 */
typedef struct {
  int width, height;
  double distance;
  int reach_x, reach_y;
  guint32 *bits;
  guint32 *disc;
} OclSpacing;

/* Forgets all points. From now on a pixel is blocked if it is nearer than @distance to one. */
void ocl_spacing_reset (OclSpacing *spacing, int width, int height, double distance);
void ocl_spacing_clear (OclSpacing *spacing);

/* Blocks the pixels around a kept point, which must lie in the picture. */
void ocl_spacing_add (OclSpacing *spacing, int x, int y);

static inline gboolean
ocl_spacing_blocks (const OclSpacing *spacing, int x, int y)
{
  return (spacing->bits[(gsize) (x >> 5) * spacing->height + y] >> (x & 31) & 1) != 0;
}
