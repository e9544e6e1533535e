/* Gray pictures with tags whose corners are known. */
#pragma once

#include "opencl/geometry/tags/tag.h"
#include "tests/support/images.h"

/* An upright tag of this @side in pixels, turned clockwise about its middle (@x, @y). */
OclTag support_place_tag (OclTagFamilyId family, int id, double x, double y, double side,
                          double degrees);

/* Paints @tag with a white margin of one cell. The bits of @flipped come out wrong. */
void support_paint_tag (RefImage *gray, const OclTag *tag, guint64 flipped);

/* The largest distance between a corner of @a and the same corner of @b. */
double support_compare_corners (const OclTag *a, const OclTag *b);
