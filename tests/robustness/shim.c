#define _GNU_SOURCE
#include "tests/robustness/shim.h"

#include <dlfcn.h>

#define SMALL_GROUP_SIZE 256
#define SMALL_KERNEL_GROUP_SIZE 64
#define SMALL_LOCAL_MEMORY (32 * 1024)
#define NO_DOUBLES                                                                                 \
  "#undef cl_khr_fp64\n#define double no_double\n#define double2 no_double\n"                      \
  "#define double3 no_double\n#define double4 no_double\n#define double8 no_double\n"              \
  "#define double16 no_double\n"

/* The driver's own function. */
#define REAL(function)                                                                             \
  ({                                                                                               \
    static void *_Atomic address;                                                                  \
    if (!address)                                                                                  \
      address = dlsym (RTLD_NEXT, #function);                                                      \
    (__typeof__ (function) *) address;                                                             \
  })

typedef struct {
  guint references;
  gsize size; /* Of a buffer. */
  gboolean on_device;
  cl_int failure; /* Of an event. */
} Object;

static GMutex lock;
static GHashTable *objects;
static ShimCensus census;
static guint64 device_bytes;

static struct {
  ShimFault fault;
  const char *function, *victim;
  guint skip;
  cl_int status; /* CL_SUCCESS with no fault to come. */
} plan;

/* These change only while nothing calls OpenCL. */
static const char *source_prefix = "";
static guint64 small_gpu_memory;
static ShimKernels limited_kernels;

/* The library would otherwise keep a device and its programs until the process ends. Then no count
 * would return to zero, and a device could not change its description. */
__attribute__ ((constructor)) static void
close_unused_devices (void)
{
  g_autofree char *flags = g_strjoin (",", "close-devices", g_getenv ("GST_CL_DEBUG"), NULL);

  g_setenv ("GST_CL_DEBUG", flags, TRUE);
}

/* The census */

ShimCensus
shim_get_census (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  return census;
}

static void
count_object (const Object *object, int sign)
{
  census.objects += sign;
  census.buffers += object->size > 0 ? sign : 0;
  census.buffer_bytes += sign * (gint64) object->size;
  device_bytes += object->on_device ? sign * (gint64) object->size : 0;
}

static gpointer
add_object (gpointer handle, Object object)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (!handle)
    return NULL;
  if (!objects)
    objects = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  object.references = 1;
  g_hash_table_insert (objects, handle, g_memdup2 (&object, sizeof object));
  count_object (&object, 1);
  census.buffers_ever += object.size > 0;
  return handle;
}

static Object *
find_object (gpointer handle, const char *function)
{
  Object *object = objects ? g_hash_table_lookup (objects, handle) : NULL;

  if (!object)
    g_error ("%s was given %p, to which the caller holds no reference", function, handle);
  return object;
}

static void
add_references (gpointer handle, int count, const char *function)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  Object *object = find_object (handle, function);

  object->references += count;
  if (object->references == 0) {
    count_object (object, -1);
    g_hash_table_remove (objects, handle);
  }
}

#define DEFINE_COUNTING(Name, type)                                                                \
  cl_int clRetain##Name (type handle)                                                              \
  {                                                                                                \
    add_references (handle, 1, __func__);                                                          \
    return REAL (clRetain##Name) (handle);                                                         \
  }                                                                                                \
  cl_int clRelease##Name (type handle)                                                             \
  {                                                                                                \
    add_references (handle, -1, __func__);                                                         \
    return REAL (clRelease##Name) (handle);                                                        \
  }

DEFINE_COUNTING (Context, cl_context);
DEFINE_COUNTING (CommandQueue, cl_command_queue);
DEFINE_COUNTING (MemObject, cl_mem);
DEFINE_COUNTING (Program, cl_program);
DEFINE_COUNTING (Kernel, cl_kernel);
DEFINE_COUNTING (Event, cl_event);

/* Faults */

void
shim_plan_fault (ShimFault fault, const char *function, guint skip, cl_int status)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  plan = (__typeof__ (plan)){ fault, function, NULL, skip, status };
}

const char *
shim_end_fault (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  plan.status = CL_SUCCESS;
  return plan.victim;
}

static cl_int
draw_fault (ShimFault fault, const char *function)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  cl_int status = plan.status;

  if (status == CL_SUCCESS || plan.fault != fault ||
      (plan.function && !g_str_equal (plan.function, function)) || plan.skip-- > 0)
    return CL_SUCCESS;
  plan.status = CL_SUCCESS;
  plan.victim = function;
  return status;
}

static gboolean
call_fails (const char *function, cl_int *status)
{
  cl_int fault = draw_fault (SHIM_CALL_FAILS, function);

  if (status)
    *status = fault;
  return fault != CL_SUCCESS;
}

static cl_int
add_event (cl_int status, const cl_event *event, cl_int failure)
{
  if (status == CL_SUCCESS && event)
    add_object (*event, (Object){ .failure = failure });
  return status;
}

static cl_int
get_event_failure (cl_event event, const char *function)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  return find_object (event, function)->failure;
}

/* The bodies of functions that return a status, that create an object, and that enqueue. */
#define FORWARD(function, ...)                                                                     \
  (draw_fault (SHIM_CALL_FAILS, #function) ?: REAL (function) (__VA_ARGS__))
#define CREATE(function, ...)                                                                      \
  (call_fails (#function, status)                                                                  \
       ? NULL                                                                                      \
       : add_object (REAL (function) (__VA_ARGS__, status), (Object){ 0 }))
#define ENQUEUE(function, ...)                                                                     \
  (draw_fault (SHIM_CALL_FAILS, #function) ?: ({                                                   \
    cl_int failure = event ? draw_fault (SHIM_EVENT_FAILS, #function) : CL_SUCCESS;                \
    add_event (failure ? REAL (clEnqueueMarkerWithWaitList) (queue, n_waits, waits, event)         \
                       : REAL (function) (__VA_ARGS__, n_waits, waits, event),                     \
               event, failure);                                                                    \
  }))
#define EVENT_PARAMETERS cl_uint n_waits, const cl_event *waits, cl_event *event
#define INFO_PARAMETERS cl_uint name, size_t size, void *value, size_t *value_size

/* Devices */

void
shim_pose_as_small_gpu (guint64 memory_size)
{
  small_gpu_memory = memory_size;
  shim_prefix_sources (memory_size ? NO_DOUBLES : "");
}

static void
describe_small_gpu (cl_device_info name, void *value)
{
  switch (name) {
    case CL_DEVICE_TYPE:
      *(cl_device_type *) value = CL_DEVICE_TYPE_GPU;
      break;
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
      *(cl_bool *) value = CL_FALSE;
      break;
    case CL_DEVICE_DOUBLE_FP_CONFIG:
      *(cl_device_fp_config *) value = 0;
      break;
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
      *(size_t *) value = SMALL_GROUP_SIZE;
      break;
    case CL_DEVICE_LOCAL_MEM_SIZE:
      *(cl_ulong *) value = SMALL_LOCAL_MEMORY;
      break;
    case CL_DEVICE_GLOBAL_MEM_SIZE:
      *(cl_ulong *) value = small_gpu_memory;
      break;
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
      *(cl_ulong *) value = small_gpu_memory / 4;
      break;
    default:
      break;
  }
}

cl_int
clGetPlatformIDs (cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
  return FORWARD (clGetPlatformIDs, room, platforms, count);
}

cl_int
clGetPlatformInfo (cl_platform_id platform, INFO_PARAMETERS)
{
  return FORWARD (clGetPlatformInfo, platform, name, size, value, value_size);
}

cl_int
clGetDeviceIDs (cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices,
                cl_uint *count)
{
  return FORWARD (clGetDeviceIDs, platform, type, room, devices, count);
}

cl_int
clGetDeviceInfo (cl_device_id device, INFO_PARAMETERS)
{
  cl_int status = FORWARD (clGetDeviceInfo, device, name, size, value, value_size);

  if (status == CL_SUCCESS && value && small_gpu_memory)
    describe_small_gpu (name, value);
  return status;
}

cl_context
clCreateContext (const cl_context_properties *properties, cl_uint count,
                 const cl_device_id *devices,
                 void (*notify) (const char *, const void *, size_t, void *), void *data,
                 cl_int *status)
{
  return CREATE (clCreateContext, properties, count, devices, notify, data);
}

cl_command_queue
clCreateCommandQueue (cl_context context, cl_device_id device,
                      cl_command_queue_properties properties, cl_int *status)
{
  return CREATE (clCreateCommandQueue, context, device, properties);
}

cl_int
clGetCommandQueueInfo (cl_command_queue queue, INFO_PARAMETERS)
{
  return FORWARD (clGetCommandQueueInfo, queue, name, size, value, value_size);
}

/* Kernels */

void
shim_prefix_sources (const char *line)
{
  source_prefix = line;
}

cl_program
clCreateProgramWithSource (cl_context context, cl_uint count, const char **sources,
                           const size_t *lengths, cl_int *status)
{
  g_assert_true (count == 1 && !lengths);
  g_autofree char *source = g_strconcat (source_prefix, sources[0], NULL);
  return CREATE (clCreateProgramWithSource, context, 1, (const char **) &source, NULL);
}

cl_int
clBuildProgram (cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                void (*notify) (cl_program, void *), void *data)
{
  return FORWARD (clBuildProgram, program, count, devices, options, notify, data);
}

cl_int
clGetProgramBuildInfo (cl_program program, cl_device_id device, INFO_PARAMETERS)
{
  return FORWARD (clGetProgramBuildInfo, program, device, name, size, value, value_size);
}

cl_kernel
clCreateKernel (cl_program program, const char *name, cl_int *status)
{
  return CREATE (clCreateKernel, program, name);
}

cl_int
clSetKernelArg (cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
  return FORWARD (clSetKernelArg, kernel, index, size, value);
}

void
shim_limit_kernels (ShimKernels kernels)
{
  limited_kernels = kernels;
}

static cl_ulong
get_local_memory (cl_kernel kernel)
{
  cl_ulong size = 0;

  g_assert_cmpint (REAL (clGetKernelWorkGroupInfo) (kernel, NULL, CL_KERNEL_LOCAL_MEM_SIZE,
                                                    sizeof size, &size, NULL),
                   ==, CL_SUCCESS);
  return size;
}

static size_t
get_small_group_size (cl_kernel kernel)
{
  gboolean is_limited =
      limited_kernels == SHIM_ALL_KERNELS ||
      (limited_kernels == SHIM_KERNELS_WITH_LOCAL_MEMORY && get_local_memory (kernel) > 0);

  return is_limited ? SMALL_KERNEL_GROUP_SIZE : SMALL_GROUP_SIZE;
}

cl_int
clGetKernelWorkGroupInfo (cl_kernel kernel, cl_device_id device, INFO_PARAMETERS)
{
  cl_int status = FORWARD (clGetKernelWorkGroupInfo, kernel, device, name, size, value, value_size);

  if (status == CL_SUCCESS && value && small_gpu_memory && name == CL_KERNEL_WORK_GROUP_SIZE)
    *(size_t *) value = get_small_group_size (kernel);
  return status;
}

static cl_int
check_small_gpu_launch (cl_kernel kernel, cl_uint dimensions, const size_t *local)
{
  size_t items = 1;

  for (cl_uint i = 0; local && i < dimensions; i++)
    items *= local[i];
  if (items > get_small_group_size (kernel))
    return CL_INVALID_WORK_GROUP_SIZE;
  return get_local_memory (kernel) > SMALL_LOCAL_MEMORY ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

cl_int
clEnqueueNDRangeKernel (cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                        const size_t *offset, const size_t *global, const size_t *local,
                        EVENT_PARAMETERS)
{
  cl_int status =
      small_gpu_memory ? check_small_gpu_launch (kernel, dimensions, local) : CL_SUCCESS;

  if (status != CL_SUCCESS)
    return status;
  return ENQUEUE (clEnqueueNDRangeKernel, queue, kernel, dimensions, offset, global, local);
}

/* Buffers */

static gboolean
has_room (size_t size)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  return !small_gpu_memory || device_bytes + size <= small_gpu_memory;
}

cl_mem
clCreateBuffer (cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *status)
{
  Object buffer = { .size = size, .on_device = !(flags & CL_MEM_ALLOC_HOST_PTR) };

  if (call_fails (__func__, status))
    return NULL;
  if (buffer.on_device && !has_room (size)) {
    *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return NULL;
  }
  return add_object (REAL (clCreateBuffer) (context, flags, size, host, status), buffer);
}

cl_int
clGetMemObjectInfo (cl_mem mem, INFO_PARAMETERS)
{
  return FORWARD (clGetMemObjectInfo, mem, name, size, value, value_size);
}

cl_int
clEnqueueReadBuffer (cl_command_queue queue, cl_mem mem, cl_bool blocks, size_t offset, size_t size,
                     void *host, EVENT_PARAMETERS)
{
  return ENQUEUE (clEnqueueReadBuffer, queue, mem, blocks, offset, size, host);
}

cl_int
clEnqueueWriteBuffer (cl_command_queue queue, cl_mem mem, cl_bool blocks, size_t offset,
                      size_t size, const void *host, EVENT_PARAMETERS)
{
  return ENQUEUE (clEnqueueWriteBuffer, queue, mem, blocks, offset, size, host);
}

cl_int
clEnqueueFillBuffer (cl_command_queue queue, cl_mem mem, const void *pattern, size_t pattern_size,
                     size_t offset, size_t size, EVENT_PARAMETERS)
{
  return ENQUEUE (clEnqueueFillBuffer, queue, mem, pattern, pattern_size, offset, size);
}

void *
clEnqueueMapBuffer (cl_command_queue queue, cl_mem mem, cl_bool blocks, cl_map_flags flags,
                    size_t offset, size_t size, EVENT_PARAMETERS, cl_int *status)
{
  if (call_fails (__func__, status))
    return NULL;

  void *host = REAL (clEnqueueMapBuffer) (queue, mem, blocks, flags, offset, size, n_waits, waits,
                                          event, status);
  add_event (*status, event, CL_SUCCESS);
  return host;
}

cl_int
clEnqueueUnmapMemObject (cl_command_queue queue, cl_mem mem, void *host, EVENT_PARAMETERS)
{
  return ENQUEUE (clEnqueueUnmapMemObject, queue, mem, host);
}

/* Order and completion */

cl_int
clEnqueueMarkerWithWaitList (cl_command_queue queue, EVENT_PARAMETERS)
{
  return ENQUEUE (clEnqueueMarkerWithWaitList, queue);
}

cl_int
clEnqueueBarrierWithWaitList (cl_command_queue queue, EVENT_PARAMETERS)
{
  return ENQUEUE (clEnqueueBarrierWithWaitList, queue);
}

cl_int
clFlush (cl_command_queue queue)
{
  return FORWARD (clFlush, queue);
}

cl_int
clFinish (cl_command_queue queue)
{
  return FORWARD (clFinish, queue);
}

cl_int
clWaitForEvents (cl_uint count, const cl_event *events)
{
  cl_int status = FORWARD (clWaitForEvents, count, events);

  for (cl_uint i = 0; status == CL_SUCCESS && i < count; i++) {
    if (get_event_failure (events[i], __func__))
      status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  }
  return status;
}

cl_int
clGetEventInfo (cl_event event, INFO_PARAMETERS)
{
  cl_int status = FORWARD (clGetEventInfo, event, name, size, value, value_size);

  if (status == CL_SUCCESS && name == CL_EVENT_COMMAND_EXECUTION_STATUS &&
      *(cl_int *) value == CL_COMPLETE)
    *(cl_int *) value = get_event_failure (event, __func__);
  return status;
}
