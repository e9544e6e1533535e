/* The mask that `clmask mode=keypoints` attaches to a frame, for detectors and trackers further on.
 *
 * It follows the picture through elements that convert, scale, crop or warp it. If a frame has
 * several masks, a point must lie in all of them. Where an element has dropped the mask or changed
 * the picture in an unknown way, the frame counts as having none, and the @element that asks for it
 * posts a warning, once. */
#pragma once

#include "gst/cl/gstclframe-private.h"
#include "opencl/geometry/keypoints/keypoints.h"

GType gst_cl_mask_meta_api_get_type (void);

/* Attaches @plane to a writable buffer. It is one channel of uint8 from ocl_image_allocate(), has
 * the size of the visible picture, and is never written again, so any number of frames share it. */
void gst_cl_mask_meta_add (GstBuffer *buffer, const OclImage *plane);

/* Sets @mask, which is for ocl_image_clear(), to one plane of uint8 of the frame's size on the
 * frame's device. It is not zero where points are allowed. Without a mask, its width is 0. This
 * does not block. */
gboolean gst_cl_frame_read_mask (const GstClFrame *frame, gpointer element, OclImage *mask,
                                 GError **error);

/* The @keypoints whose nearest pixel lies in the frame's mask, with their columns. If that is all
 * of them, as it is without a mask, the result is another reference to the same set. The first call
 * for a picture of the mask reads it to the host, so a still mask blocks only once. */
OclKeypoints *gst_cl_frame_apply_mask (const GstClFrame *frame, gpointer element,
                                       OclKeypoints *keypoints, GError **error);
