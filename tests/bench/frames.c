#include "tests/bench/frames.h"

const OclFormat bench_rgba = {
  .depth = OCL_U8,
  .bits = 8,
  .n_channels = 4,
  .n_planes = 1,
  .channels = { { 0, 0, 4, 0, 0 }, { 0, 1, 4, 0, 0 }, { 0, 2, 4, 0, 0 }, { 0, 3, 4, 0, 0 } },
};

static gsize allocated_bytes;

OclQueue *
bench_queue_new (void)
{
  const char *choice = g_getenv ("GST_CL_DEVICE");
  OclQueue *queue;

  BENCH_TRY (queue = ocl_queue_new (choice && *choice ? choice : "auto", &error));
  return queue;
}

/* The linker's --wrap sends the calls here. */
__typeof__ (clCreateBuffer) __real_clCreateBuffer, __wrap_clCreateBuffer;

cl_mem
__wrap_clCreateBuffer (cl_context context, cl_mem_flags flags, size_t size, void *host,
                       cl_int *status)
{
  allocated_bytes += size;
  return __real_clCreateBuffer (context, flags, size, host, status);
}

gsize
bench_get_allocated_bytes (void)
{
  return allocated_bytes;
}

/* Steps count samples. */
static void
copy_samples (guint8 *to, int to_step, const guint8 *from, int from_step, int count, int size)
{
  if (to_step == 1 && from_step == 1) {
    memcpy (to, from, (gsize) count * size);
    return;
  }
  for (int byte = 0; byte < size; byte++) {
    for (int i = 0; i < count; i++)
      to[i * to_step * size + byte] = from[i * from_step * size + byte];
  }
}

void
bench_picture_pack (const RefImage *picture, const OclImage *layout, guint8 *bytes)
{
  int size = ocl_depth_size (layout->format.depth);

  for (int c = 0; c < picture->format.n_channels; c++) {
    OclChannel channel = layout->format.channels[c];
    OclPlane plane = layout->planes[channel.plane];
    for (int y = 0; y < picture->channels[c].height; y++)
      copy_samples (bytes + plane.offset + y * plane.stride + channel.offset * size, channel.step,
                    ref_image_sample (picture, c, 0, y), 1, picture->channels[c].width, size);
  }
}

RefImage *
bench_picture_unpack (const OclImage *layout, const guint8 *const *planes)
{
  RefFormat format = support_ref_format (&layout->format);
  RefImage *picture = ref_image_new (&format, layout->width, layout->height);
  int size = ocl_depth_size (layout->format.depth);

  for (int c = 0; c < format.n_channels; c++) {
    OclChannel channel = layout->format.channels[c];
    gssize stride = layout->planes[channel.plane].stride;
    for (int y = 0; y < picture->channels[c].height; y++)
      copy_samples (ref_image_sample (picture, c, 0, y), 1,
                    planes[channel.plane] + y * stride + channel.offset * size, channel.step,
                    picture->channels[c].width, size);
  }
  return picture;
}

gsize
bench_frame_size (const OclFormat *format, int width, int height)
{
  OclImage layout = { .format = *format, .width = width, .height = height };
  return ocl_image_pack (&layout, BENCH_ROW_ALIGNMENT);
}

RefImage *
bench_frame_download (const OclImage *image)
{
  const guint8 *planes[OCL_MAX_CHANNELS];

  for (int p = 0; p < image->format.n_planes; p++) {
    OclBuffer *buffer = image->planes[p].buffer;
    BENCH_TRY (planes[p] = ocl_buffer_map (buffer, OCL_READ, ocl_buffer_get_size (buffer), &error));
    planes[p] += image->planes[p].offset;
  }
  RefImage *picture = bench_picture_unpack (image, planes);
  for (int p = 0; p < image->format.n_planes; p++)
    ocl_buffer_unmap (image->planes[p].buffer);
  return picture;
}

static OclImage
allocate_planes (OclQueue *queue, const OclFormat *format, int width, int height)
{
  OclImage image = { .format = *format, .width = width, .height = height };

  ocl_image_pack (&image, BENCH_ROW_ALIGNMENT);
  for (int p = 0; p < format->n_planes; p++) {
    OclPlane *plane = &image.planes[p];
    plane->offset = 0;
    BENCH_TRY (plane->buffer = ocl_buffer_new (queue, OCL_BUFFER_DEVICE,
                                               plane->stride * ocl_image_rows (&image, p), &error));
  }
  return image;
}

BenchFrames
bench_frames_new (OclQueue *queue, int count, const OclFormat *format, int width, int height,
                  gboolean separate_planes)
{
  BenchFrames frames = { g_new0 (OclImage, count), count };

  for (int i = 0; i < count; i++) {
    if (separate_planes)
      frames.images[i] = allocate_planes (queue, format, width, height);
    else
      BENCH_TRY (ocl_image_allocate (&frames.images[i], queue, format, width, height,
                                     BENCH_ROW_ALIGNMENT, &error));
  }
  return frames;
}

/* Mapping would pin a host side for each of the many frames, which takes longer than their row. */
static void
write_plane (OclQueue *queue, const OclImage *image, int p, const guint8 *bytes)
{
  OclPlane plane = image->planes[p];
  gsize size = plane.stride * ocl_image_rows (image, p);
  cl_event handle;
  cl_mem mem;

  BENCH_TRY (mem = ocl_buffer_acquire (plane.buffer, queue, OCL_WRITE, plane.offset, size, &error));
  BENCH_TRY (OCL_CALL (&error, clEnqueueWriteBuffer, queue->handle, mem, CL_TRUE, plane.offset,
                       size, bytes, 0, NULL, &handle));
  g_autoptr (OclEvent) event = ocl_event_new (queue->device, handle);
  ocl_buffer_set_last_use (plane.buffer, queue, event);
}

void
bench_frames_fill (BenchFrames *frames, OclQueue *queue, RefImage *const *pictures, int n_pictures)
{
  OclImage layout = frames->images[0];
  g_autofree guint8 *bytes = g_malloc0 (ocl_image_pack (&layout, BENCH_ROW_ALIGNMENT));

  for (int first = 0; first < n_pictures; first++) {
    bench_picture_pack (pictures[first], &layout, bytes);
    for (int i = first; i < frames->count; i += n_pictures) {
      for (int p = 0; p < layout.format.n_planes; p++)
        write_plane (queue, &frames->images[i], p, bytes + layout.planes[p].offset);
    }
  }
}

void
bench_frames_clear (BenchFrames *frames)
{
  for (int i = 0; i < frames->count; i++)
    ocl_image_clear (&frames->images[i]);
  g_free (frames->images);
}

static void
run (gpointer job, int count)
{
  BenchOperation *operation = job;

  for (int i = 0; i < count; i++) {
    BENCH_TRY (operation->step (operation, operation->next_slot, &error));
    operation->next_slot = (operation->next_slot + 1) % operation->n_slots;
  }
  BENCH_TRY (ocl_queue_finish (operation->queue, &error));
}

static void
warm_up (BenchOperation *operation)
{
  run (operation, operation->n_slots + 2);
}

BenchTimes
bench_operation_time (BenchOperation *operation)
{
  warm_up (operation);
  return bench_time (run, operation, bench_options.seconds);
}

void
bench_operation_measure (BenchOperation *operation, BenchRow *row)
{
  OclQueue *queue = operation->queue;

  warm_up (operation);
  guint64 allocations = ocl_queue_get_count (queue, OCL_ALLOCATIONS);
  BenchTimes times = bench_time (run, operation, bench_options.seconds);
  guint64 launches = ocl_queue_get_count (queue, OCL_LAUNCHES);
  run (operation, 1);

  bench_row_add_times (row, &times);
  bench_row_add_number (row, "launches", ocl_queue_get_count (queue, OCL_LAUNCHES) - launches);
  bench_row_add_number (row, "late_allocations",
                        ocl_queue_get_count (queue, OCL_ALLOCATIONS) - allocations);
}

void
bench_operation_run_to (BenchOperation *operation, int slot)
{
  run (operation, (slot - operation->next_slot + operation->n_slots) % operation->n_slots + 1);
}
