#include "opencl/runtime/error.h"

/* GLib keeps an OclLocation with each error of this domain, and copies it along. */
typedef OclLocation gst_cl_opencl_errorPrivate;

static void
ocl_error_private_init (OclLocation *location)
{
  *location = (OclLocation){ 0 };
}

static void
ocl_error_private_copy (const OclLocation *from, OclLocation *to)
{
  *to = *from;
}

static void
ocl_error_private_clear (OclLocation *location)
{
}

G_DEFINE_EXTENDED_ERROR (gst_cl_opencl_error, ocl_error)

void
ocl_set_error_at (GError **error, OclLocation location, OclError code, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  GError *made = g_error_new_valist (OCL_ERROR, (int) code, format, args);
  va_end (args);
  *ocl_error_get_private (made) = location;
  g_propagate_error (error, made);
}

OclLocation
ocl_error_get_location (const GError *error, OclLocation fallback)
{
  const OclLocation *location = error->domain == OCL_ERROR ? ocl_error_get_private (error) : NULL;
  return location && location->file ? *location : fallback;
}

#define NAME(status)                                                                               \
  case status:                                                                                     \
    return #status

const char *
ocl_status_name (cl_int status)
{
  switch (status) {
    NAME (CL_DEVICE_NOT_FOUND);
    NAME (CL_DEVICE_NOT_AVAILABLE);
    NAME (CL_COMPILER_NOT_AVAILABLE);
    NAME (CL_MEM_OBJECT_ALLOCATION_FAILURE);
    NAME (CL_OUT_OF_RESOURCES);
    NAME (CL_OUT_OF_HOST_MEMORY);
    NAME (CL_BUILD_PROGRAM_FAILURE);
    NAME (CL_MAP_FAILURE);
    NAME (CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    NAME (CL_INVALID_VALUE);
    NAME (CL_INVALID_PLATFORM);
    NAME (CL_INVALID_DEVICE);
    NAME (CL_INVALID_CONTEXT);
    NAME (CL_INVALID_COMMAND_QUEUE);
    NAME (CL_INVALID_MEM_OBJECT);
    NAME (CL_INVALID_BUILD_OPTIONS);
    NAME (CL_INVALID_PROGRAM_EXECUTABLE);
    NAME (CL_INVALID_KERNEL_NAME);
    NAME (CL_INVALID_ARG_INDEX);
    NAME (CL_INVALID_ARG_VALUE);
    NAME (CL_INVALID_ARG_SIZE);
    NAME (CL_INVALID_KERNEL_ARGS);
    NAME (CL_INVALID_WORK_GROUP_SIZE);
    NAME (CL_INVALID_WORK_ITEM_SIZE);
    NAME (CL_INVALID_EVENT_WAIT_LIST);
    NAME (CL_INVALID_EVENT);
    NAME (CL_INVALID_OPERATION);
    NAME (CL_INVALID_BUFFER_SIZE);
    NAME (CL_INVALID_GLOBAL_WORK_SIZE);
    default:
      return "an unlisted error";
  }
}

gboolean
ocl_status_is_no_memory (cl_int status)
{
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY;
}

gboolean
ocl_check_at (cl_int status, const char *call, OclLocation location, GError **error)
{
  if (G_LIKELY (status == CL_SUCCESS))
    return TRUE;

  gboolean no_memory = ocl_status_is_no_memory (status);
  ocl_set_error_at (
      error, location, no_memory ? OCL_ERROR_NO_MEMORY : OCL_ERROR_CALL,
      "%s failed with %s (%d). %s", call, ocl_status_name (status), status,
      no_memory
          ? "The device is out of memory: use smaller frames, shorter queues or fewer pipelines."
          : "Check the driver with clinfo, or choose another device.");
  return FALSE;
}
