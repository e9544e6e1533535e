#include "gst/base/gstclfilter.h"
#include "gst/cl/gstcllog-private.h"
#include "gst/elements/gstclelements.h"
#include "gst/elements/pixels/gstclkernelparameters.h"
#include "opencl/ops/pixels/userkernel.h"
#include "opencl/ops/pixels/usersource.h"

/* The table's properties are numbered from 1. */
enum { PROP_SOURCE = 1, PROP_LOCATION };

typedef struct {
  char *source, *location, *parameters;
} Settings;

/* A text, and its kernel for one set of parameter types. */
typedef struct {
  char *origin; /* A reference to the setting source or location that the text came from. */
  char *text, *name;
  OclUserKernel *kernel;
} Program;

G_DECLARE_FINAL_TYPE (GstClKernel, gst_cl_kernel, GST, CL_KERNEL, GstClFilter)

struct _GstClKernel {
  GstClFilter parent;
  Settings settings;

  /* These belong to the streaming thread. The candidate has not yet processed a frame. */
  Program running, candidate;
};

G_DEFINE_TYPE (GstClKernel, gst_cl_kernel, GST_TYPE_CL_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clkernel, "clkernel", GST_RANK_NONE, gst_cl_kernel_get_type ())

static const GstClSetting settings_table[] = {
  { "source",
    "OpenCL C that defines float4 process (Input in, Parameters p, int x, int y). Setting it "
    "clears location",
    GST_CL_SETTING_STRING, .offset = offsetof (Settings, source) },
  { "location", "A file that holds the source. Setting it clears source, and reads the file again",
    GST_CL_SETTING_STRING, .offset = offsetof (Settings, location) },
  { "parameters",
    "The members of the function's Parameters, as in p,gain=4.0,radius=2. New values need no new "
    "build",
    GST_CL_SETTING_STRUCTURE, .offset = offsetof (Settings, parameters) },
  { 0 },
};

static GObjectSetPropertyFunc set_table_property;

static void
gst_cl_kernel_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  Settings *settings = &GST_CL_KERNEL (object)->settings;

  set_table_property (object, id, value, pspec);
  if (id > PROP_LOCATION || !g_value_get_string (value))
    return;

  GST_OBJECT_LOCK (object);
  g_clear_pointer (id == PROP_SOURCE ? &settings->location : &settings->source,
                   g_ref_string_release);
  GST_OBJECT_UNLOCK (object);
}

static void
program_clear (Program *program)
{
  g_clear_pointer (&program->kernel, ocl_user_kernel_free);
  g_clear_pointer (&program->origin, g_ref_string_release);
  g_clear_pointer (&program->text, g_free);
  g_clear_pointer (&program->name, g_free);
}

static gboolean
program_fits (const Program *program, const char *origin, const OclUserParameters *parameters)
{
  return program->kernel && program->origin == origin &&
         ocl_user_kernel_takes (program->kernel, parameters);
}

static Program *
get_program (GstClKernel *self, const Settings *settings, const OclUserParameters *parameters,
             GError **error)
{
  Program *running = &self->running, *candidate = &self->candidate;
  char *origin = settings->location ? settings->location : settings->source;

  if (program_fits (running, origin, parameters))
    return running;
  if (program_fits (candidate, origin, parameters))
    return candidate;

  program_clear (candidate);
  candidate->origin = g_ref_string_acquire (origin);
  candidate->name = settings->location ? g_filename_display_basename (origin) : g_strdup ("source");
  /* The file may have changed since. It is read only when its property is set. */
  if (running->origin == origin)
    candidate->text = g_strdup (running->text);
  else if (settings->location)
    candidate->text = ocl_user_source_from_file (origin, error);
  else
    candidate->text = ocl_user_source_from_string (origin, error);
  if (!candidate->text)
    return NULL;

  candidate->kernel = ocl_user_kernel_new (candidate->text, candidate->name, parameters, error);
  return candidate->kernel ? candidate : NULL;
}

static gboolean
read_parameters (const char *text, OclUserParameters *parameters, GError **error)
{
  g_autoptr (GstStructure) structure = text ? gst_structure_from_string (text, NULL) : NULL;

  if (text && !structure)
    return GST_CL_SETTINGS_ERROR (error, "The parameters must be numbers, or lists of them: %s",
                                  text);
  return gst_cl_kernel_parameters_from_structure (parameters, structure, error);
}

static gboolean
run (GstClKernel *self, const Settings *settings, GstClFrame *in, GstBuffer **out, GError **error)
{
  GstClFilter *filter = GST_CL_FILTER (self);
  OclUserParameters parameters;
  OclImage result;

  if (!read_parameters (settings->parameters, &parameters, error))
    return FALSE;
  Program *program = get_program (self, settings, &parameters, error);
  if (!program)
    return FALSE;
  *out = gst_cl_filter_new_output (filter, in, &result, error);
  if (!*out)
    return FALSE;
  const OclImage *image = gst_cl_frame_read (in, OCL_ALL_CHANNELS, error);
  if (!image)
    return FALSE;
  if (!ocl_user_kernel_run (program->kernel, in->context->queue, image, &result, &parameters,
                            gst_cl_can_separate_fields (in->buffer, in->info, &filter->out_info),
                            error))
    return FALSE;

  if (program == &self->candidate) {
    GST_CL_INFO (self, "now running %s, with %d parameters", program->name, parameters.count);
    program_clear (&self->running);
    self->running = self->candidate;
    self->candidate = (Program){ 0 };
  }
  return TRUE;
}

static gboolean
gst_cl_kernel_process (GstClFilter *filter, GstClFrame *in, GstBuffer **out, GError **error)
{
  g_autoptr (GError) failure = NULL;
  Settings settings;

  if (!gst_cl_settings_read (filter, &settings, sizeof settings, error))
    return FALSE;
  if (!settings.source && !settings.location)
    return GST_CL_SETTINGS_ERROR (error,
                                  "There is no kernel. Set the property source or location.");
  if (run (GST_CL_KERNEL (filter), &settings, in, out, &failure))
    return TRUE;

  if (g_error_matches (failure, OCL_ERROR, OCL_ERROR_BUILD))
    return GST_CL_SETTINGS_ERROR (error, "%s", failure->message);
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

static gboolean
gst_cl_kernel_stop (GstBaseTransform *trans)
{
  program_clear (&GST_CL_KERNEL (trans)->running);
  program_clear (&GST_CL_KERNEL (trans)->candidate);
  return TRUE;
}

static void
gst_cl_kernel_class_init (GstClKernelClass *klass)
{
  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "OpenCL user kernel", "Filter/Effect/Video",
      "Runs your own OpenCL C function on every pixel of a video or a tensor", GST_CL_AUTHORS);
  gst_cl_filter_class_add_pads (klass, GST_CL_FRAME_CAPS);
  gst_cl_settings_install (klass, settings_table, offsetof (GstClKernel, settings));

  set_table_property = G_OBJECT_CLASS (klass)->set_property;
  G_OBJECT_CLASS (klass)->set_property = gst_cl_kernel_set_property;
  GST_BASE_TRANSFORM_CLASS (klass)->stop = gst_cl_kernel_stop;
  GST_CL_FILTER_CLASS (klass)->process = gst_cl_kernel_process;
}

static void
gst_cl_kernel_init (GstClKernel *self)
{
}
