/* Negotiation for the elements that turn video into maps, or maps into video. */
#pragma once

#include "gst/base/gstclcaps.h"

/* For a filter's transform_caps(). Video in the plain @caps becomes @maps, and a map becomes video
 * of any format. The size and the frame rate stay. */
GstCaps *gst_cl_caps_swap_video_and_maps (const GstCaps *caps, GstStaticCaps *maps);
