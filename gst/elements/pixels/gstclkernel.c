#include "gst/base/gstclfilter.h"
#include "gst/cl/gstcllog-private.h"
#include "gst/elements/gstclelements.h"
#include "gst/elements/pixels/gstclkernelparameters.h"
#include "opencl/ops/pixels/userkernel.h"
#include "opencl/ops/pixels/usersource.h"

/* The table's properties come first, and are numbered from 1. */
enum { PROP_SOURCE = 1, PROP_LOCATION, PROP_PARAMETERS };

/* The settings reach as far as the last property of the table. So the members before them are part
 * of each frame's snapshot too, and go back to their earlier values if a change fails. */
typedef struct {
  OclUserParameters parameters;
  const char *parameters_error; /* Interned, or NULL. */
  gsize revision;               /* Counts the times that source or location was set. */
  const char *source, *location;
} Settings;

/* The text of one revision, and its kernel for one set of parameter types. */
typedef struct {
  gsize revision;
  gsize replaces; /* A later revision that was refused, or else the same one. */
  char *text, *name;
  OclUserKernel *kernel;
} Program;

G_DECLARE_FINAL_TYPE (GstClKernel, gst_cl_kernel, GST, CL_KERNEL, GstClFilter)

struct _GstClKernel {
  GstClFilter parent;
  /* The object's lock guards these. */
  Settings settings;
  GstStructure *parameters;

  /* These belong to the streaming thread. The candidate has not yet processed a frame. */
  Program running, candidate;
  /* The settings that last failed to build, if @has_refused. */
  Settings refused;
  gboolean has_refused;
};

G_DEFINE_TYPE (GstClKernel, gst_cl_kernel, GST_TYPE_CL_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clkernel, "clkernel", GST_RANK_NONE, gst_cl_kernel_get_type ())

static const GstClSetting settings_table[] = {
  { "source",
    "OpenCL C that defines float4 process (Input in, Parameters p, int x, int y). Setting it "
    "clears "
    "location",
    GST_CL_SETTING_STRING, .offset = offsetof (Settings, source) },
  { "location", "A file that holds the source. Setting it clears source, and reads the file again",
    GST_CL_SETTING_STRING, .offset = offsetof (Settings, location) },
  { 0 },
};

/* Properties */

static GObjectGetPropertyFunc get_table_property;

static void
gst_cl_kernel_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstClKernel *self = GST_CL_KERNEL (object);
  Settings *settings = &self->settings;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (GST_OBJECT_GET_LOCK (self));

  if (id == PROP_PARAMETERS) {
    g_autoptr (GError) error = NULL;
    gst_clear_structure (&self->parameters);
    self->parameters = g_value_dup_boxed (value);
    gst_cl_kernel_parameters_from_structure (&settings->parameters, self->parameters, &error);
    settings->parameters_error = error ? g_intern_string (error->message) : NULL;
    return;
  }

  const char *string = g_intern_string (g_value_get_string (value));
  if (string)
    settings->source = settings->location = NULL;
  *(id == PROP_SOURCE ? &settings->source : &settings->location) = string;
  settings->revision++;
}

static void
gst_cl_kernel_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id != PROP_PARAMETERS) {
    get_table_property (object, id, value, pspec);
    return;
  }

  GST_OBJECT_LOCK (object);
  g_value_set_boxed (value, GST_CL_KERNEL (object)->parameters);
  GST_OBJECT_UNLOCK (object);
}

/* Programs */

static void
program_clear (Program *program)
{
  g_clear_pointer (&program->kernel, ocl_user_kernel_free);
  g_free (program->text);
  g_free (program->name);
  *program = (Program){ 0 };
}

static gboolean
program_fits (const Program *program, gsize revision, const OclUserParameters *parameters)
{
  return program->kernel && (program->revision == revision || program->replaces == revision) &&
         ocl_user_kernel_takes (program->kernel, parameters);
}

static gboolean
read_text (Program *program, const Settings *settings, GError **error)
{
  if (settings->location) {
    program->name = g_filename_display_basename (settings->location);
    program->text = ocl_user_source_from_file (settings->location, error);
  } else if (settings->source) {
    program->name = g_strdup ("source");
    program->text = ocl_user_source_from_string (settings->source, error);
  } else {
    return GST_CL_SETTINGS_ERROR (error,
                                  "There is no kernel. Set the property source or location.");
  }
  return program->text != NULL;
}

/* A source that was refused stays in the property. New numbers for the parameters then go to the
 * kernel that still runs, and do not bring the same warning again. */
static gboolean
was_refused (const GstClKernel *self, const Settings *settings)
{
  return self->has_refused && self->refused.revision == settings->revision &&
         ocl_user_parameters_have_same_types (&self->refused.parameters, &settings->parameters);
}

static Program *
get_program (GstClKernel *self, const Settings *settings, GError **error)
{
  Program *running = &self->running, *candidate = &self->candidate;

  if (was_refused (self, settings) &&
      program_fits (running, running->revision, &settings->parameters))
    running->replaces = settings->revision;
  if (program_fits (running, settings->revision, &settings->parameters))
    return running;
  if (program_fits (candidate, settings->revision, &settings->parameters))
    return candidate;

  program_clear (candidate);
  candidate->revision = candidate->replaces = settings->revision;
  /* The file may have changed since. It is read only when its property is set. */
  if (running->text && running->revision == settings->revision) {
    candidate->text = g_strdup (running->text);
    candidate->name = g_strdup (running->name);
  } else if (!read_text (candidate, settings, error)) {
    return NULL;
  }

  candidate->kernel =
      ocl_user_kernel_new (candidate->text, candidate->name, &settings->parameters, error);
  return candidate->kernel ? candidate : NULL;
}

static gboolean
run (GstClKernel *self, const Settings *settings, GstClFrame *in, GstBuffer **out, GError **error)
{
  GstClFilter *filter = GST_CL_FILTER (self);
  Program *program = get_program (self, settings, error);
  OclImage result;

  *out = program ? gst_cl_filter_new_output (filter, in, &result, error) : NULL;
  const OclImage *image = *out ? gst_cl_frame_read (in, OCL_ALL_CHANNELS, error) : NULL;
  if (!image || !ocl_user_kernel_run (
                    program->kernel, in->context->queue, image, &result, &settings->parameters,
                    gst_cl_can_separate_fields (in->buffer, in->info, &filter->out_info), error))
    return FALSE;

  if (program == &self->candidate) {
    GST_CL_INFO (self, "now running %s, with %d parameters", program->name,
                 settings->parameters.count);
    program_clear (&self->running);
    self->running = self->candidate;
    self->candidate = (Program){ 0 };
  }
  return TRUE;
}

static gboolean
gst_cl_kernel_process (GstClFilter *filter, GstClFrame *in, GstBuffer **out, GError **error)
{
  GstClKernel *self = GST_CL_KERNEL (filter);
  g_autoptr (GError) failure = NULL;
  Settings settings;

  if (!gst_cl_settings_read (self, &settings, sizeof settings, error))
    return FALSE;
  if (settings.parameters_error)
    return GST_CL_SETTINGS_ERROR (error, "%s", settings.parameters_error);
  if (run (self, &settings, in, out, &failure))
    return TRUE;

  if (!g_error_matches (failure, OCL_ERROR, OCL_ERROR_BUILD)) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  self->refused = settings;
  self->has_refused = TRUE;
  return GST_CL_SETTINGS_ERROR (error, "%s", failure->message);
}

static gboolean
gst_cl_kernel_stop (GstBaseTransform *trans)
{
  GstClKernel *self = GST_CL_KERNEL (trans);

  program_clear (&self->running);
  program_clear (&self->candidate);
  self->has_refused = FALSE;
  return TRUE;
}

static void
gst_cl_kernel_finalize (GObject *object)
{
  gst_clear_structure (&GST_CL_KERNEL (object)->parameters);
  G_OBJECT_CLASS (gst_cl_kernel_parent_class)->finalize (object);
}

static void
gst_cl_kernel_class_init (GstClKernelClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "OpenCL user kernel", "Filter/Effect/Video",
      "Runs your own OpenCL C function on every pixel of a video or a tensor", GST_CL_AUTHORS);
  gst_cl_filter_class_add_pads (klass, GST_CL_FRAME_CAPS);
  gst_cl_settings_install (klass, settings_table, offsetof (GstClKernel, settings));

  get_table_property = object_class->get_property;
  object_class->get_property = gst_cl_kernel_get_property;
  object_class->set_property = gst_cl_kernel_set_property;
  object_class->finalize = gst_cl_kernel_finalize;
  g_object_class_install_property (
      object_class, PROP_PARAMETERS,
      g_param_spec_boxed (
          "parameters", "parameters",
          "The members of the function's Parameters, as in p,gain=4.0,radius=2. New "
          "values need no new build",
          GST_TYPE_STRUCTURE,
          G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING));
  GST_BASE_TRANSFORM_CLASS (klass)->stop = gst_cl_kernel_stop;
  GST_CL_FILTER_CLASS (klass)->process = gst_cl_kernel_process;
}

static void
gst_cl_kernel_init (GstClKernel *self)
{
}
