#include "gst/base/gstclfilter.h"
#include "gst/cl/gstclbuffer-private.h"
#include "gst/cl/gstclcropmeta-private.h"
#include "gst/cl/gstcllog-private.h"
#include "gst/elements/gstclelements.h"
#include "gst/elements/pixels/gstclbatchcaps.h"
#include "gst/elements/pixels/gstclconvertcaps.h"
#include "gst/elements/pixels/gstclconvertplan.h"

#include <math.h>

#define DEFAULT_SIDE 224
#define MAX_BATCH_SIZE 1024
#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (gst_cl_crop_parent_class)

typedef struct {
  GstClConvertSettings convert;
  guint batch_size;
  char *label;
  double margin;
} Settings;

G_DECLARE_FINAL_TYPE (GstClCrop, gst_cl_crop, GST, CL_CROP, GstClFilter)

struct _GstClCrop {
  GstClFilter parent;
  Settings settings;

  /* These belong to the streaming thread. The filter's out_info describes one slot. */
  guint batch_size;
  /* A frame that needs several batches is processed once for each. */
  GstBuffer *frame;
  GArray *regions;
  guint next_region;
};

G_DEFINE_TYPE (GstClCrop, gst_cl_crop, GST_TYPE_CL_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clcrop, "clcrop", GST_RANK_NONE, gst_cl_crop_get_type ())

#define FIELD(name) .offset = offsetof (Settings, name)

static const GstClSetting settings_table[] = {
  GST_CL_CONVERT_SETTINGS,
  { "batch-size", "The number of tensors in a buffer. More regions give more buffers",
    GST_CL_SETTING_UINT, FIELD (batch_size), .initial = 1, .lowest = 1, .highest = MAX_BATCH_SIZE },
  { "label", "Cut only the regions of this type. Unset or empty is all of them",
    GST_CL_SETTING_STRING, FIELD (label) },
  { "margin", "Widen each region by this share of its size, half on each side",
    GST_CL_SETTING_DOUBLE, FIELD (margin), .highest = 10 },
  { 0 },
};

/* Negotiation */

static GstCaps *
gst_cl_crop_transform_caps (GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps,
                            GstCaps *filter)
{
  g_autoptr (GstCaps) all =
      gst_pad_get_pad_template_caps (direction == GST_PAD_SINK ? trans->srcpad : trans->sinkpad);
  g_autoptr (GstCaps) slots = gst_cl_caps_to_slot (caps);
  g_autoptr (GstCaps) converted = PARENT_CLASS->transform_caps (trans, direction, slots, NULL);
  g_autoptr (GstCaps) other = gst_caps_intersect_full (converted, all, GST_CAPS_INTERSECT_FIRST);

  return filter ? gst_caps_intersect_full (filter, other, GST_CAPS_INTERSECT_FIRST)
                : g_steal_pointer (&other);
}

static GstCaps *
gst_cl_crop_fixate_slot (GstClFilter *filter, const GstCaps *caps, const GstCaps *choices)
{
  GstClFrameInfo in;
  Settings settings;

  if (!gst_cl_frame_info_from_caps (&in, caps, NULL))
    return gst_caps_new_empty ();

  gst_cl_settings_read (filter, &settings, sizeof settings, NULL);
  in.video.par_n = in.video.par_d = 1;
  return gst_cl_convert_fixate_caps (caps, &in,
                                     (GstClConvertView){ DEFAULT_SIDE, DEFAULT_SIDE, FALSE },
                                     choices, &settings.convert);
}

static GstCaps *
gst_cl_crop_fixate_caps (GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps,
                         GstCaps *other_caps)
{
  g_autoptr (GstCaps) batches = other_caps;
  Settings settings;

  gst_cl_settings_read (trans, &settings, sizeof settings, NULL);
  return gst_cl_caps_to_batch (
      PARENT_CLASS->fixate_caps (trans, direction, caps, gst_cl_caps_to_slot (batches)),
      settings.batch_size);
}

static gboolean
gst_cl_crop_set_caps (GstBaseTransform *trans, GstCaps *in, GstCaps *out)
{
  g_autoptr (GstCaps) slot = gst_cl_caps_to_slot (out);

  GST_CL_CROP (trans)->batch_size = gst_cl_caps_get_batch_size (out);
  return PARENT_CLASS->set_caps (trans, in, slot);
}

static gboolean
follow_batch_size (GstClCrop *self, guint batch_size, GError **error)
{
  GstBaseTransform *trans = GST_BASE_TRANSFORM (self);

  if (batch_size != self->batch_size) {
    gst_base_transform_reconfigure_src (trans);
    gst_base_transform_reconfigure (trans);
  }
  /* A flushing pad fails to negotiate, but it also drops the buffer. */
  if (batch_size == self->batch_size || GST_PAD_IS_FLUSHING (trans->srcpad))
    return TRUE;
  return GST_CL_SETTINGS_ERROR (error,
                                "The property batch-size is %u, but the last number of dimensions "
                                "in the caps that follow is %u. Make the two agree.",
                                batch_size, self->batch_size);
}

/* Frames */

static GArray *
list_regions (GstBuffer *buffer, const char *label, GError **error)
{
  g_autoptr (GArray) all = gst_cl_buffer_list_regions (buffer, error);
  if (!all)
    return NULL;

  GArray *wanted = g_array_new (FALSE, FALSE, sizeof (GstClRegion));
  for (guint i = 0; i < all->len; i++) {
    const GstClRegion *region = &g_array_index (all, GstClRegion, i);
    if (!label || !*label || g_strcmp0 (label, g_quark_to_string (region->label)) == 0)
      g_array_append_vals (wanted, region, 1);
  }
  return wanted;
}

/* A region that cannot be cut keeps its slot, so that no result goes to the wrong region. */
static OclCrop
plan_crop (GstClCrop *self, const GstClConvertPlan *plan, const GstClRegion *region,
           OclRect visible, double margin)
{
  OclRect box = region->box, slot = ocl_image_get_rect (&plan->out->layout);
  double wider = rint (box.width * margin / 2), taller = rint (box.height * margin / 2);
  double x = (double) box.x - visible.x - wider, y = (double) box.y - visible.y - taller;
  double width = box.width + 2 * wider, height = box.height + 2 * taller;

  if (MIN (width, height) < 0 || MAX (width, height) > OCL_MAX_SIDE ||
      MAX (fabs (x), fabs (y)) > G_MAXINT / 2.0) {
    GST_ELEMENT_WARNING (self, STREAM, FORMAT,
                         ("The region %d is %.0fx%.0f at (%.0f, %.0f), but a side must be 0 to %d. "
                          "Its slot holds only border-value.",
                          region->id, width, height, x, y, OCL_MAX_SIDE),
                         (NULL));
    return (OclCrop){ { 0 }, slot };
  }

  box = (OclRect){ (int) x, (int) y, (int) width, (int) height };
  if (plan->settings->add_borders && box.width > 0 && box.height > 0)
    slot = gst_cl_convert_plan_get_letterbox (plan, box);
  return (OclCrop){ box, slot };
}

static GstBuffer *
new_batch (GstClCrop *self, const GstClFrame *in, OclImage *first_slot, GError **error)
{
  GstClFrameInfo info = self->parent.out_info;
  gpointer state = NULL;

  info.size *= self->batch_size;
  GstBuffer *batch = gst_cl_element_new_frame (self, &info, first_slot, error);
  if (!batch)
    return NULL;

  gst_buffer_copy_into (batch, in->buffer, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0,
                        -1);
  if (self->next_region > 0)
    GST_BUFFER_FLAG_UNSET (batch, GST_BUFFER_FLAG_DISCONT);
  for (GstMeta *meta; (meta = gst_buffer_iterate_meta_filtered (
                           in->buffer, &state, GST_REFERENCE_TIMESTAMP_META_API_TYPE));) {
    const GstReferenceTimestampMeta *time = (GstReferenceTimestampMeta *) meta;
    gst_buffer_add_reference_timestamp_meta (batch, time->reference, time->timestamp,
                                             time->duration);
  }
  return batch;
}

static gboolean
make_batch (GstClCrop *self, GstClFrame *in, const GstClConvertPlan *plan, double margin,
            GstBuffer **out, GError **error)
{
  guint first = self->next_region, count = MIN (self->regions->len - first, self->batch_size);
  const GstClRegion *regions = &g_array_index (self->regions, GstClRegion, first);
  g_autofree OclCrop *crops = g_new (OclCrop, count);
  OclImage slot;

  for (guint i = 0; i < count; i++)
    crops[i] = plan_crop (self, plan, &regions[i], gst_cl_buffer_get_crop (in->buffer), margin);

  *out = new_batch (self, in, &slot, error);
  if (!*out)
    return FALSE;
  const OclImage *image = gst_cl_frame_read (
      in, ocl_convert_get_used_channels (&in->layout.format, &slot.format, &plan->params), error);
  if (!image)
    return FALSE;

  gst_cl_convert_plan_order_channels (plan, plan->out, &slot);
  if (!ocl_convert_crops (in->context->queue, image, crops, (int) count, &slot,
                          (int) self->batch_size, &plan->params, error))
    return FALSE;

  GST_CL_LOG (self, "cut %u of %u regions, from number %u", count, self->regions->len, first);
  gst_cl_crop_meta_write (
      *out, &(GstClCropBatch){ image, &slot, first, count, self->regions->len, regions, crops });
  self->next_region += count;
  return TRUE;
}

/* A frame without regions gives an empty buffer, which generate_output() turns into a gap. */
static gboolean
gst_cl_crop_process (GstClFilter *filter, GstClFrame *in, GstBuffer **out, GError **error)
{
  GstClCrop *self = GST_CL_CROP (filter);
  Settings settings;
  GstClConvertPlan plan = { .settings = &settings.convert,
                            .in = &filter->in_info,
                            .out = &filter->out_info,
                            .picture = &in->layout };

  if (!gst_cl_settings_read (self, &settings, sizeof settings, error) ||
      !gst_cl_frame_check_progressive (in, error) ||
      !follow_batch_size (self, settings.batch_size, error) ||
      !gst_cl_convert_plan_make (&plan, error))
    return FALSE;

  if (self->next_region == 0) {
    g_clear_pointer (&self->regions, g_array_unref);
    self->regions = list_regions (in->buffer, settings.label, error);
    if (!self->regions)
      return FALSE;
  }
  if (self->regions->len > 0)
    return make_batch (self, in, &plan, settings.margin, out, error);

  *out = gst_buffer_new ();
  return gst_buffer_copy_into (*out, in->buffer, GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
}

static void
gst_cl_crop_reset (GstClFilter *filter)
{
  GstClCrop *self = GST_CL_CROP (filter);

  gst_clear_buffer (&self->frame);
  g_clear_pointer (&self->regions, g_array_unref);
  self->next_region = 0;
}

/* GstBaseTransform calls this until it gives no buffer. */
static GstFlowReturn
gst_cl_crop_generate_output (GstBaseTransform *trans, GstBuffer **output)
{
  GstClCrop *self = GST_CL_CROP (trans);
  g_autoptr (GError) error = NULL;

  *output = NULL;
  if (trans->queued_buf) {
    gst_cl_crop_reset (&self->parent);
    self->frame = g_steal_pointer (&trans->queued_buf);
  } else if (!self->regions || self->next_region == self->regions->len) {
    gst_cl_crop_reset (&self->parent);
    return GST_FLOW_OK;
  }

  /* Otherwise each further batch would copy the frame to the device again. */
  if (self->next_region > 0 &&
      !gst_cl_buffer_upload (&self->frame, gst_cl_element_get_context (self), GST_ELEMENT (self),
                             &error)) {
    gst_cl_post_error (GST_ELEMENT (self), error);
    return GST_FLOW_ERROR;
  }

  trans->queued_buf = gst_buffer_ref (self->frame);
  GstFlowReturn flow = PARENT_CLASS->generate_output (trans, output);
  if (flow != GST_FLOW_OK || self->regions->len > 0)
    return flow;

  g_autoptr (GstBuffer) none = g_steal_pointer (output);
  gst_cl_crop_reset (&self->parent);
  if (GST_BUFFER_PTS_IS_VALID (none))
    gst_pad_push_event (trans->srcpad,
                        gst_event_new_gap (GST_BUFFER_PTS (none), GST_BUFFER_DURATION (none)));
  return GST_FLOW_OK;
}

static void
gst_cl_crop_class_init (GstClCropClass *klass)
{
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstClFilterClass *filter_class = GST_CL_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "OpenCL region cropper", "Filter/Converter/Video/Scaler",
      "Cuts each detected box out of the frame, into batches of resized and normalised tensors",
      GST_CL_AUTHORS);
  gst_cl_class_add_pad (klass, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_CL_VIDEO_CAPS,
                        GST_TYPE_PAD);
  gst_cl_class_add_pad (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_CL_TENSOR_CAPS,
                        GST_TYPE_PAD);
  gst_cl_settings_install (klass, settings_table, offsetof (GstClCrop, settings));
  transform_class->transform_caps = gst_cl_crop_transform_caps;
  transform_class->fixate_caps = gst_cl_crop_fixate_caps;
  transform_class->set_caps = gst_cl_crop_set_caps;
  transform_class->generate_output = gst_cl_crop_generate_output;
  filter_class->transform_caps = gst_cl_convert_transform_caps;
  filter_class->fixate_caps = gst_cl_crop_fixate_slot;
  filter_class->process = gst_cl_crop_process;
  filter_class->reset = gst_cl_crop_reset;
}

static void
gst_cl_crop_init (GstClCrop *self)
{
}
