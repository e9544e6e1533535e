#include "gst/tools/output/draft.h"

#include "gst/tools/report.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

gboolean
draft_fail (const char *path, GError **error)
{
  return FAIL (error, "Cannot write %s: %s.", path, g_strerror (errno));
}

gboolean
draft_check_path (const char *path, gboolean replace, GError **error)
{
  GStatBuf file;

  if (g_lstat (path, &file) != 0)
    return errno == ENOENT || draft_fail (path, error);
  if (!S_ISREG (file.st_mode) && !S_ISLNK (file.st_mode))
    return FAIL (error, "%s exists and is not an ordinary file. Choose another name.", path);
  if (!replace)
    return FAIL (error, "%s exists. Add --force to replace it.", path);
  return TRUE;
}

Draft *
draft_new (const char *path, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *hidden_path = g_build_filename (folder, ".gst-cl-XXXXXX", NULL);
  int fd = g_mkstemp_full (hidden_path, O_RDWR | O_CLOEXEC, 0666);

  if (fd < 0) {
    draft_fail (path, error);
    return NULL;
  }

  Draft *draft = g_new (Draft, 1);
  *draft = (Draft){ g_strdup (path), g_steal_pointer (&hidden_path), fd };
  return draft;
}

Draft *
draft_new_standard_output (void)
{
  Draft *draft = g_new (Draft, 1);

  *draft = (Draft){ g_strdup ("standard output"), NULL, dup (STDOUT_FILENO) };
  return draft;
}

gboolean
draft_write (Draft *draft, GBytes *bytes, GError **error)
{
  gsize size;
  const char *data = g_bytes_get_data (bytes, &size);

  while (size > 0) {
    gssize written = write (draft->fd, data, size);
    if (written < 0)
      return draft_fail (draft->path, error);
    data += written;
    size -= written;
  }
  return TRUE;
}

gboolean
draft_commit (Draft *draft, gboolean replace, GError **error)
{
  if (!draft->hidden_path)
    return TRUE;

  /* A network's file system may report a full disk only now. */
  if (g_fsync (draft->fd) != 0)
    return draft_fail (draft->path, error);
  if (!draft_check_path (draft->path, replace, error))
    return FALSE;
  if (g_rename (draft->hidden_path, draft->path) != 0)
    return draft_fail (draft->path, error);
  g_clear_pointer (&draft->hidden_path, g_free);
  return TRUE;
}

void
draft_free (Draft *draft)
{
  close (draft->fd);
  if (draft->hidden_path)
    g_unlink (draft->hidden_path);
  g_free (draft->hidden_path);
  g_free (draft->path);
  g_free (draft);
}
