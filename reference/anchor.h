/* The alignment of a track with the patch at which it began, as docs/arithmetic/tracking.md defines
 * it. */
#pragma once

#include "reference/window.h"

#define REF_ANCHOR_SIDE 16
#define REF_ANCHOR_UNKNOWNS 8

/* All zeros is none. */
typedef struct {
  int lives;
  int warp[2][2];
  int64_t patterns[REF_ANCHOR_UNKNOWNS][REF_ANCHOR_SIDE * REF_ANCHOR_SIDE];
} RefAnchor;

/* Corrects @position, to which a track was followed in @to from @start in @from, and brings its
 * @anchor up to date. */
void ref_anchor (RefAnchor *anchor, const RefImage *from, const RefImage *to, RefPosition start,
                 RefPosition *position);
