#include "opencl/runtime/hostcopy.h"

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define CHUNK_BYTES ((gsize) 32 << 10)
/* A thread takes as long to wake up as to copy a few chunks. */
#define CHUNKS_PER_THREAD 5
/* Each further thread gains less, and takes the caller longer to wake. */
#define MAX_THREADS 12
#define CACHE_LINE 64

typedef struct {
  OclRows rows;
  _Atomic gboolean is_done;
} Chunk;

/* It has a reference count, because a helper may wake up long after the copy is over. */
typedef struct {
  guint8 *destination;
  gboolean bypasses_cache;
  _Atomic guint next;
  guint n_chunks;
  Chunk chunks[];
} Job;

static void
copy_past_cache (guint8 *to, const guint8 *from, gsize size)
{
  gsize done = 0;

#ifdef __SSE2__
  done = MIN (size, -(guintptr) to % CACHE_LINE);
  memcpy (to, from, done);
  for (gsize end = size - (size - done) % CACHE_LINE; done < end; done += sizeof (__m128i))
    _mm_stream_si128 ((__m128i *) (to + done), _mm_loadu_si128 ((const __m128i *) (from + done)));
#endif
  memcpy (to + done, from + done, size - done);
}

/* Returns FALSE if no chunk was left. */
static gboolean
copy_next_chunk (Job *job)
{
  guint index = job->next < job->n_chunks ? job->next++ : job->n_chunks;
  if (index >= job->n_chunks)
    return FALSE;

  const OclRows *rows = &job->chunks[index].rows;
  for (gsize y = 0; y < rows->count; y++) {
    guint8 *to = job->destination + rows->offset + y * rows->stride;
    const guint8 *from = rows->source + (gssize) y * rows->source_stride;
    if (job->bypasses_cache)
      copy_past_cache (to, from, rows->size);
    else
      memcpy (to, from, rows->size);
  }
#ifdef __SSE2__
  _mm_sfence ();
#endif
  job->chunks[index].is_done = TRUE;
  return TRUE;
}

static void
help (gpointer job, gpointer unused)
{
  while (copy_next_chunk (job))
    continue;
  g_atomic_rc_box_release (job);
}

static gpointer
create_helpers (gpointer unused)
{
  int count = (int) MIN (g_get_num_processors (), MAX_THREADS) - 1;
  return count > 0 ? g_thread_pool_new (help, NULL, count, TRUE, NULL) : NULL;
}

static void
call_helpers (Job *job)
{
  static GOnce once = G_ONCE_INIT;
  int wanted = (int) (job->n_chunks / CHUNKS_PER_THREAD) - 1;
  GThreadPool *helpers = wanted > 0 ? g_once (&once, create_helpers, NULL) : NULL;

  /* If they are behind with other streams' frames, the cores have enough to do. */
  if (!helpers || g_thread_pool_unprocessed (helpers) > 0)
    return;
  for (int i = MIN (wanted, g_thread_pool_get_max_threads (helpers)); i > 0; i--)
    g_thread_pool_push (helpers, g_atomic_rc_box_acquire (job), NULL);
}

/* Rows with nothing between them are cut up as one long row, and others into groups of whole rows.
 * Returns the number of chunks, and stores them unless @chunks is NULL. */
static guint
cut_into_chunks (OclRows part, Chunk *chunks)
{
  gboolean is_tight =
      part.count == 1 || (part.stride == part.size && part.source_stride == (gssize) part.size);
  gsize total = is_tight ? part.size * part.count : part.count;
  gsize step = is_tight ? CHUNK_BYTES : MAX (CHUNK_BYTES / part.size, 1);

  for (gsize start = 0; chunks && start < total; start += step) {
    OclRows *rows = &chunks++->rows;
    gsize length = MIN (step, total - start);
    *rows = part;
    rows->source += (gssize) start * (is_tight ? 1 : part.source_stride);
    rows->offset += start * (is_tight ? 1 : part.stride);
    rows->size = is_tight ? length : part.size;
    rows->count = is_tight ? 1 : length;
  }
  return (total + step - 1) / step;
}

static Job *
job_new (const OclHostCopy *copy)
{
  guint n_chunks = 0;

  for (guint i = 0; i < copy->n_parts; i++)
    n_chunks += cut_into_chunks (copy->parts[i], NULL);

  Job *job = g_atomic_rc_box_alloc0 (sizeof (Job) + n_chunks * sizeof (Chunk));
  job->destination = copy->destination;
  job->bypasses_cache = copy->bypasses_cache;
  for (guint i = 0; i < copy->n_parts; i++)
    job->n_chunks += cut_into_chunks (copy->parts[i], job->chunks + job->n_chunks);
  return job;
}

void
ocl_host_copy (const OclHostCopy *copy)
{
  Job *job = job_new (copy);

  call_helpers (job);
  for (guint ready = 0; ready < job->n_chunks;) {
    if (!copy_next_chunk (job))
      g_thread_yield ();
    while (ready < job->n_chunks && job->chunks[ready].is_done)
      ready++;
    if (copy->progress && ready < job->n_chunks)
      copy->progress (job->chunks[ready].rows.offset, copy->data);
  }
  g_atomic_rc_box_release (job);
}
