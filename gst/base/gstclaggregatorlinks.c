/* Inputs of GstClAggregator that are linked late, or never.
 *
 * A decodebin links its pad only once it has found its streams, and requests a request pad only
 * then. So where one input is linked that late, others may be about to follow. */
#include "gst/base/gstclaggregator-private.h"
#include "gst/base/gstclpads.h"

#define PATIENCE (G_TIME_SPAN_SECOND / 2)

static GstPadLinkReturn
note_link (GstPad *pad, GstObject *parent, GstPad *peer)
{
  if (parent && GST_CL_AGGREGATOR (parent)->is_open)
    GST_CL_AGGREGATOR (parent)->links_deadline = g_get_monotonic_time () + PATIENCE;
  return GST_PAD_LINK_OK;
}

/* A live stream is not held up for a side input. */
static void
wait_for_links (GstClAggregator *self, GstPad *pad)
{
  g_autoptr (GPtrArray) pads = gst_cl_ref_pads (self, GST_PAD_SINK);

  for (guint i = 0; i < pads->len; i++) {
    if (!gst_pad_is_linked (pads->pdata[i]))
      self->links_deadline = g_get_monotonic_time () + PATIENCE;
  }
  if (GST_CL_AGGREGATOR_GET_CLASS (self)->pairing != GST_CL_PAIRING_SAME_TIME &&
      gst_cl_pad_is_live (pad))
    return;
  for (gint64 left; (left = self->links_deadline - g_get_monotonic_time ()) > 0;)
    g_usleep (left);
}

/* A probe, because GstAggregator calls nothing while an input has no data. Only a warning, because
 * the application may yet link the pad. */
static GstPadProbeReturn
check_links (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  g_autoptr (GstClAggregator) self = (GstClAggregator *) gst_pad_get_parent (pad);

  if (!self || gst_cl_aggregator_is_side_input (self, GST_CL_AGGREGATOR_PAD (pad)) ||
      !g_atomic_int_compare_and_exchange (&self->has_checked_links, FALSE, TRUE))
    return GST_PAD_PROBE_OK;

  wait_for_links (self, pad);
  g_autoptr (GPtrArray) pads = gst_cl_ref_pads (self, GST_PAD_SINK);
  for (guint i = 0; i < pads->len; i++) {
    GstPad *other = pads->pdata[i];
    if (other != pad && !gst_pad_is_linked (other))
      GST_ELEMENT_WARNING (self, CORE, PAD,
                           ("The pad %s is not linked, and the first frame on %s needs it. Link it "
                            "to a source.",
                            GST_PAD_NAME (other), GST_PAD_NAME (pad)),
                           (NULL));
  }
  return GST_PAD_PROBE_OK;
}

void
gst_cl_aggregator_pad_watch_links (GstClAggregatorPad *pad)
{
  gst_pad_set_link_function (GST_PAD (pad), note_link);
  gst_pad_add_probe (GST_PAD (pad), GST_PAD_PROBE_TYPE_BUFFER, check_links, NULL, NULL);
}

#define LATE_PAD                                                                                   \
  "The pad %s was requested late, so the first frames went out without it. To have it from the "   \
  "start, put a queue before the pad."

/* A pipeline that is still starting was meant to have the pad, and has not shown a frame yet. */
void
gst_cl_aggregator_check_new_pad (GstClAggregator *self, GstPad *pad)
{
  g_autoptr (GstElement) pipeline = gst_cl_element_get_pipeline (GST_ELEMENT (self));
  GstState state;

  if (!g_atomic_int_get (&self->has_begun))
    return;
  gst_element_get_state (pipeline, &state, NULL, 0);
  if (state < GST_STATE_PAUSED)
    GST_ELEMENT_ERROR (self, CORE, PAD, (LATE_PAD, GST_PAD_NAME (pad)), (NULL));
  else
    GST_ELEMENT_WARNING (self, CORE, PAD, (LATE_PAD, GST_PAD_NAME (pad)), (NULL));
}
