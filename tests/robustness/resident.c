#include "tests/robustness/resident.h"

#include <malloc.h>
#include <stdio.h>
#include <unistd.h>

gint64
resident_get_size (void)
{
  g_autofree char *text = NULL;
  gint64 pages = 0;

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  return 0;
#endif
#ifdef __GLIBC__
  malloc_trim (0);
#endif
  g_assert_true (g_file_get_contents ("/proc/self/statm", &text, NULL, NULL));
  g_assert_true (sscanf (text, "%*d %" G_GINT64_FORMAT, &pages) == 1);
  return pages * sysconf (_SC_PAGESIZE);
}
