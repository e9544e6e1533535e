#include "gst/base/gstclpacing.h"

#include "gst/cl/gstclerror-private.h"

/* Returns FALSE, to stop, at a live input. */
static gboolean
check_not_live (GstElement *element, GstPad *pad, gpointer unused)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  gboolean is_live = FALSE;

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_latency (query, &is_live, NULL, NULL);
  return !is_live;
}

static gboolean
has_appsrc (GstBin *pipeline)
{
  g_autoptr (GstIterator) sources =
      gst_bin_iterate_all_by_element_factory_name (pipeline, "appsrc");
  g_auto (GValue) first = G_VALUE_INIT;

  return gst_iterator_next (sources, &first) == GST_ITERATOR_OK;
}

GstClPacing
gst_cl_element_get_pacing (GstElement *element)
{
  g_autoptr (GstElement) pipeline = gst_cl_element_get_pipeline (element);

  if (!GST_IS_BIN (pipeline))
    return GST_CL_PACING_APPLICATION;
  if (!gst_element_foreach_sink_pad (element, check_not_live, NULL))
    return GST_CL_PACING_LIVE;
  return has_appsrc (GST_BIN (pipeline)) ? GST_CL_PACING_APPLICATION : GST_CL_PACING_SINKS;
}
