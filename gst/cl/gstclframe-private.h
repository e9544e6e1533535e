/* An input frame: checks a buffer against its caps and metas, and gives kernels its planes. */
#pragma once

#include "gst/cl/gstclcontext-private.h"
#include "gst/cl/gstclframeinfo-private.h"

/* In GStreamer's default layout, rows of gray and packed RGB start at multiples of this. */
#define GST_CL_VIDEO_ROW_ALIGNMENT 4

/* It borrows the context, the info and the buffer. */
typedef struct {
  GstClContext *context;
  const GstClFrameInfo *info;
  GstBuffer *buffer;
  /* The visible picture. Offsets count from the buffer's first byte. */
  OclImage layout;

  /*< private >*/
  OclImage planes; /* Those on the device so far. */
  gboolean has_new_copy;
  OclImage luma;
} GstClFrame;

/* Fails if the buffer has the wrong size or a meta points outside it. Touches no pixel. */
gboolean gst_cl_frame_open (GstClFrame *frame, GstClContext *context, const GstClFrameInfo *info,
                            GstBuffer *buffer, GError **error);
void gst_cl_frame_clear (GstClFrame *frame);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstClFrame, gst_cl_frame_clear)

/* The visible picture, valid until @frame is cleared. Only the planes that hold the @channels (a
 * bit each) have a buffer, and only they will cross to the device. */
const OclImage *gst_cl_frame_read (GstClFrame *frame, guint channels, GError **error);

/* A video's luma as one plane of uint8, valid until @frame is cleared. */
const OclImage *gst_cl_frame_read_luma (GstClFrame *frame, GError **error);
/* The same of any @image in @info's format, or one that is luma already. @luma is for
 * ocl_image_clear(). */
gboolean gst_cl_get_luma (OclQueue *queue, const GstClFrameInfo *info, const OclImage *image,
                          OclImage *luma, GError **error);

/* Attaches the planes that were copied from foreign memory to the buffer, which is writable, so
 * that later elements need not upload them again. */
void gst_cl_frame_attach_copy (GstClFrame *frame);

/* Fails if a crop makes the picture smaller or larger than its caps say. */
gboolean gst_cl_frame_check_size (const GstClFrame *frame, GError **error);

/* The bytes of a plane, from the lowest to just past the highest. A negative stride runs backwards.
 */
typedef struct {
  gssize start, end;
} GstClExtent;

GstClExtent gst_cl_plane_get_extent (const OclImage *layout, int plane);

/* All zeros where there is no crop meta. */
OclRect gst_cl_buffer_get_crop (GstBuffer *buffer);
