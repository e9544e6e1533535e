/* A cl_event that has its own reference count and remembers its success. Both save calls into the
 * driver, which limit the speed of many pipelines. Thread-safe. */
#pragma once

#include "opencl/runtime/device.h"

/* The fields are read-only. */
typedef struct {
  OclDevice *device; /* Outlives the event. */
  cl_event handle;
  _Atomic gboolean has_succeeded; /* As far as is known. */
} OclEvent;

/* Takes over @handle. */
OclEvent *ocl_event_new (OclDevice *device, cl_event handle);
OclEvent *ocl_event_ref (OclEvent *event);
/* Not from within ocl_device_call(). */
void ocl_event_unref (OclEvent *event);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (OclEvent, ocl_event_unref)

/* Sets *@state to CL_COMPLETE, to a negative error if the command has failed, or to a positive
 * number if it has not ended. Returns the status of clGetEventInfo(). */
cl_int ocl_event_get_state (OclEvent *event, cl_int *state);
/* Blocks until the command has ended. Returns the status of clWaitForEvents(). */
cl_int ocl_event_wait (OclEvent *event);
