#include "opencl/recycler.h"

/* A shelf that so many requests have passed by is taken to be left over from earlier caps. */
#define STALE_AFTER_REQUESTS 64

typedef struct {
  guint kind;
  gsize size;
  guint64 last_request;
  GQueue items;
  GDestroyNotify destroy;
} Shelf;

struct OclRecycler {
  GMutex lock;
  GQueue shelves; /* The most recently requested first. */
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
get_shelf (OclRecycler *recycler, guint kind, gsize size)
{
  for (GList *link = recycler->shelves.head; link; link = link->next) {
    const Shelf *shelf = link->data;
    if (shelf->kind == kind && shelf->size == size)
      return link;
  }

  Shelf shelf = { .kind = kind, .size = size };
  g_queue_push_tail (&recycler->shelves, g_memdup2 (&shelf, sizeof shelf));
  return recycler->shelves.tail;
}

static void
drop_last_shelf (OclRecycler *recycler)
{
  Shelf *shelf = g_queue_pop_tail (&recycler->shelves);
  recycler->idle_bytes -= shelf->size * shelf->items.length;
  g_queue_clear_full (&shelf->items, shelf->destroy);
  g_free (shelf);
}

gpointer
ocl_recycler_take (OclRecycler *recycler, guint kind, gsize size, guint reserve)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&recycler->lock);
  GList *link = get_shelf (recycler, kind, size);
  Shelf *shelf = link->data;

  shelf->last_request = ++recycler->requests;
  g_queue_unlink (&recycler->shelves, link);
  g_queue_push_head_link (&recycler->shelves, link);
  if (shelf->items.length > reserve) {
    recycler->idle_bytes -= size;
    return g_queue_pop_head (&shelf->items);
  }

  for (Shelf *last; (last = g_queue_peek_tail (&recycler->shelves)) != shelf;) {
    if (recycler->requests - last->last_request <= STALE_AFTER_REQUESTS &&
        recycler->idle_bytes <= recycler->max_idle_bytes)
      break;
    drop_last_shelf (recycler);
  }
  return NULL;
}

void
ocl_recycler_put (OclRecycler *recycler, guint kind, gsize size, gpointer item,
                  GDestroyNotify destroy)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&recycler->lock);
  Shelf *shelf = get_shelf (recycler, kind, size)->data;

  shelf->destroy = destroy;
  g_queue_push_tail (&shelf->items, item);
  recycler->idle_bytes += size;
}

gboolean
ocl_recycler_empty (OclRecycler *recycler)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&recycler->lock);
  gboolean had_items = recycler->idle_bytes > 0;

  while (recycler->shelves.length > 0)
    drop_last_shelf (recycler);
  return had_items;
}
