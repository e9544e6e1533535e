#include "opencl/runtime/event.h"

OclEvent *
ocl_event_new (OclDevice *device, cl_event handle)
{
  OclEvent *event = g_atomic_rc_box_new0 (OclEvent);

  event->device = device;
  event->handle = handle;
  return event;
}

OclEvent *
ocl_event_ref (OclEvent *event)
{
  return g_atomic_rc_box_acquire (event);
}

static void
release_handle (gpointer handle)
{
  clReleaseEvent (handle);
}

static void
event_clear (gpointer data)
{
  OclEvent *event = data;
  ocl_device_call (event->device, release_handle, event->handle);
}

void
ocl_event_unref (OclEvent *event)
{
  g_atomic_rc_box_release_full (event, event_clear);
}

cl_int
ocl_event_get_state (OclEvent *event, cl_int *state)
{
  *state = CL_COMPLETE;
  if (event->has_succeeded)
    return CL_SUCCESS;

  cl_int status =
      clGetEventInfo (event->handle, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof *state, state, NULL);
  if (status == CL_SUCCESS && *state == CL_COMPLETE)
    event->has_succeeded = TRUE;
  return status;
}

cl_int
ocl_event_wait (OclEvent *event)
{
  if (event->has_succeeded)
    return CL_SUCCESS;
  return clWaitForEvents (1, &event->handle);
}
