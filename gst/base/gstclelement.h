/* What all elements that use the device do, whichever class they derive from: the properties
 * device, device-name and stats, and the shared context. An element calls only the last four
 * functions, and its base class calls the others. */
#pragma once

#include "gst/base/gstclallocation.h"
#include "gst/base/gstclcapswatch.h"
#include "gst/base/gstclsettings.h"
#include "gst/cl/gstclerror-private.h"
#include "gst/cl/gstclframe-private.h"

#define GST_CL_AUTHORS "The gst-cl authors"

/* Takes over the base class's set_property and get_property. */
void gst_cl_element_class_init (gpointer base_class);
void gst_cl_element_init (gpointer element);

/* Gets and lets go of the context around @parent_class's change of state. */
GstStateChangeReturn gst_cl_element_change_state (GstElement *element, GstStateChange transition,
                                                  gpointer parent_class);

/* Whether @query asked for our context and got it. */
gboolean gst_cl_element_answer_context (gpointer element, GstQuery *query);

/* A new reference, for any thread. NULL if the element has not started. */
GstClContext *gst_cl_element_ref_context (gpointer element);

/* Valid in PAUSED and PLAYING, and not referenced. An element that uses no device has no queue. */
GstClContext *gst_cl_element_get_context (gpointer element);
OclQueue *gst_cl_element_get_queue (gpointer element);

/* For an element that would mix the two fields: fails if @frame is interlaced. The progressive
 * frames of a mixed stream pass. */
gboolean gst_cl_frame_check_progressive (const GstClFrame *frame, GError **error);

/* A frame in the default layout for kernels to fill. @image borrows from it. */
GstBuffer *gst_cl_element_new_frame (gpointer element, const GstClFrameInfo *info, OclImage *image,
                                     GError **error);
