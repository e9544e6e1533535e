#include "opencl/runtime/kernel.h"

#define MAX_PARAMETERS 64

/* One parameter of the kernel function. An OclArg makes one or more. */
typedef struct {
  OclBuffer *buffer;
  const void *data;
  gsize size;
  union {
    cl_mem mem;
    OclPlaneLayout plane;
    OclImageLayout image;
  };
} Parameter;

typedef struct {
  guint count;
  Parameter items[MAX_PARAMETERS];
} Parameters;

static _Thread_local gboolean allows_pending;

void
ocl_kernel_allow_pending (gboolean allowed)
{
  allows_pending = allowed;
}

void
ocl_kernel_define (OclKernel *kernel, const char *name, int value)
{
  g_assert (kernel->n_options < OCL_MAX_OPTIONS);
  kernel->option_names[kernel->n_options] = name;
  kernel->option_values[kernel->n_options++] = value;
}

OclGrid
ocl_grid_cover (const OclDevice *device, int width, int height, int cpu_rows)
{
  if (device->cpu_shapes)
    return (OclGrid){ { 1, ocl_divide_up (height, cpu_rows) }, { 1, 1 } };

  int across = OCL_MIN_GROUP_SIZE, down = (int) device->group_size / across;
  return (OclGrid){ { ocl_divide_up (width, across), ocl_divide_up (height, down) },
                    { across, down } };
}

/* An entry of a cache. It begins with its key. */
typedef struct {
  OclKernel kernel;
  cl_kernel handle;
  size_t max_items;
  size_t required_items[3]; /* Zeros if the kernel declares no size for its groups. */
} Variant;

static guint
variant_hash (gconstpointer key)
{
  const OclKernel *kernel = key;
  guint hash = g_direct_hash (kernel->name);

  for (int i = 0; i < kernel->n_options; i++)
    hash = hash * 31 + kernel->option_values[i];
  return hash;
}

static gboolean
variant_equal (gconstpointer first, gconstpointer second)
{
  const OclKernel *a = first, *b = second;

  return a->source == b->source && a->name == b->name && a->n_options == b->n_options &&
         memcmp (a->option_names, b->option_names, a->n_options * sizeof (char *)) == 0 &&
         memcmp (a->option_values, b->option_values, a->n_options * sizeof (int)) == 0;
}

static void
variant_free (gpointer data)
{
  Variant *variant = data;

  g_clear_pointer (&variant->handle, clReleaseKernel);
  g_free (variant);
}

static Variant *
variant_new (OclDevice *device, const OclKernel *kernel, guint group_size, char **log,
             GError **error)
{
  g_autoptr (GString) defines = g_string_new (NULL);

  for (int i = 0; i < kernel->n_options; i++)
    g_string_append_printf (defines, " -D%s=%d", kernel->option_names[i], kernel->option_values[i]);
  OCL_INFO ("Preparing the kernel %s with%s", kernel->name,
            defines->len ? defines->str : " no options");

  g_autofree char *options = ocl_device_get_options (device, group_size, defines->str);
  OclBuildFlags flags =
      (allows_pending ? OCL_BUILD_IN_BACKGROUND : 0) | (kernel->cache ? OCL_BUILD_TRANSIENT : 0);
  cl_kernel handle = ocl_programs_new_kernel (device->programs, kernel->source, options,
                                              kernel->name, flags, log, error);
  if (!handle)
    return NULL;

  Variant *variant =
      g_memdup2 (&(Variant){ .kernel = *kernel, .handle = handle }, sizeof (Variant));
  if (OCL_CALL (error, clGetKernelWorkGroupInfo, variant->handle, device->id,
                CL_KERNEL_WORK_GROUP_SIZE, sizeof variant->max_items, &variant->max_items, NULL) &&
      OCL_CALL (error, clGetKernelWorkGroupInfo, variant->handle, device->id,
                CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof variant->required_items,
                variant->required_items, NULL))
    return variant;
  variant_free (variant);
  return NULL;
}

/* Builds @kernel with the largest GROUP_SIZE that the driver can run it with. */
static Variant *
build_variant (OclDevice *device, const OclKernel *kernel, char **log, GError **error)
{
  for (guint group_size = device->group_size;; group_size /= 2) {
    Variant *variant = variant_new (device, kernel, group_size, log, error);
    if (!variant || group_size <= OCL_MIN_GROUP_SIZE ||
        variant->required_items[0] * variant->required_items[1] <= variant->max_items)
      return variant;
    while (group_size / 2 > MAX (variant->max_items, OCL_MIN_GROUP_SIZE))
      group_size /= 2;
    variant_free (variant);
  }
}

/* The result lives as long as its cache. */
static const Variant *
get_variant (OclQueue *queue, const OclKernel *kernel, char **log, GError **error)
{
  GHashTable **cache = kernel->cache ? kernel->cache : &queue->kernels;

  g_mutex_lock (&queue->kernels_lock);
  if (!*cache)
    *cache = g_hash_table_new_full (variant_hash, variant_equal, variant_free, NULL);
  const Variant *found = g_hash_table_lookup (*cache, kernel);
  g_mutex_unlock (&queue->kernels_lock);
  if (found)
    return found;

  /* Other threads keep streaming while this one builds, and may add the same variant. */
  Variant *made = build_variant (queue->device, kernel, log, error);
  if (!made)
    return NULL;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->kernels_lock);
  if ((found = g_hash_table_lookup (*cache, kernel))) {
    variant_free (made);
    return found;
  }
  g_hash_table_add (*cache, made);
  return made;
}

gboolean
ocl_kernel_build (OclQueue *queue, const OclKernel *kernel, char **log, GError **error)
{
  return get_variant (queue, kernel, log, error) != NULL;
}

/* Gives @grid smaller groups if the driver allows @variant fewer items than it has. */
static gboolean
fit_grid (const OclDevice *device, const Variant *variant, OclGrid *grid, GError **error)
{
  int most = (int) MAX (MIN (variant->max_items, G_MAXINT), OCL_MIN_GROUP_SIZE);

  if (variant->required_items[0] > 0) {
    grid->items[0] = (int) variant->required_items[0];
    grid->items[1] = (int) variant->required_items[1];
  } else {
    for (int axis = 1; axis >= 0; axis--) {
      while (grid->items[0] * grid->items[1] > most && grid->items[axis] % 2 == 0) {
        grid->items[axis] /= 2;
        grid->groups[axis] *= 2;
      }
    }
  }
  if ((size_t) grid->items[0] * grid->items[1] <= variant->max_items)
    return TRUE;

  OCL_SET_ERROR (error, OCL_ERROR_UNSUPPORTED,
                 "The kernel %s needs %d items a work-group, and %s allows it only %zu. Choose "
                 "another device.",
                 variant->kernel.name, grid->items[0] * grid->items[1], device->name,
                 variant->max_items);
  return FALSE;
}

static Parameter *
add_parameter (Parameters *parameters, gsize size)
{
  g_assert (parameters->count < MAX_PARAMETERS);
  Parameter *parameter = &parameters->items[parameters->count++];
  *parameter = (Parameter){ .data = &parameter->mem, .size = size };
  return parameter;
}

/* Planes that follow each other in one buffer cross the bus in one transfer. */
static gboolean
add_planes (Parameters *parameters, OclQueue *queue, const OclImage *image, OclAccess access,
            int n_pointers, GError **error)
{
  const OclPlane *planes = image->planes;
  cl_mem mem = NULL;
  int next = 0;

  for (int p = 0; p < n_pointers; p++) {
    Parameter *parameter = add_parameter (parameters, sizeof (cl_mem));
    if (p == next && p < image->format.n_planes) {
      gssize end = planes[p].offset;
      for (; next < image->format.n_planes && planes[next].buffer == planes[p].buffer &&
             planes[next].offset == end;
           next++)
        end += planes[next].stride * ocl_image_rows (image, next);
      parameter->buffer = planes[p].buffer;
      mem = ocl_buffer_acquire (planes[p].buffer, queue, access, planes[p].offset,
                                end - planes[p].offset, error);
      if (!mem)
        return FALSE;
    }
    parameter->mem = p < image->format.n_planes ? mem : NULL;
  }
  return TRUE;
}

static OclImageLayout
describe_image (const OclImage *image)
{
  OclImageLayout layout = { .width = image->width,
                            .height = image->height,
                            .phase_x = image->phase_x,
                            .phase_y = image->phase_y };

  for (int p = 0; p < image->format.n_planes; p++) {
    layout.offsets[p] = image->planes[p].offset;
    layout.strides[p] = (cl_int) image->planes[p].stride;
  }
  return layout;
}

static gboolean
add_argument (Parameters *parameters, OclQueue *queue, const OclArg *arg, GError **error)
{
  static const OclImage no_image;
  const OclImage *image = arg->data ? arg->data : &no_image;
  Parameter *parameter;

  switch (arg->kind) {
    case OCL_ARG_VALUE:
      add_parameter (parameters, arg->size)->data = arg->data;
      return TRUE;
    case OCL_ARG_BUFFER:
      parameter = add_parameter (parameters, sizeof (cl_mem));
      parameter->buffer = (OclBuffer *) arg->data;
      parameter->mem = ocl_buffer_acquire (parameter->buffer, queue, arg->access, 0,
                                           ocl_buffer_get_size (parameter->buffer), error);
      return parameter->mem != NULL;
    case OCL_ARG_PLANE:
      if (!add_planes (parameters, queue, image, arg->access, 1, error))
        return FALSE;
      add_parameter (parameters, sizeof (OclPlaneLayout))->plane =
          (OclPlaneLayout){ image->planes[0].offset, (cl_int) image->planes[0].stride, image->width,
                            image->height, 0 };
      return TRUE;
    default:
      if (!add_planes (parameters, queue, image, arg->access, OCL_MAX_CHANNELS, error))
        return FALSE;
      add_parameter (parameters, sizeof (OclImageLayout))->image = describe_image (image);
      return TRUE;
  }
}

typedef struct {
  OclCommand command;
  cl_kernel handle;
  OclGrid grid;
  const Parameters *parameters;
} Launch;

static cl_int
enqueue_kernel (cl_command_queue queue, gpointer data, cl_event *event)
{
  Launch *launch = data;
  const Parameters *parameters = launch->parameters;
  size_t local[] = { launch->grid.items[0], launch->grid.items[1] };
  size_t global[] = { local[0] * launch->grid.groups[0], local[1] * launch->grid.groups[1] };

  for (guint i = 0; i < parameters->count; i++) {
    cl_int status =
        clSetKernelArg (launch->handle, i, parameters->items[i].size, parameters->items[i].data);
    if (status != CL_SUCCESS) {
      launch->command.call = "clSetKernelArg";
      return status;
    }
  }
  return clEnqueueNDRangeKernel (queue, launch->handle, 2, NULL, global, local, 0, NULL, event);
}

gboolean
ocl_kernel_launch (OclQueue *queue, const OclKernel *kernel, OclGrid grid, const OclArg *args,
                   guint n_args, GError **error)
{
  const Variant *variant = get_variant (queue, kernel, NULL, error);
  if (!variant || !fit_grid (queue->device, variant, &grid, error))
    return FALSE;

  Parameters parameters;
  parameters.count = 0;
  for (guint i = 0; i < n_args; i++) {
    if (!add_argument (&parameters, queue, &args[i], error))
      return FALSE;
  }

  Launch launch = { { enqueue_kernel, &launch, "clEnqueueNDRangeKernel", OCL_HERE,
                      .is_followed = kernel->is_followed, .is_kernel = TRUE },
                    variant->handle,
                    grid,
                    &parameters };
  g_autoptr (OclEvent) event = NULL;
  OCL_LOG ("Launching %s on %dx%d groups of %dx%d items", kernel->name, grid.groups[0],
           grid.groups[1], grid.items[0], grid.items[1]);
  if (!ocl_queue_submit (queue, &launch.command, &event, error))
    return FALSE;

  for (guint i = 0; i < parameters.count; i++) {
    if (parameters.items[i].buffer)
      ocl_buffer_set_last_use (parameters.items[i].buffer, queue, event);
  }
  ocl_queue_count (queue, OCL_LAUNCHES, 1);
  return TRUE;
}
