#include "opencl/runtime/recycler.h"

/* A bucket that so many requests have passed by is taken to be left over from earlier caps. */
#define STALE_AFTER_REQUESTS 64

typedef struct {
  guint kind;
  gsize size;
  guint64 last_request;
  GQueue items;
  GDestroyNotify destroy;
} Bucket;

struct OclRecycler {
  GMutex lock;
  GQueue buckets; /* The most recently requested first. */
  guint64 requests;
  guint64 idle_bytes;
  guint64 max_idle_bytes;
};

OclRecycler *
ocl_recycler_new (guint64 max_idle_bytes)
{
  OclRecycler *recycler = g_new0 (OclRecycler, 1);
  g_mutex_init (&recycler->lock);
  recycler->max_idle_bytes = max_idle_bytes;
  return recycler;
}

void
ocl_recycler_free (OclRecycler *recycler)
{
  ocl_recycler_empty (recycler);
  g_mutex_clear (&recycler->lock);
  g_free (recycler);
}

static GList *
get_bucket (OclRecycler *recycler, guint kind, gsize size)
{
  for (GList *link = recycler->buckets.head; link; link = link->next) {
    const Bucket *bucket = link->data;
    if (bucket->kind == kind && bucket->size == size)
      return link;
  }

  Bucket bucket = { .kind = kind, .size = size };
  g_queue_push_tail (&recycler->buckets, g_memdup2 (&bucket, sizeof bucket));
  return recycler->buckets.tail;
}

static void
drop_last_bucket (OclRecycler *recycler)
{
  Bucket *bucket = g_queue_pop_tail (&recycler->buckets);
  recycler->idle_bytes -= bucket->size * bucket->items.length;
  g_queue_clear_full (&bucket->items, bucket->destroy);
  g_free (bucket);
}

gpointer
ocl_recycler_take (OclRecycler *recycler, guint kind, gsize size, guint reserve)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&recycler->lock);
  GList *link = get_bucket (recycler, kind, size);
  Bucket *bucket = link->data;

  bucket->last_request = ++recycler->requests;
  g_queue_unlink (&recycler->buckets, link);
  g_queue_push_head_link (&recycler->buckets, link);
  if (bucket->items.length > reserve) {
    recycler->idle_bytes -= size;
    return g_queue_pop_head (&bucket->items);
  }

  for (Bucket *last; (last = g_queue_peek_tail (&recycler->buckets)) != bucket;) {
    if (recycler->requests - last->last_request <= STALE_AFTER_REQUESTS &&
        recycler->idle_bytes <= recycler->max_idle_bytes)
      break;
    drop_last_bucket (recycler);
  }
  return NULL;
}

void
ocl_recycler_put (OclRecycler *recycler, guint kind, gsize size, gpointer item,
                  GDestroyNotify destroy)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&recycler->lock);
  Bucket *bucket = get_bucket (recycler, kind, size)->data;

  bucket->destroy = destroy;
  g_queue_push_tail (&bucket->items, item);
  recycler->idle_bytes += size;
}

gboolean
ocl_recycler_empty (OclRecycler *recycler)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&recycler->lock);
  gboolean had_items = recycler->idle_bytes > 0;

  while (recycler->buckets.length > 0)
    drop_last_bucket (recycler);
  return had_items;
}
