/* Follows a stream's image-orientation tag, for an element with the property video-direction. Only
 * the streaming thread calls these. */
#pragma once

#include <gst/video/video.h>

typedef struct {
  /* What the last tag of each scope asked for. A stream's own tag overrides the container's. */
  GstVideoOrientationMethod stream, global;
  gboolean has_stream_tag;
  /* Downstream was told that the frames are upright. */
  gboolean resets_tag;
} GstClOrientation;

/* Takes an @event from the sink pad, and returns the one to pass on. */
GstEvent *gst_cl_orientation_take_event (GstClOrientation *orientation, GstPad *sinkpad,
                                         GstEvent *event, GstVideoOrientationMethod direction);

/* Sends the tags again if @direction has changed to or from auto since they passed. */
void gst_cl_orientation_update_tags (GstClOrientation *orientation, GstPad *sinkpad, GstPad *srcpad,
                                     GstVideoOrientationMethod direction);

/* The OCL_FLIP_X, OCL_FLIP_Y and OCL_TRANSPOSE that carry out @direction. */
int gst_cl_orientation_resolve (const GstClOrientation *orientation,
                                GstVideoOrientationMethod direction);
