/* Where the points of one picture lie in a picture that was made from it: after scaling, cropping,
 * rotating, warping or undistorting. Kernels and metas follow the same mapping. Whole numbers are
 * pixel centres. */
#pragma once

#include "opencl/geometry/camera/lens.h"
#include "opencl/geometry/math/rect.h"
#include "opencl/geometry/math/rowshifts.h"

/* Made by the functions below. Only @window may be changed afterwards. */
typedef struct {
  /* From the input's pixels to the output's or, with a lens, from the input's rays. */
  OclMatrix matrix, inverse;
  int width, height; /* Of the output. */
  /* Points that land outside this part of the output are dropped. With no width, none is. */
  OclRect window;

  gboolean has_lens;
  OclLens lens;
  /* The input's camera matrix, from distorted rays to pixels. */
  OclMatrix camera, camera_inverse;
  /* From the axes of the input's camera to those of the output's. It is part of @matrix. */
  OclMatrix rotation;

  /* A pixel of the output shows what would otherwise lie its row's shift away from it. */
  gboolean has_row_shifts;
  OclRowShifts row_shifts;
} OclMapping;

/* Stretches a picture of the first size over @content, a part of one of the second size. It drops
 * no point. */
OclMapping ocl_mapping_stretch (int in_width, int in_height, OclRect content, int out_width,
                                int out_height);
/* Keeps the part @rect of a picture. */
OclMapping ocl_mapping_crop (OclRect rect);
/* Any homography, into a picture of this size. Fails if it is singular or not finite. */
gboolean ocl_mapping_from_matrix (OclMapping *mapping, OclMatrix matrix, int width, int height);
/* From the picture of @in_camera and @lens to that of an ideal @out_camera, which is turned by
 * @rotation. Fails if a matrix is singular. */
gboolean ocl_mapping_from_lens (OclMapping *mapping, OclMatrix in_camera, const OclLens *lens,
                                OclMatrix rotation, OclMatrix out_camera, int width, int height);
/* Adds @shifts to a mapping. Neighbouring knots differ by less than half their distance, so that
 * the rows keep their order. */
void ocl_mapping_shift_rows (OclMapping *mapping, const OclRowShifts *shifts);

/* The result is not finite where the other picture has no such point: beyond a lens's fold, or
 * behind the horizon, where the matrix gives a third coordinate of 0 or less. */
OclPoint ocl_mapping_apply (const OclMapping *mapping, OclPoint point);
OclPoint ocl_mapping_apply_inverse (const OclMapping *mapping, OclPoint point);

gboolean ocl_mapping_is_affine (const OclMapping *mapping);
/* Whether every point stays where it is. The size may still differ. */
gboolean ocl_mapping_is_identity (const OclMapping *mapping);
/* The homography that is left when the lens's distortion and the rows' shifts are ignored. */
OclMatrix ocl_mapping_get_homography (const OclMapping *mapping);
