/* What every test starts with: random numbers that can be replayed, and a queue.
 *
 *   GST_CL_TEST_SEED    replays the run that printed this seed
 *   GST_CL_TEST_QUICK   asks for small pictures and few kernels, for a simulator
 *   GST_CL_DEVICE       chooses the device */
#pragma once

#include "opencl/runtime/queue.h"

#include <gst/check/gstcheck.h>

/* Adds a test case whose tests may use the functions below. */
TCase *support_add_tcase (Suite *suite, const char *name);

/* Opened when a test first asks, since OpenCL does not survive gst-check's fork. The test fails if
 * there is no device. The fixture owns the queue. */
OclQueue *support_queue (void);

/* Where one of these is FALSE, it says so, and the program counts as skipped unless it fails. */
gboolean support_requires (gboolean is_there, const char *what);
gboolean support_has_doubles (void);
gboolean support_divides_exactly (void);

gboolean support_is_quick (void);
/* Building a kernel takes most of a test's time. So tables of specialisations put the important
 * rows first, and this says how many to run: in quick mode, with GST_CL_DEBUG=gpu-shapes, or else.
 */
int support_budget (int quick, int gpu_shapes, int all);

/* Each test starts from the seed, so it can be replayed alone. */
GRand *support_rand (void);
/* Both ends are included. */
int support_random_int (int lowest, int highest);
double support_random_double (double lowest, double highest);
gboolean support_one_in (int count);

/* Fails the test unless @call, which is given `&error`, returns something true. */
#define assert_ok(call)                                                                            \
  G_STMT_START                                                                                     \
  {                                                                                                \
    GError *error = NULL;                                                                          \
    if (!(call))                                                                                   \
      ck_abort_msg ("%s: %s", #call, error ? error->message : "failed without an error");          \
  }                                                                                                \
  G_STMT_END
