/* How the overlay shows a tag. */
#pragma once

#include "opencl/geometry/tags/tag.h"

typedef struct {
  int outline, axes[3]; /* Indexes into the palette. */
} OclTagColors;

/* Appends the outline, id and axes to a GArray of OclMark. The z axis needs a pose and a @camera,
 * which may be NULL. */
void ocl_tag_add_marks (GArray *marks, const OclTag *tag, const OclCamera *camera,
                        OclTagColors colors);
