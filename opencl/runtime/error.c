#include "opencl/runtime/error.h"

G_DEFINE_QUARK (gst_cl_opencl_error, ocl_error)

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
ocl_check (cl_int status, const char *call, GError **error)
{
  if (G_LIKELY (status == CL_SUCCESS))
    return TRUE;

  gboolean no_memory = ocl_status_is_no_memory (status);
  g_set_error (
      error, OCL_ERROR, no_memory ? OCL_ERROR_NO_MEMORY : OCL_ERROR_CALL,
      "%s failed with %s (%d). %s", call, ocl_status_name (status), status,
      no_memory
          ? "The device is out of memory: use smaller frames, shorter queues or fewer pipelines."
          : "Check the driver with clinfo, or choose another device.");
  return FALSE;
}
