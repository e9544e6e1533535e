#include "gst/tools/job.h"

#include "gst/tools/pipeline.h"
#include "gst/tools/report.h"

void
job_clear (Job *job)
{
  gst_clear_object (&job->pipeline);
  g_clear_pointer (&job->output, output_free);
  g_clear_pointer (&job->input, input_free);
  g_clear_pointer (&job->other, input_free);
  g_clear_pointer (&job->protected, g_ptr_array_unref);
  g_clear_pointer (&job->summary, g_free);
}

static char *
describe_values (GParamSpec *property)
{
  if (G_IS_PARAM_SPEC_DOUBLE (property))
    return g_strdup_printf ("a number from %g to %g", G_PARAM_SPEC_DOUBLE (property)->minimum,
                            G_PARAM_SPEC_DOUBLE (property)->maximum);
  if (G_IS_PARAM_SPEC_INT (property))
    return g_strdup_printf ("a whole number from %d to %d", G_PARAM_SPEC_INT (property)->minimum,
                            G_PARAM_SPEC_INT (property)->maximum);
  if (G_IS_PARAM_SPEC_UINT (property))
    return g_strdup_printf ("a whole number from %u to %u", G_PARAM_SPEC_UINT (property)->minimum,
                            G_PARAM_SPEC_UINT (property)->maximum);
  if (!G_IS_PARAM_SPEC_ENUM (property))
    return g_strdup ("true or false");

  const GEnumClass *choices = G_PARAM_SPEC_ENUM (property)->enum_class;
  GString *list = g_string_new ("one of");
  for (guint i = 0; i < choices->n_values; i++)
    g_string_append_printf (list, "%s %s", i > 0 ? "," : "", choices->values[i].value_nick);
  return g_string_free (list, FALSE);
}

static gboolean
set_property (GstElement *element, const Setting *setting, GError **error)
{
  const char *name = setting->property ? setting->property : setting->option;
  GParamSpec *property = g_object_class_find_property (G_OBJECT_GET_CLASS (element), name);
  g_auto (GValue) value = G_VALUE_INIT;

  g_value_init (&value, property->value_type);
  if (G_VALUE_HOLDS_STRING (&value)) {
    g_value_set_string (&value, setting->value);
  } else if (*setting->value == '\0' || !gst_value_deserialize (&value, setting->value) ||
             g_param_value_validate (property, &value)) {
    g_autofree char *values = describe_values (property);
    return FAIL_USAGE (error, "--%s must be %s, and not \"%s\".", setting->option, values,
                       setting->value);
  }
  g_object_set_property (G_OBJECT (element), name, &value);
  return TRUE;
}

static gboolean
apply_settings (GstElement *pipeline, const Setting *settings, GError **error)
{
  for (const Setting *setting = settings; setting && setting->option; setting++) {
    g_auto (GStrv) names = g_strsplit (setting->elements, " ", 0);

    for (guint i = 0; setting->value && names[i]; i++) {
      GstElement *element = pipeline_get (pipeline, names[i]);
      if (element && !set_property (element, setting, error))
        return FALSE;
    }
  }
  return TRUE;
}

static GstElement *
make_pipeline (Job *job, GString *description, GError **error)
{
  input_describe (job->input, "in", job->stretches, description);
  if (job->other)
    input_describe (job->other, "other", job->stretches, description);

  g_autoptr (GstElement) pipeline = pipeline_parse (description->str, error);
  if (!pipeline)
    return NULL;
  for (guint i = 0; i < JOB_MAX_SETTING_LISTS; i++) {
    if (!apply_settings (pipeline, job->settings[i], error))
      return NULL;
  }
  if (!input_attach (job->input, "in", pipeline, error))
    return NULL;
  if (job->other && !input_attach (job->other, "other", pipeline, error))
    return NULL;
  return g_steal_pointer (&pipeline);
}

gboolean
job_build (Job *job, GError **error, const char *format, ...)
{
  g_autoptr (GString) description = g_string_new (NULL);
  va_list arguments;

  va_start (arguments, format);
  g_string_vprintf (description, format, arguments);
  va_end (arguments);

  output_describe (job->output, description);
  job->pipeline = make_pipeline (job, description, error);
  if (!job->pipeline)
    return FALSE;
  return output_attach (job->output, job->pipeline, job->protected, error);
}

GstElement *
job_build_trial (Job *job, const char *description, GError **error)
{
  g_autoptr (GString) whole = g_string_new (description);

  g_string_append (whole, " fakesink name=out" SINK_SETTINGS);
  return make_pipeline (job, whole, error);
}
