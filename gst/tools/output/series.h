/* The names of files that hold one frame each. */
#pragma once

#include <glib.h>

typedef struct {
  char *prefix, *suffix;
  /* The least number of digits. It is negative for a single file, which has no number. */
  int digits;
} Series;

/* "a/%04d.png" gives a/0000.png, a/0001.png and so on. "a.png" gives a-000000.png and so on, or
 * stays as it is if @is_single. @name must have an extension. */
void series_init (Series *series, const char *name, gboolean is_single);
void series_clear (Series *series);

char *series_get_path (const Series *series, guint number);

/* The paths of the series that are taken already. */
GPtrArray *series_list_existing (const Series *series);
