/* Helpers for negotiation. Elements work on "plain" caps, which have no memory features and give a
 * tensor's shape only by width, height, channels and layout. The caps on pads are in the "full"
 * form, which adds the memory features and NNStreamer's dimensions. */
#pragma once

#include "gst/base/gstclformats.h"
#include "gst/cl/gstclframeinfo-private.h"
#include "gst/cl/gstcltensor-private.h"

#define GST_CL_SIZE_RANGE "(int) [1, " G_STRINGIFY (OCL_MAX_SIDE) "]"

#define GST_CL_VIDEO_CAPS_OF(formats)                                                              \
  "video/x-raw, format=(string) " formats ", width=" GST_CL_SIZE_RANGE                             \
  ", height=" GST_CL_SIZE_RANGE ", framerate=" GST_VIDEO_FPS_RANGE
#define GST_CL_TENSOR_CAPS_OF(types)                                                               \
  GST_CL_TENSOR_MEDIA_TYPE ", format=(string) static, num_tensors=(int) 1, types=(string) " types  \
                           ", framerate=" GST_VIDEO_FPS_RANGE

#define GST_CL_VIDEO_CAPS GST_CL_VIDEO_CAPS_OF ("{ " GST_CL_VIDEO_FORMATS " }")
#define GST_CL_TENSOR_CAPS                                                                         \
  GST_CL_TENSOR_CAPS_OF ("{ uint8, int8, uint16, int16, int32, float32, float64, float16 }")
#define GST_CL_FRAME_CAPS GST_CL_VIDEO_CAPS "; " GST_CL_TENSOR_CAPS

/* One channel: what clsplit gives and clmerge takes. */
#define GST_CL_PLANE_CAPS GST_CL_VIDEO_CAPS_OF ("{ GRAY8, GRAY16_LE }") "; " GST_CL_TENSOR_CAPS

/* Adds a pad template that has the plain @caps in system memory and on the device. */
void gst_cl_class_add_pad (gpointer element_class, const char *name, GstPadDirection direction,
                           GstPadPresence presence, const char *caps, GType pad_type);

/* Leaves out tensors whose two descriptions disagree. */
GstCaps *gst_cl_caps_to_plain (const GstCaps *caps);

/* The full form of @plain, as far as @filter (or NULL) allows, in @filter's order and spelling. */
GstCaps *gst_cl_caps_from_plain (const GstCaps *plain, GstCaps *filter, gboolean device_first);

/* Completes the fixed, plain @choice from the first of the full-form @allowed that it fits. */
GstCaps *gst_cl_caps_finish (const GstCaps *choice, GstCaps *allowed);

/* The first of the plain @candidates that @pad's peer takes, fixed and complete; or NULL. */
GstCaps *gst_cl_caps_negotiate (GstPad *pad, const GstCaps *candidates);

/* Fails, naming the field to use, if the @caps of a peer that refused ours say type or dimension.
 */
gboolean gst_cl_caps_check_spelling (const GstCaps *caps, GError **error);

/* Answers a caps query with @plain, or an accept-caps query by it. */
gboolean gst_cl_caps_answer (GstQuery *query, const GstCaps *plain);

/* Whether a caps query offers nothing but fixed choices. Then the answer has the order of that
 * filter, and an element need not ask further on what is preferred there. */
gboolean gst_cl_query_has_fixed_choices (GstQuery *query);

/* The plain caps of a pad's template. */
GstCaps *gst_cl_pad_get_plain_template (GstPad *pad);

gboolean gst_cl_caps_are_on_device (const GstCaps *caps);

/* The values of a field that is a string or a list of them, valid while @structure is. */
GPtrArray *gst_cl_structure_get_strings (const GstStructure *structure, const char *field);
/* Copies a field, if @from has it. */
void gst_cl_structure_copy_field (GstStructure *to, const char *to_field, const GstStructure *from,
                                  const char *from_field);
