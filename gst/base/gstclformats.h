/* The video formats that the elements take: all whose samples are whole bytes or 16-bit words at a
 * fixed distance from each other. That leaves out bit-packed, tiled and palette formats.
 *
 * The list is written out because GstVideoFormatInfo alone cannot be trusted to select them: it
 * gives wrong offsets for several. tests/pipelines/formats.c holds each one to GStreamer's own
 * packing code. */
#pragma once

#include <gst/gst.h>

/* The common ones come first, because a source takes the first format that it is offered. */
#define GST_CL_COMMON_FORMATS                                                                      \
  "I420, NV12, YV12, NV21, Y42B, NV16, YUY2, UYVY, Y444, AYUV, Y41B, RGB, BGR, RGBx, BGRx, "       \
  "xRGB, xBGR, RGBA, BGRA, ARGB, ABGR, RGBP, BGRP, GBR, GBRA, I420_10LE, P010_10LE, I422_10LE, "   \
  "Y444_10LE, RGBA64_LE, ARGB64, GRAY8, GRAY16_LE, GRAY16_BE"

#define GST_CL_FORMATS_OF_1_22                                                                     \
  ", A420, AV12, VUYA, NV61, NV24, YVYU, VYUY, v308, IYU2, YUV9, YVU9, A420_10LE, A422_10LE, "     \
  "A444_10LE, Y210, GBR_10LE, GBRA_10LE, I420_12LE, I422_12LE, Y444_12LE, P012_LE, Y212_LE, "      \
  "Y412_LE, GBR_12LE, GBRA_12LE, P016_LE, Y444_16LE, v216, AYUV64, BGRA64_LE, ARGB64_LE, "         \
  "ABGR64_LE, I420_10BE, I422_10BE, Y444_10BE, P010_10BE, A420_10BE, A422_10BE, A444_10BE, "       \
  "GBR_10BE, GBRA_10BE, I420_12BE, I422_12BE, Y444_12BE, P012_BE, Y212_BE, Y412_BE, GBR_12BE, "    \
  "GBRA_12BE, P016_BE, Y444_16BE, RGBA64_BE, BGRA64_BE, ARGB64_BE, ABGR64_BE"

#if GST_CHECK_VERSION(1, 24, 0)
#define GST_CL_FORMATS_OF_1_24                                                                     \
  ", A422, A444, RBGA, A420_12LE, A422_12LE, A444_12LE, A420_16LE, A422_16LE, A444_16LE, "         \
  "GBR_16LE, A420_12BE, A422_12BE, A444_12BE, A420_16BE, A422_16BE, A444_16BE, GBR_16BE"
#else
#define GST_CL_FORMATS_OF_1_24 ""
#endif

#if GST_CHECK_VERSION(1, 26, 0)
#define GST_CL_FORMATS_OF_1_26 ", GRAY10_LE16, Y216_LE, Y416_LE, Y216_BE, Y416_BE"
#else
#define GST_CL_FORMATS_OF_1_26 ""
#endif

#define GST_CL_VIDEO_FORMATS                                                                       \
  GST_CL_COMMON_FORMATS GST_CL_FORMATS_OF_1_22 GST_CL_FORMATS_OF_1_24 GST_CL_FORMATS_OF_1_26
