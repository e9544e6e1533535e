#include "opencl/runtime/programs.h"

#define MAX_BACKGROUND_BUILDS 4

struct OclPrograms {
  cl_context context;
  cl_device_id id;
  const char *device_name;

  GMutex lock;
  GCond build_ended;
  GHashTable *table;
  GQueue transient; /* Of the table's keys, the oldest first. */
  guint n_background_builds;
};

/* While it is building, only the thread that builds it touches the other members. */
typedef struct {
  gboolean is_building;
  OclPrograms *owner;
  char *key; /* The table owns it. */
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
  g_queue_clear (&programs->transient);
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
  g_cond_broadcast (&program->owner->build_ended);
}

static gpointer
build_in_background (gpointer data)
{
  Program *program = data;
  OclPrograms *owner = program->owner;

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

/* A program that is forgotten lives on in the kernels that were made from it. */
static void
forget_oldest_locked (OclPrograms *programs)
{
  for (GList *link = programs->transient.head; link; link = link->next) {
    const Program *program = g_hash_table_lookup (programs->table, link->data);
    if (!program->is_building) {
      g_hash_table_remove (programs->table, link->data);
      g_queue_delete_link (&programs->transient, link);
      return;
    }
  }
}

static Program *
add_locked (OclPrograms *programs, const char *key, const char *source, const char *options,
            OclBuildFlags flags)
{
  Program *program = g_new (Program, 1);

  *program = (Program){ .owner = programs,
                        .key = g_strdup (key),
                        .source = g_strdup (source),
                        .options = g_strdup (options) };
  if (flags & OCL_BUILD_TRANSIENT) {
    if (programs->transient.length >= OCL_MAX_TRANSIENT_PROGRAMS)
      forget_oldest_locked (programs);
    g_queue_push_tail (&programs->transient, program->key);
  }
  g_hash_table_insert (programs->table, program->key, program);
  start_build_locked (program, (flags & OCL_BUILD_IN_BACKGROUND) != 0);
  return program;
}

cl_kernel
ocl_programs_new_kernel (OclPrograms *programs, const char *source, const char *options,
                         const char *name, OclBuildFlags flags, char **log, GError **error)
{
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, source, -1);
  g_autofree char *key = g_strconcat (digest, options, NULL);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&programs->lock);
  gboolean waits = !(flags & OCL_BUILD_IN_BACKGROUND);
  Program *program;

  while ((program = g_hash_table_lookup (programs->table, key)) && program->is_building && waits)
    g_cond_wait (&programs->build_ended, &programs->lock);

  if (!program && (waits || programs->n_background_builds < MAX_BACKGROUND_BUILDS))
    program = add_locked (programs, key, source, options, flags);
  if (!program || program->is_building) {
    OCL_SET_ERROR (error, OCL_ERROR_PENDING, "A kernel is still being built.");
    return NULL;
  }
  if (program->handle) {
    cl_int status;
    cl_kernel kernel = clCreateKernel (program->handle, name, &status);
    return ocl_check (status, "clCreateKernel", error) ? kernel : NULL;
  }

  /* A failure is reported once. Its cause may pass, so the next caller builds again. */
  if (log)
    *log = g_steal_pointer (&program->log);
  g_propagate_error (error, g_steal_pointer (&program->failure));
  g_queue_remove (&programs->transient, program->key);
  g_hash_table_remove (programs->table, key);
  return NULL;
}

void
ocl_programs_wait_for_background (OclPrograms *programs)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&programs->lock);

  while (programs->n_background_builds > 0)
    g_cond_wait (&programs->build_ended, &programs->lock);
}
