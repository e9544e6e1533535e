#pragma once

#include "gst/cl/gstclcropmeta.h"
#include "gst/cl/gstclcustommeta-private.h"
#include "gst/cl/gstclregions-private.h"
#include "opencl/ops/pixels/convert.h"

extern GstClCustomMetaType gst_cl_crop_meta;

/* A run of a frame's regions, and what became of each. */
typedef struct {
  const OclImage *frame, *slot;
  guint first, count, total;
  const GstClRegion *regions;
  const OclCrop *crops;
} GstClCropBatch;

void gst_cl_crop_meta_write (GstBuffer *buffer, const GstClCropBatch *batch);
