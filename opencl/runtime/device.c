#include "opencl/runtime/device.h"

#include "opencl/runtime/discovery.h"

#define MAX_GROUP_SIZE 256
/* The semaphore lets in a thread for each core, within these limits. */
#define MIN_WAITERS 4
#define MAX_WAITERS 16
/* The number of such threads from which a device counts as crowded. */
#define CROWD 4
#define SEMAPHORE_TIMEOUT (10 * G_TIME_SPAN_MILLISECOND)

enum {
  DEBUG_STAGING = 1 << 0,
  DEBUG_GPU_SHAPES = 1 << 1,
  DEBUG_SMALL_GROUPS = 1 << 2,
  DEBUG_CLOSE_DEVICES = 1 << 3,
};

/* Guards the list and each device's count of users. */
static GMutex registry_lock;
static GSList *devices;

static guint
read_debug_flags (void)
{
  static const GDebugKey keys[] = { { "staging", DEBUG_STAGING },
                                    { "gpu-shapes", DEBUG_GPU_SHAPES },
                                    { "small-groups", DEBUG_SMALL_GROUPS },
                                    { "close-devices", DEBUG_CLOSE_DEVICES } };
  return g_parse_debug_string (g_getenv ("GST_CL_DEBUG"), keys, G_N_ELEMENTS (keys));
}

static guint
round_down_to_power_of_two (gsize number)
{
  return 1U << (g_bit_storage (number) - 1);
}

#define QUERY(name, variable)                                                                      \
  OCL_CALL (error, clGetDeviceInfo, device->id, name, sizeof (variable), &(variable), NULL)

static gboolean
read_limits (OclDevice *device, GError **error)
{
  guint debug = device->debug_flags;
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
  max_group = MIN (max_group, debug & DEBUG_SMALL_GROUPS ? OCL_MIN_GROUP_SIZE : MAX_GROUP_SIZE);
  device->group_size = device->cpu_shapes ? 1 : round_down_to_power_of_two (max_group);
  device->name = ocl_discovery_get_name (device->id, error);
  if (!device->name)
    return FALSE;
  device->limits_loops = g_str_has_prefix (device->name, "llvmpipe");
  return TRUE;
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

  device->programs = ocl_programs_new (device->context, device->id, device->name);
  device->map_queue = clCreateCommandQueue (device->context, device->id, 0, &status);
  return ocl_check (status, "clCreateCommandQueue", error);
}

static void
device_free (OclDevice *device)
{
  g_clear_pointer (&device->programs, ocl_programs_free);
  if (device->map_queue) {
    clFinish (device->map_queue);
    clReleaseCommandQueue (device->map_queue);
  }
  g_clear_pointer (&device->context, clReleaseContext);
  g_mutex_clear (&device->combiner.lock);
  g_async_queue_unref (device->semaphore);
  g_free (device->name);
  g_free (device);
}

static OclDevice *
device_new (cl_device_id id, cl_context context, GError **error)
{
  OclDevice *device = g_new0 (OclDevice, 1);

  device->id = id;
  device->is_wrapped = context != NULL;
  device->debug_flags = read_debug_flags ();
  g_mutex_init (&device->combiner.lock);
  device->semaphore = g_async_queue_new ();
  for (guint i = CLAMP (g_get_num_processors (), MIN_WAITERS, MAX_WAITERS); i > 0; i--)
    g_async_queue_push (device->semaphore, device);
  if (!ocl_discovery_check_usable (id, error) || !read_limits (device, error) ||
      !connect_to_driver (device, context, error)) {
    device_free (device);
    return NULL;
  }

  OCL_INFO ("Opened %s: %" G_GUINT64_FORMAT " MiB, %s the host's memory, %u items a group",
            device->name, device->memory_size >> 20,
            device->shares_host_memory ? "shares" : "does not share", device->group_size);
  return device;
}

/* Frees @device if it has no user and is not worth keeping. Returns whether it did. */
static gboolean
collect_locked (OclDevice *device)
{
  guint flags = read_debug_flags ();
  gboolean stays = !device->is_wrapped && !device->has_failed && flags == device->debug_flags &&
                   !(flags & DEBUG_CLOSE_DEVICES);

  if (device->users > 0 || stays)
    return FALSE;
  OCL_INFO ("Closing %s", device->name);
  devices = g_slist_remove (devices, device);
  device_free (device);
  return TRUE;
}

static OclDevice *
find_locked (cl_device_id id, cl_context context)
{
  for (GSList *link = devices; link; link = link->next) {
    OclDevice *device = link->data;
    if (device->id != id || device->has_failed)
      continue;
    if (context ? device->context == context : !device->is_wrapped)
      return collect_locked (device) ? NULL : device;
  }
  return NULL;
}

OclDevice *
ocl_device_open (cl_device_id id, cl_context context, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&registry_lock);
  OclDevice *device = find_locked (id, context);

  if (!device) {
    if (!(device = device_new (id, context, error)))
      return NULL;
    devices = g_slist_prepend (devices, device);
  }
  device->users++;
  return device;
}

void
ocl_device_close (OclDevice *device)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&registry_lock);

  device->users--;
  collect_locked (device);
}

void
ocl_device_mark_failed (OclDevice *device)
{
  device->has_failed = TRUE;
}

void
ocl_device_call (OclDevice *device, void (*func) (gpointer data), gpointer data)
{
  /* Where the device is the host's own cores, spinning would take time from the kernels. */
  if (device->shares_host_memory)
    func (data);
  else
    ocl_combiner_run (&device->combiner, func, data);
}

gboolean
ocl_device_acquire_semaphore (OclDevice *device)
{
  if (device->cpu_shapes || !g_async_queue_timeout_pop (device->semaphore, SEMAPHORE_TIMEOUT))
    return FALSE;
  device->n_waiters++;
  return TRUE;
}

void
ocl_device_release_semaphore (OclDevice *device, gboolean acquired)
{
  if (acquired) {
    device->n_waiters--;
    g_async_queue_push (device->semaphore, device);
  }
}

gboolean
ocl_device_is_crowded (const OclDevice *device)
{
  return device->n_waiters >= CROWD;
}

gboolean
ocl_device_check_memory (const OclDevice *device, guint64 total, guint64 piece, guint64 most_piece,
                         const char *need, const char *advice, GError **error)
{
  if (total <= device->memory_size && piece <= most_piece)
    return TRUE;

  OCL_SET_ERROR (error, OCL_ERROR_NO_MEMORY,
                 "Out of device memory: %s %.0f MB, in pieces of up to %.0f MB. %s has %.0f MB, in "
                 "pieces of up to %.0f MB. %s",
                 need, (double) total / 1e6, (double) piece / 1e6, device->name,
                 (double) device->memory_size / 1e6, (double) most_piece / 1e6, advice);
  return FALSE;
}

char *
ocl_device_get_options (const OclDevice *device, guint group_size, const char *options)
{
  /* Without -w, some drivers print their count of warnings on the application's stderr. */
  return g_strdup_printf ("-cl-std=CL1.2 -w%s -DCPU_SHAPES=%d -DGROUP_SIZE=%u%s",
                          device->divides_exactly ? " -cl-fp32-correctly-rounded-divide-sqrt" : "",
                          device->cpu_shapes, group_size, options);
}
