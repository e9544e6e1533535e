/* Corner refinement, as docs/arithmetic.md defines it. */
#pragma once

#include "reference/window.h"

RefPosition ref_subpixel_refine (const RefImage *gray, RefPosition start);
