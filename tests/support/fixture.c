#define _GNU_SOURCE
#include "tests/support/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define TIMEOUT_SECONDS 600
/* Meson reports a program that ends with this status as skipped. */
#define EXIT_SKIPPED 77

static guint32 seed;
static GRand *generator;
static OclQueue *queue;
/* Shared with the processes that run the tests, since gst-check has no notion of a skip. */
static gboolean *has_skipped;
static pid_t main_process;

static void
report_skips (int status, void *unused)
{
  if (status == EXIT_SUCCESS && *has_skipped && getpid () == main_process) {
    fflush (stdout);
    _exit (EXIT_SKIPPED);
  }
}

static void
watch_skips (void)
{
  if (has_skipped)
    return;
  has_skipped =
      mmap (NULL, sizeof *has_skipped, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  main_process = getpid ();
  on_exit (report_skips, NULL);
}

static void
choose_seed (void)
{
  static gboolean chosen;
  const char *given = g_getenv ("GST_CL_TEST_SEED");

  if (chosen)
    return;
  chosen = TRUE;
  seed = given ? g_ascii_strtoull (given, NULL, 10) : g_random_int ();
  g_print ("GST_CL_TEST_SEED=%u\n", seed);
}

/* Oclgrind starts its log afresh for each cl_context, so the end of the program is too late. */
static void
assert_oclgrind_is_silent (void)
{
  const char *path = g_getenv ("OCLGRIND_LOG");
  g_autofree char *log = NULL;

  if (!path)
    return;
  assert_ok (g_file_get_contents (path, &log, NULL, &error));
  fail_unless (*log == '\0', "Oclgrind reports, in %s:\n%.1500s", path, log);
}

static void
set_up (void)
{
  generator = g_rand_new_with_seed (seed);
}

static void
tear_down (void)
{
  g_clear_pointer (&generator, g_rand_free);
  if (queue) {
    assert_ok (ocl_queue_finish (queue, &error));
    g_clear_pointer (&queue, ocl_queue_unref);
    assert_oclgrind_is_silent ();
  }
}

TCase *
support_add_tcase (Suite *suite, const char *name)
{
  TCase *tcase = tcase_create (name);

  choose_seed ();
  watch_skips ();
  tcase_add_checked_fixture (tcase, set_up, tear_down);
  tcase_set_timeout (tcase, TIMEOUT_SECONDS);
  suite_add_tcase (suite, tcase);
  return tcase;
}

OclQueue *
support_queue (void)
{
  const char *choice = g_getenv ("GST_CL_DEVICE");

  if (!queue)
    assert_ok (queue = ocl_queue_new (choice && *choice ? choice : "auto", &error));
  return queue;
}

gboolean
support_requires (gboolean is_there, const char *what)
{
  if (!is_there) {
    g_print ("Skipping what needs %s.\n", what);
    *has_skipped = TRUE;
  }
  return is_there;
}

gboolean
support_has_doubles (void)
{
  return support_requires (support_queue ()->device->has_doubles, "a device with doubles");
}

gboolean
support_divides_exactly (void)
{
  const OclDevice *device = support_queue ()->device;

  /* Oclgrind promises nothing, but computes with the host's floats. */
  return support_requires (device->divides_exactly || g_str_has_prefix (device->name, "Oclgrind"),
                           "a device with exact division and square roots");
}

gboolean
support_is_quick (void)
{
  return g_getenv ("GST_CL_TEST_QUICK") != NULL;
}

int
support_budget (int quick, int gpu_shapes, int all)
{
  const char *debug = g_getenv ("GST_CL_DEBUG");

  if (support_is_quick ())
    return quick;
  return debug && strstr (debug, "gpu-shapes") ? gpu_shapes : all;
}

GRand *
support_rand (void)
{
  return generator;
}

int
support_random_int (int lowest, int highest)
{
  return g_rand_int_range (generator, lowest, highest + 1);
}

double
support_random_double (double lowest, double highest)
{
  return g_rand_double_range (generator, lowest, highest);
}

gboolean
support_one_in (int count)
{
  return support_random_int (1, count) == 1;
}
