#include "gst/cl/gstclmemory-private.h"

#include "gst/cl/gstclerror-private.h"

#define MEMORY_TYPE "CLMemory"
#define SCRATCH(map_info) ((map_info)->user_data[0])

typedef struct {
  GstMemory parent;
  OclBuffer *bytes;
  GWeakRef reporter;
} GstClMemory;

G_DECLARE_FINAL_TYPE (GstClAllocator, gst_cl_allocator, GST, CL_ALLOCATOR, GstAllocator)

struct _GstClAllocator {
  GstAllocator parent;
};

G_DEFINE_TYPE (GstClAllocator, gst_cl_allocator, GST_TYPE_ALLOCATOR)

static gpointer
create_allocator (gpointer unused)
{
  GstAllocator *allocator = gst_object_ref_sink (g_object_new (gst_cl_allocator_get_type (), NULL));
  GST_OBJECT_FLAG_SET (allocator, GST_OBJECT_FLAG_MAY_BE_LEAKED);
  return allocator;
}

static GstMemory *
memory_new (OclBuffer *bytes, GstElement *reporter, GstMemory *parent, gsize offset, gsize size)
{
  static GOnce allocator = G_ONCE_INIT;
  GstClMemory *memory = g_new (GstClMemory, 1);

  gst_memory_init (&memory->parent, parent ? GST_MEMORY_FLAG_READONLY : 0,
                   g_once (&allocator, create_allocator, NULL), parent, ocl_buffer_get_size (bytes),
                   0, offset, size);
  memory->bytes = ocl_buffer_ref (bytes);
  g_weak_ref_init (&memory->reporter, reporter);
  return &memory->parent;
}

static void
memory_free (GstAllocator *allocator, GstMemory *memory)
{
  GstClMemory *self = (GstClMemory *) memory;

  g_weak_ref_clear (&self->reporter);
  ocl_buffer_unref (self->bytes);
  g_free (self);
}

static gpointer
memory_map (GstMemory *memory, GstMapInfo *info, gsize maxsize)
{
  GstClMemory *self = (GstClMemory *) memory;
  g_autoptr (GError) error = NULL;

  gpointer data =
      ocl_buffer_map (self->bytes, info->flags & GST_MAP_WRITE ? OCL_READ_WRITE : OCL_READ,
                      memory->maxsize, &error);
  g_autoptr (GstElement) reporter = data ? NULL : g_weak_ref_get (&self->reporter);
  SCRATCH (info) = NULL;
  if (!reporter)
    return data;

  /* videotestsrc and gst_buffer_fill() crash if a map fails. The error is on the bus and the memory
   * refuses all readers, so the writer gets scratch memory that is thrown away. */
  gst_cl_post_error (reporter, error);
  if (!(info->flags & GST_MAP_READ))
    SCRATCH (info) = g_try_malloc0 (memory->maxsize);
  return SCRATCH (info);
}

static void
memory_unmap (GstMemory *memory, GstMapInfo *info)
{
  if (SCRATCH (info))
    g_free (SCRATCH (info));
  else
    ocl_buffer_unmap (((GstClMemory *) memory)->bytes);
}

static GstMemory *
memory_share (GstMemory *memory, gssize offset, gssize size)
{
  GstClMemory *self = (GstClMemory *) memory;
  g_autoptr (GstElement) reporter = g_weak_ref_get (&self->reporter);

  return memory_new (self->bytes, reporter, memory->parent ? memory->parent : memory,
                     memory->offset + offset, size < 0 ? memory->size - offset : (gsize) size);
}

static void
gst_cl_allocator_class_init (GstClAllocatorClass *klass)
{
  GST_ALLOCATOR_CLASS (klass)->free = memory_free;
}

static void
gst_cl_allocator_init (GstClAllocator *self)
{
  GstAllocator *allocator = GST_ALLOCATOR (self);

  allocator->mem_type = MEMORY_TYPE;
  allocator->mem_map_full = memory_map;
  allocator->mem_unmap_full = memory_unmap;
  allocator->mem_share = memory_share;
  /* With this flag, GStreamer copies such memory into system memory. That suits the usual reason
   * for a copy, which is to write on the host. */
  GST_OBJECT_FLAG_SET (self, GST_ALLOCATOR_FLAG_CUSTOM_ALLOC);
}

GstBuffer *
gst_cl_memory_new_buffer (OclBuffer *bytes, GstElement *reporter)
{
  GstBuffer *buffer = gst_buffer_new ();

  gst_buffer_append_memory (buffer,
                            memory_new (bytes, reporter, NULL, 0, ocl_buffer_get_size (bytes)));
  return buffer;
}

OclBuffer *
gst_cl_memory_peek (GstMemory *memory)
{
  return GST_IS_CL_ALLOCATOR (memory->allocator) ? ((GstClMemory *) memory)->bytes : NULL;
}

OclBuffer *
gst_cl_memory_peek_usable (GstMemory *memory, OclQueue *queue, OclAccess access)
{
  OclBuffer *bytes = gst_cl_memory_peek (memory);
  return bytes && ocl_buffer_allows (bytes, queue, access) ? bytes : NULL;
}
