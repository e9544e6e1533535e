/* Dense stereo: the disparity of every pixel of a rectified pair, by semi-global matching.
 * docs/arithmetic/maps.md defines the result. */
#pragma once

#include "kernels/dense/disparity_types.h"
#include "opencl/geometry/camera/rig.h"
#include "opencl/runtime/image.h"

typedef struct {
  /* Both ends are found. They are in order, and at most OCL_DISPARITY_MAX_RANGE apart. */
  int min_disparity, max_disparity;
  int output; /* One of the OCL_MAP_ macros. */
  OclRig rig; /* For depths and points. */
} OclDisparityParams;

/* The bytes of device memory that views of this size need, besides themselves and the map. */
guint64 ocl_disparity_get_memory (const OclDevice *device, int width, int height,
                                  const OclDisparityParams *params);
/* Fails with OCL_ERROR_NO_MEMORY, and says how much is needed, if @device cannot hold that. */
gboolean ocl_disparity_check_memory (const OclDevice *device, int width, int height,
                                     const OclDisparityParams *params, GError **error);

/* Only enqueues, and relies on that check. The views are planes of uint8 that have the size of
 * @map. That has one channel of float32, or three for points; depths may also be uint16, which
 * gives millimetres. */
gboolean ocl_disparity (OclQueue *queue, const OclImage *left, const OclImage *right,
                        const OclDisparityParams *params, const OclImage *map, GError **error);
