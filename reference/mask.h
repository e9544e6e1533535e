#pragma once

#include "reference/image.h"

/* @in where @mask is not 0, and elsewhere @background, or @value if that is NULL. @invert swaps
 * the two. A sample goes with its top-left pixel. */
RefImage *ref_mask (const RefImage *in, const RefImage *mask, const RefImage *background,
                    const double value[REF_MAX_CHANNELS], bool invert);
