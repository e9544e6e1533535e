/* Shows ThreadSanitizer how GLib and GStreamer order threads, with futexes and with atomics in code
 * that is not instrumented. Preloaded, it sees every call to these from another library. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <gst/gst.h>
#include <sanitizer/tsan_interface.h>

#define REAL(function)                                                                             \
  ({                                                                                               \
    static void *_Atomic address;                                                                  \
    if (!address)                                                                                  \
      address = dlsym (RTLD_NEXT, #function);                                                      \
    (__typeof__ (function) *) address;                                                             \
  })

/* The caller comes after whoever last released @key. Names are in brackets, since some are macros.
 */
#define ACQUIRES(function, key, parameters, ...)                                                   \
  void (function) parameters                                                                       \
  {                                                                                                \
    REAL (function) (__VA_ARGS__);                                                                 \
    __tsan_acquire (key);                                                                          \
  }
#define RELEASES(function, key, parameters, ...)                                                   \
  void (function) parameters                                                                       \
  {                                                                                                \
    __tsan_release (key);                                                                          \
    REAL (function) (__VA_ARGS__);                                                                 \
  }
#define PASSES_THROUGH(type, function, key, parameters, ...)                                       \
  type (function) parameters                                                                       \
  {                                                                                                \
    __tsan_release ((void *) (key));                                                               \
    type result = REAL (function) (__VA_ARGS__);                                                   \
    __tsan_acquire ((void *) (key));                                                               \
    return result;                                                                                 \
  }
/* The last to let go runs our code that frees, which must come after all the others. */
#define UNREFS(function, key, parameters, ...)                                                     \
  void (function) parameters                                                                       \
  {                                                                                                \
    __tsan_release (key);                                                                          \
    __tsan_acquire (key);                                                                          \
    REAL (function) (__VA_ARGS__);                                                                 \
  }

ACQUIRES (g_mutex_lock, mutex, (GMutex * mutex), mutex);
RELEASES (g_mutex_unlock, mutex, (GMutex * mutex), mutex);
PASSES_THROUGH (gboolean, g_mutex_trylock, mutex, (GMutex * mutex), mutex);

ACQUIRES (g_rec_mutex_lock, mutex, (GRecMutex * mutex), mutex);
RELEASES (g_rec_mutex_unlock, mutex, (GRecMutex * mutex), mutex);
PASSES_THROUGH (gboolean, g_rec_mutex_trylock, mutex, (GRecMutex * mutex), mutex);

PASSES_THROUGH (gboolean, g_cond_wait_until, mutex, (GCond * cond, GMutex *mutex, gint64 end), cond,
                mutex, end);
PASSES_THROUGH (gboolean, g_atomic_ref_count_dec, count, (gatomicrefcount * count), count);
PASSES_THROUGH (gpointer, g_once_impl, &once->status,
                (GOnce * once, GThreadFunc function, gpointer data), once, function, data);
PASSES_THROUGH (gpointer, gst_atomic_queue_pop, queue, (GstAtomicQueue * queue), queue);
PASSES_THROUGH (gpointer, g_async_queue_pop, queue, (GAsyncQueue * queue), queue);
PASSES_THROUGH (gpointer, g_async_queue_timeout_pop, queue, (GAsyncQueue * queue, guint64 wait),
                queue, wait);
RELEASES (g_async_queue_push, queue, (GAsyncQueue * queue, gpointer data), queue, data);
RELEASES (gst_atomic_queue_push, queue, (GstAtomicQueue * queue, gpointer data), queue, data);

UNREFS (g_atomic_rc_box_release_full, box, (gpointer box, GDestroyNotify clear), box, clear);
UNREFS (g_atomic_rc_box_release, box, (gpointer box), box);
UNREFS (g_object_unref, object, (gpointer object), object);
UNREFS (gst_mini_object_unref, object, (GstMiniObject * object), object);

void
g_cond_wait (GCond *cond, GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_cond_wait) (cond, mutex);
  __tsan_acquire (mutex);
}

typedef struct {
  GFunc function;
  gpointer data;
} Worker;

static void
run_after_push (gpointer task, gpointer data)
{
  const Worker *worker = data;

  __tsan_acquire (task);
  worker->function (task, worker->data);
}

GThreadPool *
g_thread_pool_new (GFunc function, gpointer data, int threads, gboolean exclusive, GError **error)
{
  Worker *worker = g_memdup2 (&(Worker){ function, data }, sizeof *worker);

  return REAL (g_thread_pool_new) (run_after_push, worker, threads, exclusive, error);
}

PASSES_THROUGH (gboolean, g_thread_pool_push, task,
                (GThreadPool * pool, gpointer task, GError **error), pool, task, error);
