/* Gaussian pyramids. */
#pragma once

#include "opencl/runtime/image.h"

#define OCL_MAX_LEVELS 16

typedef enum { OCL_CONVENTION_OPENCV, OCL_CONVENTION_ACL } OclConvention;

typedef struct {
  int levels; /* Counting the input. */
  OclConvention convention;
  OclBorder border;
  double border_value;
} OclPyramidParams;

typedef struct {
  OclImage image;
  /* The samples that owe nothing to an undefined border. */
  OclRect valid;
  /* Pixel x of level n is centred on pixel (x << n) + origin_x of level 0. */
  int origin_x, origin_y;
} OclLevel;

/* Holds references to its images; all zeros is an empty pyramid. */
typedef struct {
  int n_levels;
  OclLevel levels[OCL_MAX_LEVELS];
} OclPyramid;

/* Enqueues the levels below @base, which becomes level 0. @base has no subsampling, and a depth of
 * uint8, uint16, int16 or float32. Each new level has @base's format and a buffer of its own,
 * packed with @alignment. */
gboolean ocl_pyramid_build (OclPyramid *pyramid, OclQueue *queue, const OclImage *base,
                            const OclPyramidParams *params, int alignment, GError **error);

void ocl_pyramid_copy (OclPyramid *copy, const OclPyramid *pyramid);
void ocl_pyramid_clear (OclPyramid *pyramid);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (OclPyramid, ocl_pyramid_clear)
