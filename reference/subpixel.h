/* Corner refinement, as docs/arithmetic/corners.md defines it. */
#pragma once

#include "reference/window.h"

RefPosition ref_subpixel_refine (const RefImage *gray, RefPosition start);
