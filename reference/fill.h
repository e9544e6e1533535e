#pragma once

#include "reference/image.h"

/* @value in the samples whose top-left pixel lies in @area, and @in elsewhere. */
RefImage *ref_fill (const RefImage *in, RefRect area, const double value[REF_MAX_CHANNELS]);
