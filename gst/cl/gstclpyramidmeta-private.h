#pragma once

#include "gst/cl/gstclframe-private.h"
#include "gst/cl/gstclpyramidmeta.h"
#include "opencl/ops/tracking/pyramid.h"

typedef struct {
  GstClContext *context;
  /* The caps of level 0. The other levels differ only in their size. */
  GstCaps *caps;
  /* Level 0 may lie in the frame's own memory, which its pool will hand out again: to keep that
   * level for longer than the buffer, copy it. */
  OclPyramid pyramid;
} GstClLevels;

GType gst_cl_pyramid_meta_api_get_type (void);

/* Attaches a copy of @attached to a writable buffer, in place of any other. */
void gst_cl_pyramid_meta_set (GstBuffer *buffer, const GstClLevels *attached);
void gst_cl_pyramid_meta_remove (GstBuffer *buffer);

/* The frame's pyramid, if it still shows the frame and the frame's device has it. */
const GstClLevels *gst_cl_pyramid_meta_find (const GstClFrame *frame);

/* Whether there are levels, and they are the luma as gst_cl_frame_read_luma() gives it. */
gboolean gst_cl_levels_are_gray (const GstClLevels *attached);

/* A level as a frame in the default layout. @reporter is as for gst_cl_memory_new_buffer(). */
GstBuffer *gst_cl_levels_get_buffer (const GstClLevels *attached, int level, GstElement *reporter,
                                     GError **error);

/* The alignment that gives levels the default layout of @caps. */
int gst_cl_levels_get_alignment (const GstCaps *caps);
/* @caps with the size of a level of a frame of this size. */
GstCaps *gst_cl_levels_get_caps (const GstCaps *caps, int width, int height, int level);
