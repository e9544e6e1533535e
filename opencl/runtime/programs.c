#include "opencl/runtime/programs.h"

#include "opencl/runtime/precompile.h"

struct OclPrograms {
  cl_context context;
  cl_device_id id;
  const char *device_name;

  GMutex lock;
  GCond build_ended;
  GHashTable *table;
  guint n_builds, n_background_builds;
};

/* While it is building, only the thread that builds it touches the other members. */
typedef struct {
  gboolean is_building;
  OclPrograms *owner;
  char *source, *options;
  cl_program handle;
  GError *failure;
  char *log;
} Program;

static void
program_free (gpointer data)
{
  Program *program = data;

  g_clear_pointer (&program->handle, clReleaseProgram);
  g_clear_error (&program->failure);
  g_free (program->source);
  g_free (program->options);
  g_free (program->log);
  g_free (program);
}

OclPrograms *
ocl_programs_new (cl_context context, cl_device_id id, const char *device_name)
{
  OclPrograms *programs = g_new0 (OclPrograms, 1);

  programs->context = context;
  programs->id = id;
  programs->device_name = device_name;
  programs->table = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, program_free);
  g_mutex_init (&programs->lock);
  g_cond_init (&programs->build_ended);
  return programs;
}

void
ocl_programs_free (OclPrograms *programs)
{
  ocl_programs_wait_for_background (programs);
  g_hash_table_unref (programs->table);
  g_cond_clear (&programs->build_ended);
  g_mutex_clear (&programs->lock);
  g_free (programs);
}

static char *
read_log (cl_program handle, cl_device_id id)
{
  size_t size = 0;

  clGetProgramBuildInfo (handle, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  g_autofree char *log = g_malloc0 (size + 1);
  clGetProgramBuildInfo (handle, id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  return g_utf8_make_valid (log, -1);
}

/* Sets either the handle or the failure. */
static void
build (Program *program)
{
  const OclPrograms *owner = program->owner;
  g_autofree char *source = g_steal_pointer (&program->source);
  gint64 start = g_get_monotonic_time ();
  cl_int status;

  program->handle =
      clCreateProgramWithSource (owner->context, 1, (const char **) &source, NULL, &status);
  if (!ocl_check (status, "clCreateProgramWithSource", &program->failure))
    return;

  status = clBuildProgram (program->handle, 1, &owner->id, program->options, NULL, NULL);
  OCL_INFO ("clBuildProgram %s after %" G_GINT64_FORMAT " ms, with the options %s",
            status == CL_SUCCESS ? "succeeded" : "failed",
            (g_get_monotonic_time () - start) / G_TIME_SPAN_MILLISECOND, program->options);
  if (status == CL_SUCCESS)
    return;

  program->log = read_log (program->handle, owner->id);
  OCL_SET_ERROR (&program->failure, OCL_ERROR_BUILD,
                 "clBuildProgram failed with %s on %s. Update its driver or choose another device, "
                 "and report this log.\nOptions: %s\n%s",
                 ocl_status_name (status), owner->device_name, program->options, program->log);
  g_clear_pointer (&program->handle, clReleaseProgram);
}

static void
end_build_locked (Program *program)
{
  program->is_building = FALSE;
  program->owner->n_builds--;
  g_cond_broadcast (&program->owner->build_ended);
}

static gpointer
build_in_background (gpointer data)
{
  Program *program = data;
  OclPrograms *owner = program->owner;

  ocl_precompile (owner->id, owner->device_name, program->source, program->options);
  build (program);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&owner->lock);
  owner->n_background_builds--;
  end_build_locked (program);
  return NULL;
}

static void
start_build_locked (Program *program, gboolean in_background)
{
  OclPrograms *owner = program->owner;

  program->is_building = TRUE;
  owner->n_builds++;
  if (in_background) {
    owner->n_background_builds++;
    g_thread_unref (g_thread_new ("cl-build", build_in_background, program));
    return;
  }

  g_mutex_unlock (&owner->lock);
  build (program);
  g_mutex_lock (&owner->lock);
  end_build_locked (program);
}

cl_program
ocl_programs_get (OclPrograms *programs, const char *source, const char *options,
                  gboolean in_background, char **log, GError **error)
{
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, source, -1);
  g_autofree char *key = g_strconcat (digest, options, NULL);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&programs->lock);
  Program *program;

  while ((program = g_hash_table_lookup (programs->table, key)) && program->is_building &&
         !in_background)
    g_cond_wait (&programs->build_ended, &programs->lock);

  if (!program) {
    program = g_new (Program, 1);
    *program =
        (Program){ .owner = programs, .source = g_strdup (source), .options = g_strdup (options) };
    g_hash_table_insert (programs->table, g_strdup (key), program);
    start_build_locked (program, in_background);
  }
  if (program->is_building) {
    OCL_SET_ERROR (error, OCL_ERROR_PENDING, "A kernel is still being built.");
    return NULL;
  }
  if (program->handle)
    return program->handle;

  /* A failure is reported once. Its cause may pass, so the next caller builds again. */
  if (log)
    *log = g_steal_pointer (&program->log);
  g_propagate_error (error, g_steal_pointer (&program->failure));
  g_hash_table_remove (programs->table, key);
  return NULL;
}

gboolean
ocl_programs_are_building (OclPrograms *programs)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&programs->lock);
  return programs->n_builds > 0;
}

void
ocl_programs_wait_for_background (OclPrograms *programs)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&programs->lock);

  while (programs->n_background_builds > 0)
    g_cond_wait (&programs->build_ended, &programs->lock);
}
