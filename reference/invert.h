#pragma once

#include "reference/image.h"

/* Inverts the bits of the @channels, which have a bit each. */
RefImage *ref_invert (const RefImage *in, unsigned channels);
