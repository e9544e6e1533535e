#include "opencl/runtime/precompile.h"

#include "opencl/runtime/discovery.h"

#include <glib/gstdio.h>

/* An interned string. */
static const char *_Atomic program_folder;

void
ocl_precompile_set_folder (const char *folder)
{
  program_folder = g_intern_string (folder);
}

static gboolean
run_program (const char *device_name, const char *source_path, const char *options, GError **error)
{
  g_autofree char *program = g_build_filename (program_folder, OCL_PRECOMPILER, NULL);
  const char *argv[] = { program, device_name, source_path, options, NULL };
  /* This names the variant of the code that our launches use. */
  g_auto (GStrv) environment = g_environ_setenv (g_get_environ (), "POCL_BINARY_SPECIALIZE_WG",
                                                 "1-1-1-goffs0-smallgrid", TRUE);

  return g_spawn_sync (NULL, (char **) argv, environment,
                       G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, NULL,
                       NULL, NULL, error);
}

void
ocl_precompile (cl_device_id id, const char *device_name, const char *source, const char *options)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *path = NULL;
  gboolean is_pocl;

  if (!program_folder || !ocl_discovery_matches ("pocl", id, &is_pocl, NULL) || !is_pocl)
    return;

  int file = g_file_open_tmp ("gst-cl-XXXXXX.cl", &path, &error);
  if (file >= 0) {
    g_close (file, NULL);
    if (g_file_set_contents_full (path, source, -1, G_FILE_SET_CONTENTS_NONE, 0600, &error))
      run_program (device_name, path, options, &error);
    g_unlink (path);
  }
  if (error)
    OCL_INFO ("Could not precompile, so the first launch will pause: %s", error->message);
}
