#include "gst/base/gstclmetas.h"
#include "gst/elements/gstclelements.h"
#include "gst/elements/pixels/gstclmergecaps.h"
#include "opencl/ops/pixels/copy.h"

G_DECLARE_FINAL_TYPE (GstClMerge, gst_cl_merge, GST, CL_MERGE, GstClAggregator)

struct _GstClMerge {
  GstClAggregator parent;
  gboolean has_warned_of_colour; /* Since the last flush or start. */

  /* What downstream last said that it takes, the thread that asked, and a bit for each input that
   * has had that answer. The object's lock guards them. */
  GstCaps *wanted;
  GThread *asker;
  guint answered;
};

G_DEFINE_TYPE (GstClMerge, gst_cl_merge, GST_TYPE_CL_AGGREGATOR)
GST_ELEMENT_REGISTER_DEFINE (clmerge, "clmerge", GST_RANK_NONE, gst_cl_merge_get_type ())

/* Downstream may pick any format that fits, but an encoder that picks YUV for RGB is rarely meant.
 */
static void
warn_of_new_colour_model (GstClMerge *self, GstClAggregatorPad *const *planes, int count)
{
  const GstClFrameInfo *info = &self->parent.out_info;
  const GstVideoFormatInfo *from = gst_cl_merge_get_source_format (planes, count),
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
check_channels (GstClAggregatorPad *const *planes, int count, GError **error)
{
  for (int c = 0; c < count; c++) {
    if (planes[c]->index != (guint) c) {
      g_set_error (
          error, GST_CORE_ERROR, GST_CORE_ERROR_PAD,
          "The pad %s is there, but sink_%d is not. Link the channels from sink_0 up, with "
          "none left out.",
          GST_PAD_NAME (planes[count - 1]), c);
      return FALSE;
    }
  }
  return TRUE;
}

static gboolean
gst_cl_merge_negotiate (GstClAggregator *aggregator, GstClAggregatorPad *const *planes, int count,
                        GError **error)
{
  g_autoptr (GstCaps) candidates =
      check_channels (planes, count, error) ? gst_cl_merge_get_caps (planes, count, error) : NULL;
  if (!candidates)
    return FALSE;
  if (gst_cl_aggregator_negotiate (aggregator, candidates)) {
    warn_of_new_colour_model (GST_CL_MERGE (aggregator), planes, count);
    return TRUE;
  }

  g_autofree char *names = gst_cl_merge_describe (planes, count);
  g_autoptr (GstCaps) wanted = gst_pad_peer_query_caps (GST_AGGREGATOR_SRC_PAD (aggregator), NULL);
  if (!gst_cl_caps_check_spelling (wanted, error))
    return FALSE;

  g_autofree char *text = gst_caps_to_string (wanted);
  g_set_error (
      error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
      "The planes %s fit no format that downstream takes: %.300s. Put clconvert after clmerge.",
      names, text);
  return FALSE;
}

static gboolean
gst_cl_merge_process (GstClAggregator *aggregator, GstClAggregatorPad *const *inputs, int count,
                      GstBuffer **out, GError **error)
{
  OclImage planes[OCL_MAX_CHANNELS], merged;

  for (int c = 0; c < count; c++) {
    GstClFrame *frame = &inputs[c]->frame;
    const OclImage *plane = gst_cl_frame_check_size (frame, error)
                                ? gst_cl_frame_read (frame, OCL_ALL_CHANNELS, error)
                                : NULL;
    if (!plane)
      return FALSE;
    planes[c] = *plane;
  }

  *out = gst_cl_element_new_frame (aggregator, &aggregator->out_info, &merged, error);
  if (!*out || !gst_cl_carry_metas (*out, &inputs[0]->frame, NULL, NULL, error))
    return FALSE;
  OclImage separate = ocl_image_join (&merged, planes);
  return ocl_copy (gst_cl_element_get_queue (aggregator), &separate, &merged, error);
}

/* A clsplit asks all our inputs in a row, and one answer serves them all. Otherwise a query would
 * come 3^n times through n such stages. */
static GstCaps *
get_wanted (GstClMerge *self, guint index)
{
  GstCaps *wanted = NULL;

  GST_OBJECT_LOCK (self);
  if (self->asker == g_thread_self () && !(self->answered & 1U << index)) {
    wanted = gst_caps_ref (self->wanted);
    self->answered |= 1U << index;
  }
  GST_OBJECT_UNLOCK (self);
  if (wanted)
    return wanted;

  wanted = gst_cl_aggregator_query_downstream (&self->parent);
  GST_OBJECT_LOCK (self);
  gst_caps_replace (&self->wanted, wanted);
  self->asker = g_thread_self ();
  self->answered = 1U << index;
  GST_OBJECT_UNLOCK (self);
  return wanted;
}

/* What suits downstream comes first, for an open source to pick. The rest stays allowed, so that a
 * plane that does not fit gets an error that says why. */
static GstCaps *
gst_cl_merge_get_input_caps (GstClAggregator *aggregator, GstClAggregatorPad *pad, GstQuery *query)
{
  GstCaps *all = gst_cl_pad_get_plain_template (GST_PAD (pad));
  if (gst_cl_query_has_fixed_choices (query))
    return all;

  g_autoptr (GstCaps) frames = get_wanted (GST_CL_MERGE (aggregator), pad->index);
  return gst_caps_merge (gst_cl_merge_get_plane_caps (frames, pad->index), all);
}

static GstFlowReturn
gst_cl_merge_flush (GstAggregator *aggregator)
{
  GST_CL_MERGE (aggregator)->has_warned_of_colour = FALSE;
  return GST_AGGREGATOR_CLASS (gst_cl_merge_parent_class)->flush (aggregator);
}

static void
gst_cl_merge_finalize (GObject *object)
{
  gst_clear_caps (&GST_CL_MERGE (object)->wanted);
  G_OBJECT_CLASS (gst_cl_merge_parent_class)->finalize (object);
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
  GST_CL_AGGREGATOR_CLASS (klass)->pairing = GST_CL_PAIRING_SAME_TIME;
  GST_CL_AGGREGATOR_CLASS (klass)->get_input_caps = gst_cl_merge_get_input_caps;
  GST_CL_AGGREGATOR_CLASS (klass)->negotiate = gst_cl_merge_negotiate;
  GST_CL_AGGREGATOR_CLASS (klass)->process = gst_cl_merge_process;
  GST_AGGREGATOR_CLASS (klass)->flush = gst_cl_merge_flush;
  G_OBJECT_CLASS (klass)->finalize = gst_cl_merge_finalize;
}

static void
gst_cl_merge_init (GstClMerge *self)
{
}
