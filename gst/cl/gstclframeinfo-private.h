/* What fixed caps, of video or of tensors, say about a frame. */
#pragma once

#include "opencl/ops/pixels/color.h"

#include <gst/video/video.h>

typedef struct {
  gboolean is_tensor;
  gboolean is_planar_tensor;
  /* A Bayer mosaic counts as gray video, whose first red pixel is at these coordinates. */
  gboolean is_bayer;
  int red_x, red_y;
  GstVideoInfo video; /* Only for video. */
  /* GStreamer's default layout, with no buffers, and its size in bytes. */
  OclImage layout;
  gsize size;
} GstClFrameInfo;

gboolean gst_cl_frame_info_from_caps (GstClFrameInfo *info, const GstCaps *caps, GError **error);

OclFormat gst_cl_format_from_video (const GstVideoFormatInfo *video);

/* Such as "NV12 640x480" or "float32 224x224x3", for messages. */
char *gst_cl_frame_info_describe (const GstClFrameInfo *info);

/* What the samples of a video mean. */
OclColor gst_cl_frame_info_get_color (const GstClFrameInfo *info);

/* Whether @buffer is an interlaced frame whose fields can be processed separately into a new frame
 * of @out, as opencl/ops/pixels/fields.h asks. */
gboolean gst_cl_can_separate_fields (GstBuffer *buffer, const GstClFrameInfo *in,
                                     const GstClFrameInfo *out);

/* The width of a pixel over its height. */
double gst_cl_frame_info_get_pixel_aspect (const GstClFrameInfo *info);
