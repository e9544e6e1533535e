#include "opencl/runtime/combiner.h"

#include <stdatomic.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* A change of the serving thread is slow, but that thread has a stream of its own to go back to. */
#define MAX_SERVED 512
/* Calls take microseconds. After this long, the serving thread has probably lost its core. */
#define MAX_SPIN_US 1000

typedef struct OclRequest {
  struct OclRequest *next;
  void (*func) (gpointer data);
  gpointer data;
  _Atomic gboolean is_done;
} Request;

/* Takes all requests that are waiting, and returns how many it ran. */
static int
serve_batch (OclCombiner *combiner)
{
  int count = 0;

  for (Request *request = atomic_exchange (&combiner->requests, NULL), *next; request;
       request = next, count++) {
    next = request->next;
    request->func (request->data);
    /* The request lies on its thread's stack, and is gone after this. */
    request->is_done = TRUE;
  }
  return count;
}

static void
serve_and_unlock (OclCombiner *combiner)
{
  combiner->is_busy = TRUE;
  for (int served = 0; served < MAX_SERVED && combiner->requests;)
    served += serve_batch (combiner);
  combiner->is_busy = FALSE;
  g_mutex_unlock (&combiner->lock);
}

/* Leaves the core to its other hardware thread, which may be the one that serves. */
static void
pause_briefly (void)
{
#ifdef __SSE2__
  for (int i = 0; i < 8; i++)
    _mm_pause ();
#endif
}

void
ocl_combiner_run (OclCombiner *combiner, void (*func) (gpointer data), gpointer data)
{
  Request request = { combiner->requests, func, data, FALSE };
  gint64 deadline = g_get_monotonic_time () + MAX_SPIN_US;

  while (!atomic_compare_exchange_weak (&combiner->requests, &request.next, &request))
    continue;

  while (!request.is_done) {
    if (!combiner->is_busy && g_mutex_trylock (&combiner->lock)) {
      serve_and_unlock (combiner);
    } else if (g_get_monotonic_time () > deadline) {
      g_mutex_lock (&combiner->lock);
      serve_and_unlock (combiner);
    } else {
      pause_briefly ();
    }
  }
}
