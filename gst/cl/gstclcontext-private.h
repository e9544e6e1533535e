#pragma once

#include "gst/cl/gstclcontext.h"
#include "opencl/runtime/queue.h"

struct _GstClContext {
  GstObject parent;

  OclQueue *queue;
  /* The value of the device property that chose the device, or NULL for an application's own queue.
   */
  char *choice;
  GThreadPool *callbacks;
};

/* GST_CL_DEVICE, else "auto". */
const char *gst_cl_get_default_device (void);

/* A GstContext that is not persistent goes when its pipeline returns to NULL. */
GstContext *gst_cl_context_make_gst_context (GstClContext *context, gboolean persistent);
