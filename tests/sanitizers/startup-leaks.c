/* GLib and GStreamer leak a little as they start, and no stack tells that from a leak of ours: all
 * end at g_malloc(). Preloaded, this makes leaks count from the start of the suite. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sanitizer/lsan_interface.h>

/* Not from gst-check's header, so as to depend on no library that would then start before this. */
int gst_check_run_suite (void *suite, const char *name, const char *file);
void gst_debug_add_log_function (void *function, void *data, void *notify);

__attribute__ ((constructor)) static void
ignore_leaks (void)
{
  __lsan_disable ();
}

int
gst_check_run_suite (void *suite, const char *name, const char *file)
{
  __typeof__ (gst_check_run_suite) *run = dlsym (RTLD_NEXT, "gst_check_run_suite");

  __lsan_enable ();
  return run (suite, name, file);
}

/* GStreamer leaks its list of log functions on purpose, since a thread may still be reading it. */
void
gst_debug_add_log_function (void *function, void *data, void *notify)
{
  __typeof__ (gst_debug_add_log_function) *add = dlsym (RTLD_NEXT, "gst_debug_add_log_function");

  __lsan_disable ();
  add (function, data, notify);
  __lsan_enable ();
}
