/* A file that is being written. It has a hidden name until it is complete. */
#pragma once

#include <glib.h>

typedef struct {
  char *path, *hidden_path;
  int fd;
} Draft;

Draft *draft_new (const char *path, GError **error);

/* Standard output, which is written as the result comes. */
Draft *draft_new_standard_output (void);

gboolean draft_write (Draft *draft, GBytes *bytes, GError **error);

/* Gives it its name, which must be free unless @replace is set. */
gboolean draft_commit (Draft *draft, gboolean replace, GError **error);

/* Deletes the file, unless it was committed. */
void draft_free (Draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Draft, draft_free)

/* Fails if there is something at @path that may not be replaced. */
gboolean draft_check_path (const char *path, gboolean replace, GError **error);

/* Sets @error from errno, and is FALSE. */
gboolean draft_fail (const char *path, GError **error);
