/* Pyramidal Lucas-Kanade, as docs/arithmetic/tracking.md defines it. */
#pragma once

#include "reference/window.h"

typedef struct {
  const RefImage *gray;
  /* Pixel x of level n is centred on pixel (x << n) + origin_x of level 0. */
  int origin_x, origin_y;
} RefTrackLevel;

#define REF_TRACK_LOST (-1)

/* Moves @position from one pyramid to the other, where it is expected at @guess. Returns the
 * match's similarity, from 0 to 15, or REF_TRACK_LOST. */
int ref_track (const RefTrackLevel *from, const RefTrackLevel *to, int n_levels, int window_size,
               float max_error, RefPosition guess, RefPosition *position);
