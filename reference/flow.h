#pragma once

#include "reference/image.h"

/* The x and y by which each pixel of @before moved to reach @after, as float32. Only their first
 * channels count, which are uint8. */
RefImage *ref_flow (const RefImage *before, const RefImage *after, bool is_fast);
