/* What the caps of a conversion's two sides mean for HDR video. */
#pragma once

#include "gst/cl/gstclframeinfo-private.h"

/* Whether the frames are PQ or HLG. */
gboolean gst_cl_is_hdr (const GstClFrameInfo *info);

/* Leaves @map all zeros where the two sides have the same kind of transfer function. Fails for any
 * change but from HDR to SDR. */
gboolean gst_cl_plan_tone_map (const GstClFrameInfo *in, const GstClFrameInfo *out, OclToneMap *map,
                               GError **error);

/* Gives the video @out of @format a colorimetry, if downstream left that open and the input is HDR.
 * RGB and gray of 8 bits become SDR if @tone_maps, and all else stays HDR. */
void gst_cl_fixate_hdr (GstStructure *out, const GstVideoFormatInfo *format, const GstStructure *in,
                        const GstClFrameInfo *in_info, gboolean tone_maps);
