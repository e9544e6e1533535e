/* Connected components of pixels that are joined to their four neighbours. */
#pragma once

#include "reference/image.h"

#define REF_NO_COMPONENT UINT32_MAX

/* Neighbours are joined if they differ by at most @tolerance and neither is @invalid. Both arrays
 * have an entry for each pixel, at y * width + x. A label is the index of its component's first
 * pixel, and @sizes holds the number of pixels there. */
void ref_components (const RefImage *image, int tolerance, int invalid, uint32_t *labels,
                     uint32_t *sizes);
