#include "gst/tools/output/series.h"

#include <string.h>

#define DEFAULT_DIGITS 6

void
series_init (Series *series, const char *name, gboolean is_single)
{
  const char *extension = strrchr (name, '.');
  g_autofree char *stem = g_strndup (name, extension - name);
  const char *percent = strrchr (stem, '%');

  series->suffix = g_strdup (extension);
  if (percent && g_regex_match_simple ("^%(0[1-9])?d$", percent, G_REGEX_RAW, 0)) {
    series->prefix = g_strndup (stem, percent - stem);
    series->digits = (int) g_ascii_strtoll (percent + 1, NULL, 10);
  } else {
    series->prefix = g_strconcat (stem, is_single ? "" : "-", NULL);
    series->digits = is_single ? -1 : DEFAULT_DIGITS;
  }
}

void
series_clear (Series *series)
{
  g_clear_pointer (&series->prefix, g_free);
  g_clear_pointer (&series->suffix, g_free);
}

char *
series_get_path (const Series *series, guint number)
{
  if (series->digits < 0)
    return g_strconcat (series->prefix, series->suffix, NULL);
  return g_strdup_printf ("%s%0*u%s", series->prefix, series->digits, number, series->suffix);
}

GPtrArray *
series_list_existing (const Series *series)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *first = series_get_path (series, 0);
  g_autofree char *folder = g_path_get_dirname (first);
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);
  const char *slash = strrchr (series->prefix, G_DIR_SEPARATOR);
  gsize folder_length = slash ? slash + 1 - series->prefix : 0;
  const char *start = series->prefix + folder_length;

  for (const char *name; listing && (name = g_dir_read_name (listing));) {
    if (!g_str_has_prefix (name, start))
      continue;

    g_autofree char *path =
        series_get_path (series, g_ascii_strtoull (name + strlen (start), NULL, 10));
    if (g_str_equal (path + folder_length, name))
      g_ptr_array_add (paths, g_steal_pointer (&path));
  }
  return paths;
}
