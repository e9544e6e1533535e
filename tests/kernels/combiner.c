/* Every thread's function runs once, alone, and before its call returns. */
#include "opencl/runtime/combiner.h"
#include "tests/support/fixture.h"

#define N_THREADS 6
#define N_CALLS 1000

static OclCombiner combiner;
/* No lock guards these but the combiner. */
static int total;
static int counts[N_THREADS];

static void
count (gpointer own_count)
{
  int before = total;

  /* A pause invites the others in, and makes them give up spinning. */
  if (++*(int *) own_count % 100 == 0)
    g_usleep (500);
  total = before + 1;
}

static gpointer
make_calls (gpointer own_count)
{
  for (int i = 1; i <= N_CALLS; i++) {
    ocl_combiner_run (&combiner, count, own_count);
    if (*(int *) own_count != i)
      return NULL;
  }
  return own_count;
}

GST_START_TEST (test_calls_take_turns)
{
  GThread *threads[N_THREADS];

  for (int i = 0; i < N_THREADS; i++)
    threads[i] = g_thread_new (NULL, make_calls, &counts[i]);
  for (int i = 0; i < N_THREADS; i++)
    fail_unless (g_thread_join (threads[i]) != NULL, "A call returned before it had run");
  fail_unless_equals_int (total, N_THREADS * N_CALLS);
}
GST_END_TEST

static Suite *
combiner_suite (void)
{
  Suite *suite = suite_create ("combiner");

  tcase_add_test (support_add_tcase (suite, "general"), test_calls_take_turns);
  return suite;
}

GST_CHECK_MAIN (combiner)
