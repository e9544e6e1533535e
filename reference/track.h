/* Pyramidal Lucas-Kanade, as docs/arithmetic.md defines it. */
#pragma once

#include "reference/window.h"

typedef struct {
  const RefImage *gray;
  /* Pixel x of level n is centred on pixel (x << n) + origin_x of level 0. */
  int origin_x, origin_y;
} RefTrackLevel;

/* Moves @position from one pyramid to the other through all @n_levels. Returns false if it is lost.
 */
bool ref_track (const RefTrackLevel *from, const RefTrackLevel *to, int n_levels, int window_size,
                float max_error, RefPosition *position);
