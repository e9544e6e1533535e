#include "gst/base/gstclcapswatch.h"

#include "gst/cl/gstclerror-private.h"
#include "gst/cl/gstcltensor-private.h"

#define TOO_LARGE                                                                                  \
  "The frames are too large: a side may be at most " G_STRINGIFY (                                 \
      OCL_MAX_SIDE) " pixels. Scale or crop them first."

/* They mark what an element has reported since it started, so that nothing is reported twice. */
static G_DEFINE_QUARK (gst_cl_refused_caps, refused_caps)
static G_DEFINE_QUARK (gst_cl_reported_size, reported_size)

/* Returns FALSE if it was marked already. */
static gboolean
mark_size_reported (gpointer element)
{
  return g_object_replace_qdata (element, reported_size_quark (), NULL, element, NULL, NULL);
}

static gboolean
is_above_limit (const GstStructure *structure, const char *side)
{
  const GValue *value = gst_structure_get_value (structure, side);

  if (value && GST_VALUE_HOLDS_INT_RANGE (value))
    return gst_value_get_int_range_min (value) > OCL_MAX_SIDE;
  return value && G_VALUE_HOLDS_INT (value) && g_value_get_int (value) > OCL_MAX_SIDE;
}

/* Whether every frame that @caps allow is past the size limit. */
static gboolean
are_too_large (const GstCaps *caps)
{
  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const GstStructure *structure = gst_caps_get_structure (caps, i);
    if (!is_above_limit (structure, "width") && !is_above_limit (structure, "height"))
      return FALSE;
  }
  return gst_caps_get_size (caps) > 0;
}

static gboolean
is_bad_tensor (const GstStructure *structure)
{
  if (!gst_cl_is_tensor (structure))
    return FALSE;

  g_autoptr (GstStructure) normal = gst_cl_tensor_normalize (structure);
  return normal == NULL;
}

/* A pad drops caps that fail its accept-caps query before the element sees the event. A probe sees
 * them earlier, and can say what is wrong with them. */
static GstPadProbeReturn
watch_caps_event (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  GstEvent *event = gst_pad_probe_info_get_event (probe);
  g_autoptr (GstElement) element =
      GST_EVENT_TYPE (event) == GST_EVENT_CAPS ? gst_pad_get_parent_element (pad) : NULL;
  GstClFrameInfo info;
  GstCaps *caps;

  if (!element)
    return GST_PAD_PROBE_OK;

  gst_event_parse_caps (event, &caps);
  GST_CL_INFO (element, "caps on %s: %" GST_PTR_FORMAT, GST_PAD_NAME (pad), caps);
  if (are_too_large (caps) || is_bad_tensor (gst_caps_get_structure (caps, 0)))
    gst_cl_element_read_caps (element, &info, caps);
  return GST_PAD_PROBE_OK;
}

/* Behind a queue or a caps filter, a frame that is too large shows only in a query. Whoever asks
 * may still find another way, so this is a warning. */
static GstPadProbeReturn
watch_caps_query (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  GstQuery *query = gst_pad_probe_info_get_query (probe);
  GstCaps *caps = NULL;

  if (GST_QUERY_TYPE (query) == GST_QUERY_ACCEPT_CAPS)
    gst_query_parse_accept_caps (query, &caps);
  else if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS)
    gst_query_parse_caps (query, &caps);

  g_autoptr (GstElement) element =
      caps && are_too_large (caps) ? gst_pad_get_parent_element (pad) : NULL;
  if (element && mark_size_reported (element))
    GST_ELEMENT_WARNING (element, CORE, NEGOTIATION, (TOO_LARGE),
                         ("offered to %s: %" GST_PTR_FORMAT, GST_PAD_NAME (pad), caps));
  return GST_PAD_PROBE_OK;
}

static gboolean
watch_caps (GstElement *element, GstPad *pad, gpointer unused)
{
  if (GST_PAD_IS_SINK (pad)) {
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, watch_caps_event, NULL, NULL);
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH,
                       watch_caps_query, NULL, NULL);
  }
  return TRUE;
}

void
gst_cl_caps_watch_init (gpointer element)
{
  gst_element_foreach_pad (element, watch_caps, NULL);
  g_signal_connect (element, "pad-added", G_CALLBACK (watch_caps), NULL);
}

/* Returns whether @caps differ from those refused before. */
static gboolean
set_refused_caps (gpointer element, GstCaps *caps)
{
  g_autoptr (GstCaps) refused = g_object_steal_qdata (element, refused_caps_quark ());

  g_object_set_qdata_full (element, refused_caps_quark (), gst_caps_ref (caps),
                           (GDestroyNotify) gst_caps_unref);
  return !refused || !gst_caps_is_equal (caps, refused);
}

gboolean
gst_cl_element_read_caps (gpointer element, GstClFrameInfo *info, GstCaps *caps)
{
  g_autoptr (GError) error = NULL;

  if (are_too_large (caps)) {
    g_autofree char *text = gst_caps_to_string (caps);
    g_set_error (&error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION, TOO_LARGE " The caps are %s.",
                 text);
    mark_size_reported (element);
  } else if (gst_cl_frame_info_from_caps (info, caps, &error)) {
    return TRUE;
  }
  if (set_refused_caps (element, caps))
    gst_cl_post_error (element, error);
  return FALSE;
}

void
gst_cl_caps_watch_reset (gpointer element)
{
  g_object_set_qdata (element, refused_caps_quark (), NULL);
  g_object_set_qdata (element, reported_size_quark (), NULL);
}
