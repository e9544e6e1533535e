/* Inputs of GstClAggregator that are linked late, or never.
 *
 * A decodebin that is linked straight to a request pad requests it only once it has found its
 * streams. Until then nothing on the element shows that another input is coming, so the first
 * output waits for the pipeline's decodebins. */
#include "gst/base/gstclaggregator-private.h"
#include "gst/base/gstclpads.h"

/* A decodebin of another branch may never get any data. */
#define PATIENCE (10 * G_TIME_SPAN_SECOND)
#define POLL_INTERVAL (5 * G_TIME_SPAN_MILLISECOND)

static void
enqueue_pad (const GValue *pad, gpointer queue)
{
  g_queue_push_tail (queue, g_value_dup_object (pad));
}

/* The set of elements that get their data from @srcpad, directly or not. */
static GHashTable *
find_downstream (GstPad *srcpad)
{
  GHashTable *seen = g_hash_table_new (NULL, NULL);
  GQueue srcpads = G_QUEUE_INIT;

  for (GstPad *next = gst_object_ref (srcpad); next; next = g_queue_pop_head (&srcpads)) {
    g_autoptr (GstPad) pad = next, peer = gst_pad_get_peer (pad);
    g_autoptr (GstObject) owner = peer ? gst_pad_get_parent (peer) : NULL;
    g_autoptr (GstIterator) onward =
        owner && g_hash_table_add (seen, owner) ? gst_pad_iterate_internal_links (peer) : NULL;
    if (onward)
      gst_iterator_foreach (onward, enqueue_pad, &srcpads);
  }
  return seen;
}

static gboolean
continue_if_unlinked (GstElement *element, GstPad *pad, gpointer has_link)
{
  *(gboolean *) has_link = gst_pad_is_linked (pad);
  return !*(gboolean *) has_link;
}

static gboolean
is_unlinked (GstElement *decoder)
{
  gboolean has_link = FALSE;

  gst_element_foreach_src_pad (decoder, continue_if_unlinked, &has_link);
  return !has_link;
}

/* A decodebin completes its change of state once it has added all its pads. */
static gboolean
is_starting (GstElement *decoder)
{
  return is_unlinked (decoder) ||
         gst_element_get_state (decoder, NULL, NULL, 0) == GST_STATE_CHANGE_ASYNC;
}

typedef struct {
  gboolean (*matches) (GstElement *decoder);
  GHashTable *downstream;
} Search;

/* 0 for a match. A decodebin that is downstream gets no data until we send some. */
static int
compare_decoder (gconstpointer item, gconstpointer data)
{
  const Search *search = data;
  GstElement *element = g_value_get_object (item);
  const char *klass = gst_element_get_metadata (element, GST_ELEMENT_METADATA_KLASS);

  return !(klass && strstr (klass, "Bin/Decoder") && !gst_element_is_locked_state (element) &&
           !g_hash_table_contains (search->downstream, element) && search->matches (element));
}

static gboolean
has_decoder (GstClAggregator *self, gboolean (*matches) (GstElement *decoder))
{
  g_autoptr (GstElement) top = gst_cl_element_get_pipeline (GST_ELEMENT (self));
  g_auto (GValue) found = G_VALUE_INIT;

  if (!GST_IS_BIN (top))
    return FALSE;

  g_autoptr (GHashTable) downstream = find_downstream (self->parent.srcpad);
  g_autoptr (GstIterator) elements = gst_bin_iterate_recurse (GST_BIN (top));
  return gst_iterator_find_custom (elements, compare_decoder, &found,
                                   &(Search){ matches, downstream });
}

/* A probe, because GstAggregator calls nothing while an input has no data. Only a warning, because
 * the application may yet link the pad. */
static GstPadProbeReturn
warn_of_unlinked_inputs (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  g_autoptr (GstClAggregator) self = (GstClAggregator *) gst_pad_get_parent (pad);

  if (!self || gst_cl_aggregator_is_side_input (self, GST_CL_AGGREGATOR_PAD (pad)) ||
      g_atomic_int_get (&self->has_checked_links) || has_decoder (self, is_unlinked) ||
      !g_atomic_int_compare_and_exchange (&self->has_checked_links, FALSE, TRUE))
    return GST_PAD_PROBE_OK;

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
  gst_pad_add_probe (GST_PAD (pad), GST_PAD_PROBE_TYPE_BUFFER, warn_of_unlinked_inputs, NULL, NULL);
}

static gboolean
can_take_more_inputs (GstClAggregator *self)
{
  for (GList *link = gst_element_get_pad_template_list (GST_ELEMENT (self)); link;
       link = link->next) {
    const GstPadTemplate *templ = link->data;
    g_autoptr (GstPad) taken =
        gst_element_get_static_pad (GST_ELEMENT (self), templ->name_template);
    if (templ->presence == GST_PAD_REQUEST && !taken)
      return TRUE;
  }
  return FALSE;
}

/* A live stream is not held up for a side input. */
static gboolean
may_wait (GstClAggregator *self)
{
  return GST_CL_AGGREGATOR_GET_CLASS (self)->pairing == GST_CL_PAIRING_SAME_TIME ||
         !GST_CLOCK_TIME_IS_VALID (gst_aggregator_get_latency (&self->parent));
}

gboolean
gst_cl_aggregator_awaits_pads (GstClAggregator *self, guint n_inputs)
{
  if (g_atomic_int_get (&self->has_begun))
    return FALSE;

  if (n_inputs < GST_CL_MAX_INPUTS && can_take_more_inputs (self) && may_wait (self) &&
      has_decoder (self, is_starting)) {
    if (self->pads_deadline == 0) {
      GST_CL_INFO (self, "waiting for a decoder that may link another input");
      self->pads_deadline = g_get_monotonic_time () + PATIENCE;
    }
    /* There is no event to wait for, and GstAggregator calls again at once. */
    g_usleep (POLL_INTERVAL);
    if (g_get_monotonic_time () < self->pads_deadline)
      return TRUE;
    GST_ELEMENT_WARNING (
        self, CORE, PAD,
        ("Starting with %u input(s), though a decoder has not linked its pads yet. "
         "If it is meant for this element, put a queue between the two.",
         n_inputs),
        (NULL));
  }

  /* The last decoder may have added its pad since the inputs were listed. */
  g_autoptr (GPtrArray) pads = gst_cl_ref_pads (self, GST_PAD_SINK);
  g_atomic_int_set (&self->has_begun, pads->len == n_inputs);
  return pads->len != n_inputs;
}

void
gst_cl_aggregator_check_new_pad (GstClAggregator *self, GstPad *pad)
{
  if (g_atomic_int_get (&self->has_begun))
    GST_ELEMENT_WARNING (self, CORE, PAD,
                         ("The pad %s was requested late, so the first frames went out without it. "
                          "To have it from the start, put a queue before the pad.",
                          GST_PAD_NAME (pad)),
                         (NULL));
}
