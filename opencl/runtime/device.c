#include "opencl/runtime/device.h"

#include "opencl/runtime/discovery.h"

#define MAX_GROUP_SIZE 256
#define SEMAPHORE_COUNT 4
#define SEMAPHORE_TIMEOUT (10 * G_TIME_SPAN_MILLISECOND)

enum { DEBUG_STAGING = 1 << 0, DEBUG_GPU_SHAPES = 1 << 1 };

/* Guards both lists and each device's count of users. */
static GMutex registry_lock;
static GSList *own_devices, *wrapped_devices;

#define QUERY(name, variable)                                                                      \
  OCL_CALL (error, clGetDeviceInfo, device->id, name, sizeof (variable), &(variable), NULL)

static gboolean
read_limits (OclDevice *device, GError **error)
{
  static const GDebugKey keys[] = { { "staging", DEBUG_STAGING },
                                    { "gpu-shapes", DEBUG_GPU_SHAPES } };
  guint debug = g_parse_debug_string (g_getenv ("GST_CL_DEBUG"), keys, G_N_ELEMENTS (keys));
  cl_device_type type;
  cl_bool unified;
  cl_device_fp_config singles, doubles;
  size_t max_group;

  if (!QUERY (CL_DEVICE_TYPE, type) || !QUERY (CL_DEVICE_HOST_UNIFIED_MEMORY, unified) ||
      !QUERY (CL_DEVICE_SINGLE_FP_CONFIG, singles) ||
      !QUERY (CL_DEVICE_DOUBLE_FP_CONFIG, doubles) ||
      !QUERY (CL_DEVICE_MAX_WORK_GROUP_SIZE, max_group) ||
      !QUERY (CL_DEVICE_GLOBAL_MEM_SIZE, device->memory_size) ||
      !QUERY (CL_DEVICE_MAX_MEM_ALLOC_SIZE, device->max_buffer_size))
    return FALSE;

  device->cpu_shapes = (type & CL_DEVICE_TYPE_CPU) && !(debug & DEBUG_GPU_SHAPES);
  device->shares_host_memory = unified && !(debug & DEBUG_STAGING);
  device->has_doubles = doubles != 0;
  device->divides_exactly = (singles & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  device->group_size =
      device->cpu_shapes ? 1 : 1U << (g_bit_storage (MIN (max_group, MAX_GROUP_SIZE)) - 1);
  device->name = ocl_discovery_get_name (device->id, error);
  return device->name != NULL;
}

static gboolean
connect_to_driver (OclDevice *device, cl_context context, GError **error)
{
  cl_int status;

  if (context) {
    if (!OCL_CALL (error, clRetainContext, context))
      return FALSE;
    device->context = context;
  } else {
    cl_platform_id platform;
    if (!OCL_CALL (error, clGetDeviceInfo, device->id, CL_DEVICE_PLATFORM, sizeof (cl_platform_id),
                   &platform, NULL))
      return FALSE;
    cl_context_properties properties[] = { CL_CONTEXT_PLATFORM, (cl_context_properties) platform,
                                           0 };
    device->context = clCreateContext (properties, 1, &device->id, NULL, NULL, &status);
    if (!ocl_check (status, "clCreateContext", error))
      return FALSE;
  }

  device->map_queue = clCreateCommandQueue (device->context, device->id, 0, &status);
  return ocl_check (status, "clCreateCommandQueue", error);
}

static void
release_program (gpointer program)
{
  clReleaseProgram (program);
}

static void
device_free (OclDevice *device)
{
  g_hash_table_unref (device->programs);
  if (device->map_queue) {
    clFinish (device->map_queue);
    clReleaseCommandQueue (device->map_queue);
  }
  g_clear_pointer (&device->context, clReleaseContext);
  g_mutex_clear (&device->build_lock);
  g_async_queue_unref (device->semaphore);
  g_free (device->name);
  g_free (device);
}

static OclDevice *
find_open_device (GSList *devices, cl_device_id id, cl_context context)
{
  for (; devices; devices = devices->next) {
    OclDevice *device = devices->data;
    if (device->id == id && (!context || device->context == context))
      return device;
  }
  return NULL;
}

OclDevice *
ocl_device_open (cl_device_id id, cl_context context, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&registry_lock);

  OclDevice *device = find_open_device (own_devices, id, context);
  if (!device && context)
    device = find_open_device (wrapped_devices, id, context);

  if (!device) {
    device = g_new0 (OclDevice, 1);
    device->id = id;
    device->programs = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, release_program);
    g_mutex_init (&device->build_lock);
    device->semaphore = g_async_queue_new ();
    for (int i = 0; i < SEMAPHORE_COUNT; i++)
      g_async_queue_push (device->semaphore, device);
    if (!read_limits (device, error) || !connect_to_driver (device, context, error)) {
      device_free (device);
      return NULL;
    }
    GSList **list = context ? &wrapped_devices : &own_devices;
    *list = g_slist_prepend (*list, device);
  }

  device->users++;
  return device;
}

void
ocl_device_close (OclDevice *device)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&registry_lock);

  if (--device->users > 0)
    return;
  own_devices = g_slist_remove (own_devices, device);
  wrapped_devices = g_slist_remove (wrapped_devices, device);
  device_free (device);
}

gboolean
ocl_device_acquire_semaphore (OclDevice *device)
{
  return !device->cpu_shapes &&
         g_async_queue_timeout_pop (device->semaphore, SEMAPHORE_TIMEOUT) != NULL;
}

void
ocl_device_release_semaphore (OclDevice *device, gboolean acquired)
{
  if (acquired)
    g_async_queue_push (device->semaphore, device);
}

static void
set_build_error (OclDevice *device, cl_program program, cl_int status, const char *options,
                 char **raw_log, GError **error)
{
  size_t size = 0;
  clGetProgramBuildInfo (program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  g_autofree char *log = g_malloc0 (size + 1);
  clGetProgramBuildInfo (program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  g_autofree char *text = g_utf8_make_valid (log, -1);

  g_set_error (
      error, OCL_ERROR, OCL_ERROR_BUILD,
      "clBuildProgram failed with %s on %s. Update its driver or choose another device, and "
      "report this log.\nOptions: %s\n%s",
      ocl_status_name (status), device->name, options, text);
  if (raw_log)
    *raw_log = g_steal_pointer (&text);
}

static cl_program
build_program (OclDevice *device, const char *source, const char *options, char **log,
               GError **error)
{
  cl_int status;
  cl_program program = clCreateProgramWithSource (device->context, 1, &source, NULL, &status);
  if (!ocl_check (status, "clCreateProgramWithSource", error))
    return NULL;

  /* -w: some drivers print their count of warnings on the application's stderr. */
  g_autofree char *all_options =
      g_strdup_printf ("-cl-std=CL1.2 -w%s -DCPU_SHAPES=%d -DGROUP_SIZE=%u%s",
                       device->divides_exactly ? " -cl-fp32-correctly-rounded-divide-sqrt" : "",
                       device->cpu_shapes, device->group_size, options);
  status = clBuildProgram (program, 1, &device->id, all_options, NULL, NULL);
  if (status != CL_SUCCESS) {
    set_build_error (device, program, status, all_options, log, error);
    clReleaseProgram (program);
    return NULL;
  }
  return program;
}

cl_program
ocl_device_build_program (OclDevice *device, const char *source, const char *options, char **log,
                          GError **error)
{
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, source, -1);
  g_autofree char *key = g_strconcat (digest, options, NULL);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&device->build_lock);

  cl_program program = g_hash_table_lookup (device->programs, key);
  if (!program && (program = build_program (device, source, options, log, error)))
    g_hash_table_insert (device->programs, g_steal_pointer (&key), program);
  return program;
}

cl_program
ocl_device_get_program (OclDevice *device, const char *source, const char *options, GError **error)
{
  return ocl_device_build_program (device, source, options, NULL, error);
}
