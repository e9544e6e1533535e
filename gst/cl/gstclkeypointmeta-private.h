#pragma once

#include "gst/cl/gstclkeypointmeta.h"
#include "opencl/runtime/image.h"

/* From one picture's pixel centres to another's, of this size:
 * x' = xx * x + xy * y + x0, y' = yx * x + yy * y + y0. */
typedef struct {
  double xx, xy, x0;
  double yx, yy, y0;
  int width, height;
} GstClMapping;

/* Stretches a picture of the first size over @content, a part of one of the second size. */
GstClMapping gst_cl_mapping_stretch (int in_width, int in_height, OclRect content, int out_width,
                                     int out_height);

/* Registers the meta, the first time. */
const GstMetaInfo *gst_cl_keypoint_meta_get_info (void);

/* The meta's fields, or NULL where there is none. */
GstStructure *gst_cl_keypoint_meta_peek (GstBuffer *buffer);

/* Gives @to the keypoints of @from, moved by @mapping. */
gboolean gst_cl_keypoint_meta_map (GstBuffer *to, GstBuffer *from, const GstClMapping *mapping,
                                   GError **error);
