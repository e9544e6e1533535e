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

void
ocl_kernel_define (OclKernel *kernel, const char *name, int value)
{
  g_assert (kernel->n_options < OCL_MAX_OPTIONS);
  kernel->option_names[kernel->n_options] = name;
  kernel->option_values[kernel->n_options++] = value;
}

static guint
kernel_hash (gconstpointer key)
{
  const OclKernel *kernel = key;
  guint hash = g_direct_hash (kernel->name);

  for (int i = 0; i < kernel->n_options; i++)
    hash = hash * 31 + kernel->option_values[i];
  return hash;
}

static gboolean
kernel_equal (gconstpointer first, gconstpointer second)
{
  const OclKernel *a = first, *b = second;

  return a->source == b->source && a->user_source == b->user_source && a->name == b->name &&
         a->n_options == b->n_options &&
         memcmp (a->option_names, b->option_names, a->n_options * sizeof (char *)) == 0 &&
         memcmp (a->option_values, b->option_values, a->n_options * sizeof (int)) == 0;
}

static void
release_kernel (gpointer handle)
{
  clReleaseKernel (handle);
}

static void
free_kernel_key (gpointer key)
{
  OclKernel *kernel = key;

  g_clear_pointer (&kernel->user_source, g_ref_string_release);
  g_free (kernel);
}

static OclKernel *
copy_kernel_key (const OclKernel *kernel)
{
  if (kernel->user_source)
    g_ref_string_acquire (kernel->user_source);
  return g_memdup2 (kernel, sizeof *kernel);
}

static cl_kernel
create_kernel (OclDevice *device, const OclKernel *kernel, char **log, GError **error)
{
  g_autoptr (GString) options = g_string_new (NULL);
  for (int i = 0; i < kernel->n_options; i++)
    g_string_append_printf (options, " -D%s=%d", kernel->option_names[i], kernel->option_values[i]);

  cl_program program = ocl_device_build_program (
      device, kernel->user_source ? kernel->user_source : kernel->source, options->str, log, error);
  if (!program)
    return NULL;

  cl_int status;
  cl_kernel handle = clCreateKernel (program, kernel->name, &status);
  return ocl_check (status, "clCreateKernel", error) ? handle : NULL;
}

/* Lets go of the queue's lock while it builds, so that other threads keep streaming. */
static cl_kernel
get_kernel_locked (OclQueue *queue, const OclKernel *kernel, char **log, GError **error)
{
  if (!queue->kernels)
    queue->kernels =
        g_hash_table_new_full (kernel_hash, kernel_equal, free_kernel_key, release_kernel);

  cl_kernel handle = g_hash_table_lookup (queue->kernels, kernel);
  if (handle)
    return handle;

  ocl_queue_unlock (queue);
  handle = create_kernel (queue->device, kernel, log, error);
  ocl_queue_lock (queue);
  if (handle)
    g_hash_table_insert (queue->kernels, copy_kernel_key (kernel), handle);
  return handle;
}

gboolean
ocl_kernel_build (OclQueue *queue, const OclKernel *kernel, char **log, GError **error)
{
  ocl_queue_lock (queue);
  gboolean built = get_kernel_locked (queue, kernel, log, error) != NULL;
  ocl_queue_unlock (queue);
  return built;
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

/* *@event may stay NULL. */
static gboolean
enqueue (OclQueue *queue, const OclKernel *kernel, OclGrid grid, const Parameters *parameters,
         cl_event *event, GError **error)
{
  size_t local[] = { grid.items[0], grid.items[1] };
  size_t global[] = { local[0] * grid.groups[0], local[1] * grid.groups[1] };

  ocl_queue_lock (queue);
  cl_kernel handle = get_kernel_locked (queue, kernel, NULL, error);
  gboolean bound = handle != NULL;
  for (guint i = 0; bound && i < parameters->count; i++)
    bound = OCL_CALL (error, clSetKernelArg, handle, i, parameters->items[i].size,
                      parameters->items[i].data);
  if (!bound) {
    ocl_queue_unlock (queue);
    return FALSE;
  }

  gboolean watched = ocl_queue_watches_launch (queue);
  cl_int status = clEnqueueNDRangeKernel (queue->handle, handle, 2, NULL, global, local, 0, NULL,
                                          watched ? event : NULL);
  if (!watched)
    return ocl_queue_submit_unwatched (queue, status, "clEnqueueNDRangeKernel",
                                       !kernel->is_followed, error);
  *event = ocl_queue_submit (queue, status, "clEnqueueNDRangeKernel", *event, error);
  return *event != NULL;
}

gboolean
ocl_kernel_launch (OclQueue *queue, const OclKernel *kernel, OclGrid grid, const OclArg *args,
                   guint n_args, GError **error)
{
  Parameters parameters;

  parameters.count = 0;
  for (guint i = 0; i < n_args; i++) {
    if (!add_argument (&parameters, queue, &args[i], error))
      return FALSE;
  }

  cl_event event = NULL;
  if (!enqueue (queue, kernel, grid, &parameters, &event, error))
    return FALSE;

  for (guint i = 0; i < parameters.count; i++) {
    if (parameters.items[i].buffer)
      ocl_buffer_set_last_use (parameters.items[i].buffer, queue, event);
  }
  g_clear_pointer (&event, clReleaseEvent);
  ocl_queue_count (queue, OCL_LAUNCHES, 1);
  return TRUE;
}
