/* What all elements that use the device do, whichever class they derive from: the properties
 * device, device-name and stats, the shared context, and the pool offered upstream. The base
 * classes call these; an element makes none of these calls but the last three. */
#pragma once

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

/* Posts an error if @caps describe no frame, but only once: a pad offers refused caps again. */
gboolean gst_cl_element_read_caps (gpointer element, GstClFrameInfo *info, GstCaps *caps);

/* Whether @query asked for our context and got it. */
gboolean gst_cl_element_answer_context (gpointer element, GstQuery *query);

/* Offers a pool of pinned frames for video. An element that passes its input on gives its source
 * pad as @onward. It then asks for as many frames as downstream does, and only for metas that
 * downstream can take too. @n_held is how many input buffers it keeps between frames. */
gboolean gst_cl_element_propose_allocation_full (gpointer element, GstQuery *query, GstPad *onward,
                                                 guint n_held);
/* The same for an element that keeps none. */
gboolean gst_cl_element_propose_allocation (gpointer element, GstQuery *query, GstPad *onward);

/* Valid in PAUSED and PLAYING, and not referenced. An element that uses no device has no queue. */
GstClContext *gst_cl_element_get_context (gpointer element);
OclQueue *gst_cl_element_get_queue (gpointer element);

/* A frame in the default layout for kernels to fill. @image borrows from it. */
GstBuffer *gst_cl_element_new_frame (gpointer element, const GstClFrameInfo *info, OclImage *image,
                                     GError **error);
