#include "gst/base/gstclmetas.h"
#include "gst/base/gstclpads.h"
#include "gst/elements/gstclelements.h"
#include "gst/elements/gstclmergecaps.h"
#include "opencl/ops/copy.h"

G_DECLARE_FINAL_TYPE (GstClMerge, gst_cl_merge, GST, CL_MERGE, GstClAggregator)

struct _GstClMerge {
  GstClAggregator parent;
  /* Since the last flush or start. */
  gboolean has_warned_of_drop, has_warned_of_colour;
};

G_DEFINE_TYPE (GstClMerge, gst_cl_merge, GST_TYPE_CL_AGGREGATOR)
GST_ELEMENT_REGISTER_DEFINE (clmerge, "clmerge", GST_RANK_NONE, gst_cl_merge_get_type ())

/* The inputs in the order of their channels, each with the buffer that is next in line. */
typedef struct {
  int count;
  GstClAggregatorPad *pads[OCL_MAX_CHANNELS];
  GstBuffer *buffers[OCL_MAX_CHANNELS];
  GstClFrame frames[OCL_MAX_CHANNELS];
} Inputs;

static void
inputs_clear (Inputs *inputs)
{
  for (int c = 0; c < OCL_MAX_CHANNELS; c++) {
    gst_cl_frame_clear (&inputs->frames[c]);
    gst_clear_buffer (&inputs->buffers[c]);
    gst_clear_object (&inputs->pads[c]);
  }
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Inputs, inputs_clear)

static GstFlowReturn
peek_inputs (GstClMerge *self, Inputs *inputs)
{
  static const char *const names[] = { "sink_0", "sink_1", "sink_2", "sink_3" };
  GstFlowReturn flow = GST_FLOW_OK;

  for (int c = 0; c < OCL_MAX_CHANNELS; c++) {
    GstPad *pad = gst_element_get_static_pad (GST_ELEMENT (self), names[c]);
    if (!pad)
      continue;
    inputs->count = c + 1;
    inputs->pads[c] = GST_CL_AGGREGATOR_PAD (pad);
    inputs->buffers[c] = gst_aggregator_pad_peek_buffer (GST_AGGREGATOR_PAD (pad));
    if (!inputs->buffers[c] && flow != GST_FLOW_EOS)
      flow = gst_aggregator_pad_is_eos (GST_AGGREGATOR_PAD (pad)) ? GST_FLOW_EOS
                                                                  : GST_AGGREGATOR_FLOW_NEED_DATA;
  }

  for (int c = 0; flow == GST_FLOW_OK && c < inputs->count; c++) {
    if (!inputs->pads[c]) {
      GST_ELEMENT_ERROR (self, CORE, PAD,
                         ("The pad %s is there, but %s is not. Link the channels from sink_0 up, "
                          "with none left out.",
                          names[inputs->count - 1], names[c]),
                         (NULL));
      flow = GST_FLOW_ERROR;
    }
  }
  return inputs->count > 0 ? flow : GST_AGGREGATOR_FLOW_NEED_DATA;
}

/* Drops the buffers that are earlier than another input's: their partners can no longer come.
 * Returns whether all belong together. */
static gboolean
drop_unpaired (GstClMerge *self, const Inputs *inputs)
{
  GstClockTimeDiff starts[OCL_MAX_CHANNELS], earliest = G_MAXINT64, latest = GST_CLOCK_STIME_NONE;

  for (int c = 0; c < inputs->count; c++) {
    starts[c] = gst_cl_aggregator_pad_get_start (inputs->pads[c], inputs->buffers[c]);
    if (GST_CLOCK_STIME_IS_VALID (starts[c])) {
      earliest = MIN (earliest, starts[c]);
      latest = MAX (latest, starts[c]);
    }
  }
  if (earliest >= latest)
    return TRUE;

  for (int c = 0; c < inputs->count; c++) {
    if (!GST_CLOCK_STIME_IS_VALID (starts[c]) || starts[c] == latest)
      continue;
    gst_aggregator_pad_drop_buffer (GST_AGGREGATOR_PAD (inputs->pads[c]));
    if (!self->has_warned_of_drop && !gst_cl_buffer_is_gap (inputs->buffers[c])) {
      GST_ELEMENT_WARNING (self, STREAM, FAILED,
                           ("Dropping frames of %s from running time %" GST_STIME_FORMAT
                            ": another input has none for that time.",
                            GST_PAD_NAME (inputs->pads[c]), GST_STIME_ARGS (starts[c])),
                           (NULL));
      self->has_warned_of_drop = TRUE;
    }
  }
  return FALSE;
}

/* Downstream may pick any format that fits, but an encoder that picks YUV for RGB is rarely meant.
 */
static void
warn_of_new_colour_model (GstClMerge *self, const Inputs *inputs)
{
  const GstClFrameInfo *info = &self->parent.out_info;
  const GstVideoFormatInfo *from = gst_cl_merge_get_source_format (inputs->pads, inputs->count),
                           *to = info->video.finfo;

  if (self->has_warned_of_colour || info->is_tensor)
    return;
  if ((GST_VIDEO_FORMAT_INFO_IS_RGB (from) && GST_VIDEO_FORMAT_INFO_IS_YUV (to)) ||
      (GST_VIDEO_FORMAT_INFO_IS_YUV (from) && GST_VIDEO_FORMAT_INFO_IS_RGB (to))) {
    GST_ELEMENT_WARNING (self, STREAM, FORMAT,
                         ("The colour model changed: planes of %s go out as %s, unconverted. To "
                          "keep the colours, put clconvert after clmerge.",
                          from->name, to->name),
                         (NULL));
    self->has_warned_of_colour = TRUE;
  }
}

static gboolean
negotiate (GstClMerge *self, const Inputs *inputs, GError **error)
{
  g_autoptr (GstCaps) candidates = gst_cl_merge_get_caps (inputs->pads, inputs->count, error);
  if (!candidates)
    return FALSE;
  if (gst_cl_aggregator_negotiate (&self->parent, candidates)) {
    warn_of_new_colour_model (self, inputs);
    return TRUE;
  }

  g_autofree char *names = gst_cl_merge_describe (inputs->pads, inputs->count);
  g_autoptr (GstCaps) wanted = gst_pad_peer_query_caps (GST_AGGREGATOR_SRC_PAD (self), NULL);
  g_autofree char *text = gst_caps_to_string (wanted);
  g_set_error (
      error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
      "The planes %s fit no format that downstream takes: %.300s. Put clconvert after clmerge.",
      names, text);
  return FALSE;
}

static GstBuffer *
merge (GstClMerge *self, Inputs *inputs, GError **error)
{
  GstClContext *context = gst_cl_element_get_context (self);
  const GstClFrameInfo *info = &self->parent.out_info;
  OclImage planes[OCL_MAX_CHANNELS], merged;

  if ((gst_cl_aggregator_needs_caps (&self->parent) ||
       info->layout.format.n_channels != inputs->count) &&
      !negotiate (self, inputs, error))
    return NULL;

  for (int c = 0; c < inputs->count; c++) {
    GstClFrame *frame = &inputs->frames[c];
    if (!gst_cl_frame_open (frame, context, &inputs->pads[c]->info, inputs->buffers[c], error) ||
        !gst_cl_frame_check_size (frame, error))
      return NULL;
    const OclImage *plane = gst_cl_frame_read (frame, OCL_ALL_CHANNELS, error);
    if (!plane)
      return NULL;
    planes[c] = *plane;
  }

  g_autoptr (GstBuffer) out = gst_cl_element_new_frame (self, info, &merged, error);
  if (!out || !gst_cl_carry_metas (out, &inputs->frames[0], NULL, NULL, error))
    return NULL;
  OclImage separate = ocl_image_join (&merged, planes);
  return ocl_copy (context->queue, &separate, &merged, error) ? g_steal_pointer (&out) : NULL;
}

static GstFlowReturn
gst_cl_merge_aggregate (GstAggregator *aggregator, gboolean timeout)
{
  GstClMerge *self = GST_CL_MERGE (aggregator);
  g_autoptr (GError) error = NULL;
  g_auto (Inputs) inputs = { 0 };

  GstFlowReturn flow = peek_inputs (self, &inputs);
  if (flow != GST_FLOW_OK || !drop_unpaired (self, &inputs))
    return flow;

  int gap = -1;
  for (int c = 0; c < inputs.count; c++) {
    gst_aggregator_pad_drop_buffer (GST_AGGREGATOR_PAD (inputs.pads[c]));
    if (gst_cl_buffer_is_gap (inputs.buffers[c]))
      gap = c;
    else if (!inputs.pads[c]->caps)
      return GST_FLOW_NOT_NEGOTIATED;
  }
  if (gap >= 0)
    return gst_cl_aggregator_push (&self->parent, inputs.pads[gap],
                                   gst_buffer_ref (inputs.buffers[gap]));

  GstBuffer *out = merge (self, &inputs, &error);
  return out ? gst_cl_aggregator_push (&self->parent, inputs.pads[0], out)
             : gst_cl_aggregator_fail (&self->parent, error);
}

/* What suits downstream comes first, for an open source to pick. The rest stays allowed, so that a
 * plane that does not fit gets an error that says why. */
static gboolean
gst_cl_merge_sink_query (GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) != GST_QUERY_CAPS)
    return GST_AGGREGATOR_CLASS (gst_cl_merge_parent_class)->sink_query (aggregator, pad, query);

  guint channel = g_ascii_digit_value (GST_PAD_NAME (pad)[strlen ("sink_")]);
  g_autoptr (GstCaps) all = gst_pad_get_pad_template_caps (aggregator->srcpad);
  g_autoptr (GstCaps) wanted = gst_pad_peer_query_caps (aggregator->srcpad, all);
  g_autoptr (GstCaps) frames = gst_cl_caps_to_plain (wanted);
  g_autoptr (GstCaps) planes = gst_caps_merge (gst_cl_merge_get_plane_caps (frames, channel),
                                               gst_cl_pad_get_plain_template (GST_PAD (pad)));
  return gst_cl_caps_answer (query, planes);
}

static GstAggregatorPad *
gst_cl_merge_create_new_pad (GstAggregator *aggregator, GstPadTemplate *templ, const gchar *name,
                             const GstCaps *caps)
{
  guint index;
  g_autofree char *free_name =
      gst_cl_name_request_pad (GST_ELEMENT (aggregator), "sink_", name, &index);

  return free_name && index < OCL_MAX_CHANNELS
             ? GST_AGGREGATOR_PAD (gst_pad_new_from_template (templ, free_name))
             : NULL;
}

static GstFlowReturn
gst_cl_merge_flush (GstAggregator *aggregator)
{
  GST_CL_MERGE (aggregator)->has_warned_of_drop = FALSE;
  GST_CL_MERGE (aggregator)->has_warned_of_colour = FALSE;
  return GST_AGGREGATOR_CLASS (gst_cl_merge_parent_class)->flush (aggregator);
}

static void
gst_cl_merge_class_init (GstClMergeClass *klass)
{
  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "OpenCL channel merger", "Filter/Converter/Video",
      "Joins up to four one-channel streams into one frame, bit for bit", GST_CL_AUTHORS);
  gst_cl_class_add_pad (klass, "sink_%u", GST_PAD_SINK, GST_PAD_REQUEST, GST_CL_PLANE_CAPS,
                        GST_TYPE_CL_AGGREGATOR_PAD);
  gst_cl_class_add_pad (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_CL_FRAME_CAPS,
                        GST_TYPE_AGGREGATOR_PAD);
  GST_AGGREGATOR_CLASS (klass)->create_new_pad = gst_cl_merge_create_new_pad;
  GST_AGGREGATOR_CLASS (klass)->sink_query = gst_cl_merge_sink_query;
  GST_AGGREGATOR_CLASS (klass)->aggregate = gst_cl_merge_aggregate;
  GST_AGGREGATOR_CLASS (klass)->flush = gst_cl_merge_flush;
}

static void
gst_cl_merge_init (GstClMerge *self)
{
}
