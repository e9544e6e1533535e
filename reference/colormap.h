/* The colours of a map, as docs/arithmetic/maps.md defines them. */
#pragma once

#include "reference/image.h"

/* @map has one or two channels of float32. The result is RGB, or with @n_channels 4, opaque RGBA.
 */
RefImage *ref_colormap (const RefImage *map, double low, double high, int n_channels);
