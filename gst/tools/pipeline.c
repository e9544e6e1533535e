#include "gst/tools/pipeline.h"

#include "gst/tools/report.h"

GstElement *
pipeline_parse (const char *description, GError **error)
{
  g_autoptr (GstParseContext) context = gst_parse_context_new ();
  GstElement *pipeline =
      gst_parse_launch_full (description, context, GST_PARSE_FLAG_FATAL_ERRORS, error);

  GST_INFO ("%s", description);
  if (pipeline)
    return gst_object_ref_sink (pipeline);

  g_auto (GStrv) missing = gst_parse_context_get_missing_elements (context);
  if (missing) {
    g_autofree char *what = g_strconcat ("GStreamer element ", missing[0], NULL);
    g_clear_error (error);
    report_set_missing (error, what, missing[0]);
  }
  return NULL;
}

GstElement *
pipeline_get (GstElement *pipeline, const char *name)
{
  GstElement *element = gst_bin_get_by_name (GST_BIN (pipeline), name);

  if (element)
    gst_object_unref (element);
  return element;
}

void
pipeline_probe (GstElement *pipeline, const char *name, GstPadProbeCallback probe, gpointer data)
{
  gst_pad_add_probe (pipeline_get (pipeline, name)->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER,
                     probe, data, NULL);
}

void
pipeline_post_error (GstElement *element, const GError *error)
{
  gst_element_post_message (element,
                            gst_message_new_error (GST_OBJECT (element), (GError *) error, NULL));
}
