#include "tests/bench/frames.h"
#include "tests/bench/suites.h"

#define SMALL_READ_BYTES 16384
#define VECTOR_BYTES 16

static const char copy_source[] =
    "kernel void copy (global const uint4 *restrict in, global uint4 *restrict out, int count)\n"
    "{\n"
    "  int first = get_global_id (0) * RUN;\n"
    "  for (int i = first; i < min (first + RUN, count); i++)\n"
    "    out[i] = in[i];\n"
    "}\n"
    "kernel void copy_one (global const uint4 *restrict in, global uint4 *restrict out, int "
    "count)\n"
    "{\n"
    "  if (get_global_id (0) < count)\n"
    "    out[get_global_id (0)] = in[get_global_id (0)];\n"
    "}\n";

/* An item copies @run vectors. 0 @items are as many as the device's groups may have, up to 256. */
typedef struct {
  const char *kernel, *options;
  size_t run, items;
  gboolean cpu_only;
} Shape;

static const Shape shapes[] = {
  { "copy_one", " -DRUN=1", 1, 0, FALSE },
  { "copy", " -DRUN=2", 2, 0, FALSE },
  { "copy", " -DRUN=4096", 4096, 1, TRUE },
};

typedef struct {
  BenchOperation operation;
  gsize size;
  cl_mem *in, *out;
  /* Page-locked: the bytes of every slot, one after another. */
  cl_mem pinned;
  guint8 *host;

  cl_kernel kernel;
  size_t global, local;
} Ceiling;

static cl_mem
create_buffer (const Ceiling *ceiling, cl_mem_flags flags, gsize size)
{
  cl_int status;
  cl_mem mem =
      clCreateBuffer (ceiling->operation.queue->device->context, flags, size, NULL, &status);

  BENCH_TRY (ocl_check (status, "clCreateBuffer", &error));
  return mem;
}

static gboolean
upload (BenchOperation *operation, int slot, GError **error)
{
  Ceiling *c = (Ceiling *) operation;
  return OCL_CALL (error, clEnqueueWriteBuffer, operation->queue->handle, c->in[slot], CL_FALSE, 0,
                   c->size, c->host + slot * c->size, 0, NULL, NULL);
}

static gboolean
download (BenchOperation *operation, int slot, GError **error)
{
  Ceiling *c = (Ceiling *) operation;
  return OCL_CALL (error, clEnqueueReadBuffer, operation->queue->handle, c->in[slot], CL_FALSE, 0,
                   c->size, c->host + slot * c->size, 0, NULL, NULL);
}

static gboolean
launch (BenchOperation *operation, int slot, GError **error)
{
  Ceiling *c = (Ceiling *) operation;
  return OCL_CALL (error, clSetKernelArg, c->kernel, 0, sizeof (cl_mem), &c->in[slot]) &&
         OCL_CALL (error, clSetKernelArg, c->kernel, 1, sizeof (cl_mem), &c->out[slot]) &&
         OCL_CALL (error, clEnqueueNDRangeKernel, operation->queue->handle, c->kernel, 1, NULL,
                   &c->global, &c->local, 0, NULL, NULL);
}

static gboolean
launch_and_read (BenchOperation *operation, int slot, GError **error)
{
  Ceiling *c = (Ceiling *) operation;
  return launch (operation, slot, error) &&
         OCL_CALL (error, clEnqueueReadBuffer, operation->queue->handle, c->out[slot], CL_TRUE, 0,
                   c->size, c->host, 0, NULL, NULL);
}

static guint8
get_pattern (gsize index)
{
  return (guint8) (index % 251 + 1);
}

static Ceiling
ceiling_new (gsize size, int n_slots)
{
  Ceiling c = { .operation = { .queue = bench_queue_new (), .n_slots = n_slots },
                .size = size,
                .in = g_new0 (cl_mem, n_slots),
                .out = g_new0 (cl_mem, n_slots) };
  cl_int status;

  c.pinned = create_buffer (&c, CL_MEM_ALLOC_HOST_PTR, size * n_slots);
  c.host =
      clEnqueueMapBuffer (c.operation.queue->handle, c.pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                          0, size * n_slots, 0, NULL, NULL, &status);
  BENCH_TRY (ocl_check (status, "clEnqueueMapBuffer", &error));
  for (gsize i = 0; i < size; i++)
    c.host[i] = get_pattern (i);

  for (int slot = 0; slot < n_slots; slot++) {
    if (slot > 0)
      memcpy (c.host + slot * size, c.host, size);
    c.in[slot] = create_buffer (&c, CL_MEM_READ_WRITE, size);
    c.out[slot] = create_buffer (&c, CL_MEM_READ_WRITE, size);
  }
  return c;
}

static void
ceiling_clear (Ceiling *c)
{
  clEnqueueUnmapMemObject (c->operation.queue->handle, c->pinned, c->host, 0, NULL, NULL);
  clFinish (c->operation.queue->handle);
  for (int slot = 0; slot < c->operation.n_slots; slot++) {
    clReleaseMemObject (c->in[slot]);
    clReleaseMemObject (c->out[slot]);
  }
  clReleaseMemObject (c->pinned);
  g_clear_pointer (&c->kernel, clReleaseKernel);
  g_free (c->in);
  g_free (c->out);
  ocl_queue_unref (c->operation.queue);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Ceiling, ceiling_clear)

static void
fill_inputs (Ceiling *c)
{
  for (int slot = 0; slot < c->operation.n_slots; slot++)
    BENCH_TRY (upload (&c->operation, slot, &error));
  BENCH_TRY (ocl_queue_finish (c->operation.queue, &error));
}

/* Also spoils the output that is checked, so that one shape cannot pass by another's work. */
static void
set_shape (Ceiling *c, const Shape *shape, gsize bytes)
{
  OclDevice *device = c->operation.queue->device;
  cl_int count = (cl_int) (bytes / VECTOR_BYTES), zero = 0;
  g_autofree char *options = ocl_device_get_options (device, device->group_size, shape->options);
  size_t most;

  g_clear_pointer (&c->kernel, clReleaseKernel);
  BENCH_TRY (c->kernel = ocl_programs_new_kernel (device->programs, copy_source, options,
                                                  shape->kernel, 0, NULL, &error));
  BENCH_TRY (OCL_CALL (&error, clSetKernelArg, c->kernel, 2, sizeof count, &count) &&
             OCL_CALL (&error, clGetKernelWorkGroupInfo, c->kernel, device->id,
                       CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL) &&
             OCL_CALL (&error, clEnqueueFillBuffer, c->operation.queue->handle, c->out[0], &zero,
                       sizeof zero, 0, c->size, 0, NULL, NULL));
  c->local = shape->items ? shape->items : MIN (most, 256);
  c->global = ocl_divide_up (count, (int) (shape->run * c->local)) * c->local;
}

static void
check_host (BenchRow *row, const guint8 *bytes, gsize size)
{
  for (gsize i = 0; i < size; i++) {
    if (bytes[i] != get_pattern (i)) {
      bench_row_fail (row, "Byte %" G_GSIZE_FORMAT " was not copied.", i);
      return;
    }
  }
}

static void
check_device (BenchRow *row, const Ceiling *c, cl_mem mem, gsize size)
{
  g_autofree guint8 *bytes = g_malloc (size);

  BENCH_TRY (OCL_CALL (&error, clEnqueueReadBuffer, c->operation.queue->handle, mem, CL_TRUE, 0,
                       size, bytes, 0, NULL, NULL));
  check_host (row, bytes, size);
}

static BenchTimes
time_step (Ceiling *c, gboolean (*step) (BenchOperation *, int, GError **))
{
  c->operation.step = step;
  return bench_operation_time (&c->operation);
}

static void
measure_latency (const char *name, gboolean (*step) (BenchOperation *, int, GError **))
{
  g_auto (Ceiling) c = ceiling_new (SMALL_READ_BYTES, 1);
  BenchRow row = bench_row_new (name, "ceiling", 0, 0);

  fill_inputs (&c);
  set_shape (&c, &shapes[0], VECTOR_BYTES);
  BenchTimes times = time_step (&c, step);
  bench_row_add_times (&row, &times);
  check_device (&row, &c, c.out[0], VECTOR_BYTES);
  bench_row_print (&row);
}

void
bench_latencies (void)
{
  if (bench_wants ("launch"))
    measure_latency ("launch", launch);
  if (bench_wants ("launch-and-read"))
    measure_latency ("launch-and-read", launch_and_read);
}

/* The ceiling is the best of the shapes. */
static void
measure_copy (const BenchScene *scene)
{
  gsize size = bench_frame_size (&bench_rgba, scene->width, scene->height);
  g_auto (Ceiling) c = ceiling_new (size, bench_count_slots (2 * size, 1));
  BenchRow row = bench_row_new ("copy-rgba", "ceiling", scene->width, scene->height);
  BenchTimes best = { 0 };

  fill_inputs (&c);
  for (gsize i = 0; i < G_N_ELEMENTS (shapes); i++) {
    if (shapes[i].cpu_only && !c.operation.queue->device->cpu_shapes)
      continue;
    set_shape (&c, &shapes[i], size);
    BenchTimes times = time_step (&c, launch);
    check_device (&row, &c, c.out[0], size);
    if (!best.count || bench_times_get_median (&times) < bench_times_get_median (&best))
      best = times;
  }
  bench_row_add_times (&row, &best);
  bench_row_add_number (&row, "bytes", 2 * size);
  bench_row_print (&row);
}

/* Of a luma plane, which is what a pipeline for corners uploads. */
static void
measure_transfer (const BenchScene *scene, const char *name, gboolean is_download)
{
  gsize size = (gsize) scene->width * scene->height;
  g_auto (Ceiling) c = ceiling_new (size, bench_count_slots (size, 1));
  BenchRow row = bench_row_new (name, "ceiling", scene->width, scene->height);

  if (is_download) {
    fill_inputs (&c);
    memset (c.host, 0, size);
  }
  BenchTimes times = time_step (&c, is_download ? download : upload);
  check_host (&row, c.host, size);
  check_device (&row, &c, c.in[0], size);
  bench_row_add_times (&row, &times);
  bench_row_add_number (&row, "bytes", size);
  bench_row_print (&row);
}

void
bench_bandwidths (const BenchScene *scene)
{
  if (bench_wants ("copy-rgba"))
    measure_copy (scene);
  if (bench_wants ("upload-pinned"))
    measure_transfer (scene, "upload-pinned", FALSE);
  if (bench_wants ("download-pinned"))
    measure_transfer (scene, "download-pinned", TRUE);
}
