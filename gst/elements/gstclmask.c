#include "gst/base/gstclaggregator.h"
#include "gst/base/gstclmetas.h"
#include "gst/elements/gstclelements.h"
#include "opencl/ops/fill.h"
#include "opencl/ops/mask.h"

typedef struct {
  GstClList value;
  gboolean invert;
} Settings;

/* The latest frame of the mask or the background. It stays open, so a still one is uploaded once.
 */
typedef struct {
  GstBuffer *buffer;
  GstClFrameInfo info;
  GstClFrame frame;
  gint flush_seqnum; /* The pad's, when the frame came. */
} Latest;

G_DECLARE_FINAL_TYPE (GstClMask, gst_cl_mask, GST, CL_MASK, GstClAggregator)

struct _GstClMask {
  GstClAggregator parent;
  Settings settings;
  GstClAggregatorPad *sinkpad, *maskpad;
  Latest mask, background;
  gboolean ignores_clock;
};

G_DEFINE_TYPE (GstClMask, gst_cl_mask, GST_TYPE_CL_AGGREGATOR)
GST_ELEMENT_REGISTER_DEFINE (clmask, "clmask", GST_RANK_NONE, gst_cl_mask_get_type ())

static const GstClSetting settings_table[] = {
  { "value",
    "What shows where there is no background, in stored units: one number for all channels, or one "
    "each",
    GST_CL_SETTING_CHANNELS, .offset = offsetof (Settings, value) },
  { "invert", "Show the input where the mask is zero", GST_CL_SETTING_BOOLEAN,
    .offset = offsetof (Settings, invert) },
  { 0 },
};

static void
latest_clear (Latest *latest)
{
  gst_cl_frame_clear (&latest->frame);
  gst_clear_buffer (&latest->buffer);
}

static gboolean
latest_set (GstClMask *self, Latest *latest, GstClAggregatorPad *pad, GstBuffer *buffer,
            GError **error)
{
  if (latest->buffer == buffer || gst_cl_buffer_is_gap (buffer))
    return TRUE;

  latest_clear (latest);
  if (!pad->caps) {
    g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
                 "The pad %s got a frame but no caps.", GST_PAD_NAME (pad));
    return FALSE;
  }
  latest->info = pad->info;
  if (!gst_cl_frame_open (&latest->frame, gst_cl_element_get_context (self), &latest->info, buffer,
                          error))
    return FALSE;
  latest->buffer = gst_buffer_ref (buffer);
  latest->flush_seqnum = g_atomic_int_get (&pad->flush_seqnum);
  return TRUE;
}

/* A frame from before a flush may lie in the future, so it goes once its stream resumes with @next.
 * A still picture that refused the seek sends nothing more, and stays. */
static void
latest_expire (Latest *latest, GstClAggregatorPad *pad, GstBuffer *next)
{
  if (latest->buffer && latest->flush_seqnum != g_atomic_int_get (&pad->flush_seqnum) &&
      (!gst_cl_buffer_is_gap (next) || GST_BUFFER_PTS (next) < GST_BUFFER_PTS (latest->buffer)))
    latest_clear (latest);
}

/* Takes one step towards @pad's latest frame at or before @time, and tells whether it is there. A
 * frame that lasts beyond @time stays in line, even if a newer one is behind it: GstAggregator
 * shows only the first in line, and would wait for a successor that may never come. */
static gboolean
catch_up (GstClMask *self, GstClAggregatorPad *pad, Latest *latest, GstClockTimeDiff time,
          gboolean *is_current, GError **error)
{
  GstAggregatorPad *line = GST_AGGREGATOR_PAD (pad);
  g_autoptr (GstBuffer) next = gst_aggregator_pad_peek_buffer (line);

  *is_current = next || gst_aggregator_pad_is_eos (line);
  if (!next)
    return TRUE;
  latest_expire (latest, pad, next);

  /* With no time to go by, frames pair up in order. */
  GstClockTimeDiff start = gst_cl_aggregator_pad_get_start (pad, next),
                   end = gst_cl_aggregator_pad_get_end (pad, next);
  gboolean by_order = !GST_CLOCK_STIME_IS_VALID (time) || !GST_CLOCK_STIME_IS_VALID (start);
  if (!by_order && start > time)
    return TRUE;

  *is_current = by_order || start == time || end > time;
  if (!*is_current)
    gst_aggregator_pad_drop_buffer (line);
  return latest_set (self, latest, pad, next, error);
}

/* After the frame from @time to @until: makes room on @pad, unless its frame may serve the next. */
static void
release_spent (GstClAggregatorPad *pad, const Latest *latest, GstClockTimeDiff time,
               GstClockTimeDiff until)
{
  g_autoptr (GstBuffer) next =
      pad ? gst_aggregator_pad_peek_buffer (GST_AGGREGATOR_PAD (pad)) : NULL;

  if (next && (next == latest->buffer || gst_cl_buffer_is_gap (next)) &&
      (!GST_CLOCK_STIME_IS_VALID (time) ||
       (gst_cl_aggregator_pad_get_start (pad, next) <= time &&
        gst_cl_aggregator_pad_get_end (pad, next) <= MAX (time, until))))
    gst_aggregator_pad_drop_buffer (GST_AGGREGATOR_PAD (pad));
}

/* Whether @pad is not live and has given nothing yet, as a still picture that is being decoded. */
static gboolean
is_loading (GstClAggregatorPad *pad, const Latest *latest)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  gboolean is_live = FALSE;

  if (latest->buffer || !gst_pad_is_linked (GST_PAD (pad)))
    return FALSE;
  if (gst_pad_peer_query (GST_PAD (pad), query))
    gst_query_parse_latency (query, &is_live, NULL, NULL);
  return !is_live;
}

static gboolean
check_has_frame (GstClAggregatorPad *pad, const Latest *latest, GError **error)
{
  if (latest->buffer || !gst_aggregator_pad_is_eos (GST_AGGREGATOR_PAD (pad)))
    return TRUE;

  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
               "The pad %s ended without a frame. Give it at least one.", GST_PAD_NAME (pad));
  return FALSE;
}

static gboolean
read_side (Latest *latest, const char *name, const GstClFrame *in, gboolean same_format,
           const OclImage **image, GError **error)
{
  const OclImage *layout = &latest->frame.layout;

  if (!latest->buffer)
    return TRUE;
  if (layout->width != in->layout.width || layout->height != in->layout.height ||
      (same_format && (!ocl_format_equal (&layout->format, &in->layout.format) ||
                       latest->info.is_tensor != in->info->is_tensor ||
                       latest->info.video.finfo != in->info->video.finfo))) {
    g_autofree char *side = gst_cl_frame_info_describe (&latest->info),
                    *frame = gst_cl_frame_info_describe (in->info);
    g_set_error (
        error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "The %s (%s) does not fit the frame on sink (%s). Give it the same size%s, with clconvert "
        "and a caps filter.",
        name, side, frame, same_format ? " and format" : "");
    return FALSE;
  }
  *image = gst_cl_frame_read (&latest->frame, OCL_ALL_CHANNELS, error);
  return *image != NULL;
}

static GstBuffer *
apply_mask (GstClMask *self, GstBuffer *buffer, GError **error)
{
  GstClContext *context = gst_cl_element_get_context (self);
  const GstClFrameInfo *info = &self->parent.out_info;
  g_auto (GstClFrame) in = { 0 };
  g_auto (OclImage) zeros = { 0 };
  OclMaskParams params = { 0 };
  Settings settings;
  OclImage masked;

  if (!gst_cl_settings_read (self, &settings, sizeof settings, error) ||
      !gst_cl_frame_open (&in, context, &self->sinkpad->info, buffer, error) ||
      !gst_cl_frame_check_size (&in, error) ||
      !gst_cl_list_get_channels (&settings.value, "value", in.layout.format.n_channels,
                                 params.value, error) ||
      !read_side (&self->mask, "mask", &in, FALSE, &params.mask, error) ||
      !read_side (&self->background, "background", &in, TRUE, &params.background, error))
    return NULL;
  params.invert = settings.invert;

  /* Until its first frame, the mask is all zeros. */
  if (!params.mask) {
    OclFormat gray = ocl_format_plain (OCL_U8, 1, FALSE);
    if (!ocl_image_allocate (&zeros, context->queue, &gray, in.layout.width, in.layout.height,
                             GST_CL_VIDEO_ROW_ALIGNMENT, error) ||
        !ocl_fill (context->queue, NULL, &zeros, ocl_image_get_rect (&zeros),
                   (double[OCL_MAX_CHANNELS]){ 0 }, error))
      return NULL;
    params.mask = &zeros;
  }

  const OclImage *image = gst_cl_frame_read (&in, OCL_ALL_CHANNELS, error);
  g_autoptr (GstBuffer) out = image ? gst_cl_element_new_frame (self, info, &masked, error) : NULL;
  return out && gst_cl_carry_metas (out, &in, NULL, NULL, error) &&
                 ocl_mask (context->queue, image, &masked, &params, error)
             ? g_steal_pointer (&out)
             : NULL;
}

static GstFlowReturn
gst_cl_mask_aggregate (GstAggregator *aggregator, gboolean timeout)
{
  GstClMask *self = GST_CL_MASK (aggregator);
  GstAggregatorPad *line = GST_AGGREGATOR_PAD (self->sinkpad);
  g_autoptr (GstBuffer) buffer = gst_aggregator_pad_peek_buffer (line);
  g_autoptr (GstClAggregatorPad) backgroundpad =
      (GstClAggregatorPad *) gst_element_get_static_pad (GST_ELEMENT (self), "background");
  g_autoptr (GError) error = NULL;

  if (!buffer)
    return gst_aggregator_pad_is_eos (line) ? GST_FLOW_EOS : GST_AGGREGATOR_FLOW_NEED_DATA;

  GstClockTimeDiff time = gst_cl_aggregator_pad_get_start (self->sinkpad, buffer);
  gboolean has_mask, has_background = TRUE;
  if (!backgroundpad)
    latest_clear (&self->background);
  if (!catch_up (self, self->maskpad, &self->mask, time, &has_mask, &error) ||
      (backgroundpad &&
       !catch_up (self, backgroundpad, &self->background, time, &has_background, &error)))
    return gst_cl_aggregator_fail (&self->parent, error);

  /* A live frame that is due goes out with what has come, unless a picture is still on its way. */
  self->ignores_clock = (!has_mask && is_loading (self->maskpad, &self->mask)) ||
                        (!has_background && is_loading (backgroundpad, &self->background));
  if (!(has_mask && has_background) && (!timeout || self->ignores_clock))
    return GST_FLOW_OK;

  gst_aggregator_pad_drop_buffer (line);
  if (gst_cl_buffer_is_gap (buffer))
    return gst_cl_aggregator_push (&self->parent, self->sinkpad, g_steal_pointer (&buffer));
  /* A source ends its stream after an error, and the last mask must not pass for a still one. */
  if (gst_cl_has_posted_device_error (GST_ELEMENT (self)))
    return GST_FLOW_ERROR;
  if (!check_has_frame (self->maskpad, &self->mask, &error) ||
      (backgroundpad && !check_has_frame (backgroundpad, &self->background, &error)))
    return gst_cl_aggregator_fail (&self->parent, error);
  if (!self->sinkpad->caps || (gst_cl_aggregator_needs_caps (&self->parent) &&
                               !gst_cl_aggregator_negotiate (&self->parent, self->sinkpad->caps)))
    return GST_FLOW_NOT_NEGOTIATED;

  GstBuffer *out = apply_mask (self, buffer, &error);
  GstClockTimeDiff until = gst_cl_aggregator_pad_get_end (self->sinkpad, buffer);
  release_spent (self->maskpad, &self->mask, time, until);
  release_spent (backgroundpad, &self->background, time, until);
  return out ? gst_cl_aggregator_push (&self->parent, self->sinkpad, out)
             : gst_cl_aggregator_fail (&self->parent, error);
}

static GstClockTime
gst_cl_mask_get_next_time (GstAggregator *aggregator)
{
  GstClAggregatorPad *pad = GST_CL_MASK (aggregator)->sinkpad;
  g_autoptr (GstBuffer) buffer = gst_aggregator_pad_peek_buffer (GST_AGGREGATOR_PAD (pad));

  if (!buffer || GST_CL_MASK (aggregator)->ignores_clock)
    return GST_CLOCK_TIME_NONE;
  return MAX (gst_cl_aggregator_pad_get_start (pad, buffer), 0);
}

/* The part of the plain @allowed that fits the frames on sink, as the mask or the background. */
static GstCaps *
get_fitting_caps (GstClMask *self, GstCaps *allowed, gboolean is_mask)
{
  static const char *const format_fields[] = { "format", "types", "channels", "layout" };
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (GST_PAD (self->sinkpad));
  g_autoptr (GstCaps) plain = current ? gst_cl_caps_to_plain (current) : NULL;

  if (!plain || gst_caps_is_empty (plain))
    return gst_caps_new_empty ();

  const GstStructure *frame = gst_caps_get_structure (plain, 0);
  GstStructure *side =
      gst_structure_new_empty (is_mask ? "video/x-raw" : gst_structure_get_name (frame));
  gst_cl_structure_copy_field (side, "width", frame, "width");
  gst_cl_structure_copy_field (side, "height", frame, "height");
  for (gsize i = 0; !is_mask && i < G_N_ELEMENTS (format_fields); i++)
    gst_cl_structure_copy_field (side, format_fields[i], frame, format_fields[i]);

  g_autoptr (GstCaps) fitting = gst_caps_new_full (side, NULL);
  return gst_caps_intersect (fitting, allowed);
}

/* The frames go out in the format that they came in, so upstream must know what downstream takes.
 * What fits sink comes first on the other pads, for an open source to pick. */
static gboolean
gst_cl_mask_sink_query (GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) != GST_QUERY_CAPS)
    return GST_AGGREGATOR_CLASS (gst_cl_mask_parent_class)->sink_query (aggregator, pad, query);

  GstClMask *self = GST_CL_MASK (aggregator);
  gboolean is_mask = pad == GST_AGGREGATOR_PAD (self->maskpad);
  g_autoptr (GstCaps) all = gst_pad_get_pad_template_caps (GST_PAD (pad));
  g_autoptr (GstCaps) wanted =
      is_mask ? gst_caps_ref (all) : gst_pad_peer_query_caps (aggregator->srcpad, all);
  g_autoptr (GstCaps) plain = gst_cl_caps_to_plain (wanted);
  if (GST_CL_AGGREGATOR_PAD (pad)->is_side_input)
    plain = gst_caps_merge (get_fitting_caps (self, plain, is_mask), plain);
  return gst_cl_caps_answer (query, plain);
}

static GstAggregatorPad *
gst_cl_mask_create_new_pad (GstAggregator *aggregator, GstPadTemplate *templ, const gchar *name,
                            const GstCaps *caps)
{
  g_autoptr (GstPad) taken =
      gst_element_get_static_pad (GST_ELEMENT (aggregator), templ->name_template);
  if (taken)
    return NULL;

  GstPad *pad = gst_pad_new_from_template (templ, templ->name_template);
  GST_CL_AGGREGATOR_PAD (pad)->is_side_input = TRUE;
  return GST_AGGREGATOR_PAD (pad);
}

static gboolean
gst_cl_mask_stop (GstAggregator *aggregator)
{
  latest_clear (&GST_CL_MASK (aggregator)->mask);
  latest_clear (&GST_CL_MASK (aggregator)->background);
  GST_CL_MASK (aggregator)->ignores_clock = FALSE;
  return TRUE;
}

static void
gst_cl_mask_class_init (GstClMaskClass *klass)
{
  GstAggregatorClass *aggregator_class = GST_AGGREGATOR_CLASS (klass);

  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "OpenCL mask", "Filter/Effect/Video",
      "Shows a frame where a mask is set, and a background or a value elsewhere", GST_CL_AUTHORS);
  gst_cl_class_add_pad (klass, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_CL_FRAME_CAPS,
                        GST_TYPE_CL_AGGREGATOR_PAD);
  gst_cl_class_add_pad (klass, "mask", GST_PAD_SINK, GST_PAD_ALWAYS, GST_CL_VIDEO_CAPS_OF ("GRAY8"),
                        GST_TYPE_CL_AGGREGATOR_PAD);
  gst_cl_class_add_pad (klass, "background", GST_PAD_SINK, GST_PAD_REQUEST, GST_CL_FRAME_CAPS,
                        GST_TYPE_CL_AGGREGATOR_PAD);
  gst_cl_class_add_pad (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_CL_FRAME_CAPS,
                        GST_TYPE_AGGREGATOR_PAD);
  gst_cl_settings_install (klass, settings_table, offsetof (GstClMask, settings));
  aggregator_class->aggregate = gst_cl_mask_aggregate;
  aggregator_class->get_next_time = gst_cl_mask_get_next_time;
  aggregator_class->sink_query = gst_cl_mask_sink_query;
  aggregator_class->create_new_pad = gst_cl_mask_create_new_pad;
  aggregator_class->stop = gst_cl_mask_stop;
}

static GstClAggregatorPad *
add_always_pad (GstClMask *self, const char *name)
{
  GstPad *pad =
      gst_pad_new_from_template (gst_element_get_pad_template (GST_ELEMENT (self), name), name);

  gst_element_add_pad (GST_ELEMENT (self), pad);
  return GST_CL_AGGREGATOR_PAD (pad);
}

static void
gst_cl_mask_init (GstClMask *self)
{
  self->sinkpad = add_always_pad (self, "sink");
  self->maskpad = add_always_pad (self, "mask");
  self->maskpad->is_side_input = TRUE;
}
