/* Takes reference images into GstBuffers and back. Video goes through GStreamer's own pack and
 * unpack functions, so byte layouts are checked against code that is not ours.
 *
 * Caps are strings here, as in a pipeline's description. */
#pragma once

#include "tests/support/images.h"

#include <gst/video/video.h>

#define SUPPORT_N_VIDEO_FORMATS support_count_video_formats ()
#define SUPPORT_N_TENSOR_TYPES 8

/* Each format costs an element a kernel, which takes about a second to build. So the list has one
 * format of each family, unless GST_CL_TEST_ALL_FORMATS is set. */
#define support_video_formats support_get_video_formats ()
const char *const *support_get_video_formats (void);
int support_count_video_formats (void);
/* In the order of RefDepth. */
extern const char *const support_tensor_types[SUPPORT_N_TENSOR_TYPES];

/* Fixed caps at 30 frames a second. Like g_intern_string()'s, these strings are never freed. */
const char *support_video_caps (const char *format, int width, int height);
const char *support_tensor_caps (const char *type, int channels, const char *layout, int width,
                                 int height);
const char *support_printf (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* Zeros, or noise: integers over their whole range, and floats within 1000 of 0. */
RefImage *support_blank_frame (const char *caps);
RefImage *support_random_frame (const char *caps);

typedef enum {
  SUPPORT_WHOLE = 0,
  SUPPORT_PADDED = 1 << 0,   /* Longer rows, given by a GstVideoMeta. */
  SUPPORT_CROPPED = 1 << 1,  /* Inside a larger picture, given by a crop meta. */
  SUPPORT_SEPARATE = 1 << 2, /* One memory a plane. */
  SUPPORT_VIEW = SUPPORT_PADDED | SUPPORT_CROPPED | SUPPORT_SEPARATE,
} SupportLayout;

/* In system memory, with no timestamps. Other bytes than @image's are noise. A tensor is always
 * whole. */
GstBuffer *support_pack (const RefImage *image, const char *caps, SupportLayout layout);

/* The visible picture. Fails the test if a buffer without a GstVideoMeta has another size than its
 * caps give. */
RefImage *support_unpack (GstSample *sample);
/* Fails the test unless @sample holds the bits of @expected. */
void support_assert_frame (GstSample *sample, const RefImage *expected, const char *what);
/* Fails the test unless @sample's caps have all the fields of @caps, with the same values. */
void support_assert_caps (GstSample *sample, const char *caps);

/* Makes @buffer frame number @index of a stream at 30 frames a second, and returns it. */
GstBuffer *support_stamp (GstBuffer *buffer, int index);
GstClockTime support_frame_time (int index);
