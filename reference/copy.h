#pragma once

#include "reference/image.h"

/* The copy has no phase: each of its samples is the one that holds that sample's top-left pixel. */
RefImage *ref_copy (const RefImage *in);

/* The top 8 bits of channel @c, which is unsigned and not subsampled. */
RefImage *ref_copy_top_bits (const RefImage *in, int c);
