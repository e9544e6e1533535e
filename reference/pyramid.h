#pragma once

#include "reference/image.h"

typedef enum { REF_CONVENTION_OPENCV, REF_CONVENTION_ACL } RefConvention;

/* The level below @parent. */
RefImage *ref_pyramid_down (const RefImage *parent, RefConvention convention, RefBorder border,
                            double border_value);

/* Sample x of the level below a side of @size is centred on 2x plus this. */
int ref_pyramid_centre (int size, RefConvention convention);

/* With an undefined border: the valid rectangle of the level below @parent, whose own is @valid. */
RefRect ref_pyramid_shrink_valid (const RefImage *parent, RefRect valid, RefConvention convention);
