#include "gst/base/gstclfilter.h"
#include "gst/base/gstclmetas.h"
#include "gst/cl/gstcllog-private.h"
#include "gst/elements/gstclelements.h"
#include "gst/elements/pixels/gstclconvertcaps.h"
#include "gst/elements/pixels/gstclconvertplan.h"
#include "gst/elements/pixels/gstclorientation.h"
#include "opencl/ops/pixels/fields.h"

typedef GstClConvertSettings Settings;

G_DECLARE_FINAL_TYPE (GstClConvert, gst_cl_convert, GST, CL_CONVERT, GstClFilter)

struct _GstClConvert {
  GstClFilter parent;
  Settings settings;

  /* These belong to the streaming thread. */
  GstClOrientation orientation;
  GstClConvertView negotiated_view;
};

G_DEFINE_TYPE_WITH_CODE (GstClConvert, gst_cl_convert, GST_TYPE_CL_FILTER,
                         G_IMPLEMENT_INTERFACE (GST_TYPE_VIDEO_DIRECTION, NULL))
GST_ELEMENT_REGISTER_DEFINE (clconvert, "clconvert", GST_RANK_NONE, gst_cl_convert_get_type ())

#define FIELD(name) .offset = offsetof (Settings, name)

static const GstClSetting settings_table[] = {
  { "roi", "The part of the input to convert, as <x,y,width,height>. Empty is the whole frame",
    GST_CL_SETTING_INTEGERS, FIELD (roi), GST_CL_ROI_SETTING },
  { "video-direction", NULL, GST_CL_SETTING_ENUM, FIELD (direction), .overrides = TRUE },
  GST_CL_CONVERT_SETTINGS,
  { 0 },
};

static gboolean
read_settings (GstClConvert *self, Settings *settings, GError **error)
{
  return gst_cl_settings_read (self, settings, sizeof *settings, error) &&
         (settings->direction != GST_VIDEO_ORIENTATION_CUSTOM ||
          GST_CL_SETTINGS_ERROR (error, "The property video-direction cannot be custom. Use clwarp "
                                        "to apply a matrix."));
}

static gboolean
make_plan (GstClConvert *self, const Settings *settings, const OclImage *picture,
           GstClConvertPlan *plan, GError **error)
{
  *plan = (GstClConvertPlan){
    .settings = settings,
    .in = &self->parent.in_info,
    .out = &self->parent.out_info,
    .picture = picture,
    .orientation = gst_cl_orientation_resolve (&self->orientation, settings->direction),
  };
  return gst_cl_convert_plan_make (plan, error);
}

/* Negotiation */

/* A roi that misses the frame counts as none here. The first frame reports it. */
static GstClConvertView
get_view (GstClConvert *self, const Settings *settings, const OclImage *frame)
{
  int orientation = gst_cl_orientation_resolve (&self->orientation, settings->direction);
  OclRect roi;

  if (!gst_cl_list_get_roi (&settings->roi, frame, &roi, NULL))
    roi = ocl_image_get_rect (frame);
  return (GstClConvertView){ roi.width, roi.height, (orientation & OCL_TRANSPOSE) != 0 };
}

static GstCaps *
gst_cl_convert_fixate (GstClFilter *filter, const GstCaps *caps, const GstCaps *choices)
{
  GstClConvert *self = GST_CL_CONVERT (filter);
  GstClFrameInfo in;
  Settings settings;

  if (!gst_cl_frame_info_from_caps (&in, caps, NULL))
    return gst_caps_new_empty ();

  read_settings (self, &settings, NULL);
  self->negotiated_view = get_view (self, &settings, &in.layout);
  return gst_cl_convert_fixate_caps (caps, &in, self->negotiated_view, choices, &settings);
}

/* Renegotiates if the picture's size has changed through a property or a tag. Doing so here, with
 * the frame's own settings, means that no frame is stretched to fit caps that are out of date. */
static gboolean
follow_view (GstClConvert *self, const Settings *settings, GError **error)
{
  GstBaseTransform *trans = GST_BASE_TRANSFORM (self);
  GstClConvertView view = get_view (self, settings, &self->parent.in_info.layout);

  if (memcmp (&view, &self->negotiated_view, sizeof view) == 0)
    return TRUE;

  GST_CL_INFO (self, "renegotiating for %dx%d pixels of the input%s", view.width, view.height,
               view.is_transposed ? ", turned on their side" : "");
  gst_base_transform_reconfigure_src (trans);
  /* A flushing pad fails to negotiate, but it also drops the frame. */
  return gst_base_transform_reconfigure (trans) || GST_PAD_IS_FLUSHING (trans->srcpad) ||
         GST_CL_SETTINGS_ERROR (error, "Downstream refuses the size that roi and video-direction "
                                       "ask for. Fix the size with a caps filter.");
}

static gboolean
gst_cl_convert_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  GstClConvert *self = GST_CL_CONVERT (trans);
  Settings settings;

  if (GST_EVENT_IS_SERIALIZED (event)) {
    read_settings (self, &settings, NULL);
    event = gst_cl_orientation_take_event (&self->orientation, trans->sinkpad, event,
                                           settings.direction);
  }
  return GST_BASE_TRANSFORM_CLASS (gst_cl_convert_parent_class)->sink_event (trans, event);
}

static gboolean
gst_cl_convert_is_passthrough (GstClFilter *filter)
{
  GstClConvert *self = GST_CL_CONVERT (filter);
  GstClConvertPlan plan;
  Settings settings;

  return filter->in_info.size > 0 && read_settings (self, &settings, NULL) &&
         make_plan (self, &settings, &filter->in_info.layout, &plan, NULL) &&
         gst_cl_convert_plan_changes_nothing (&plan);
}

/* Frames */

/* Whether the buffer itself is what downstream expects: one plain frame, and nothing more. */
static gboolean
can_pass_on (const GstClFrame *in)
{
  return gst_buffer_get_size (in->buffer) == in->info->size &&
         !gst_buffer_get_video_crop_meta (in->buffer) &&
         (!in->info->is_tensor || gst_buffer_n_memory (in->buffer) == 1);
}

static gboolean
convert (const GstClConvertPlan *plan, GstClFrame *in, OclImage *target, GError **error)
{
  const OclImage *image = gst_cl_frame_read (
      in, ocl_convert_get_used_channels (&in->layout.format, &target->format, &plan->params),
      error);
  if (!image)
    return FALSE;

  OclImage source = *image;
  gst_cl_convert_plan_order_channels (plan, plan->in, &source);
  gst_cl_convert_plan_order_channels (plan, plan->out, target);
  if (gst_cl_can_separate_fields (in->buffer, plan->in, plan->out))
    return ocl_convert_fields (in->context->queue, &source, plan->roi, target, &plan->params,
                               error);

  source = ocl_image_crop (&source, plan->roi);
  return ocl_convert (in->context->queue, &source, target, &plan->params, error);
}

static gboolean
gst_cl_convert_process (GstClFilter *filter, GstClFrame *in, GstBuffer **out, GError **error)
{
  GstClConvert *self = GST_CL_CONVERT (filter);
  GstClConvertPlan plan;
  Settings settings;
  OclImage target;
  OclRect roi;

  /* A bad roi must fail before it can change the caps. */
  if (!read_settings (self, &settings, error) ||
      !gst_cl_list_get_roi (&settings.roi, &in->layout, &roi, error) ||
      !follow_view (self, &settings, error) ||
      !make_plan (self, &settings, &in->layout, &plan, error))
    return FALSE;
  if (!gst_cl_convert_plan_keeps_fields (&plan) && !gst_cl_frame_check_progressive (in, error))
    return FALSE;

  gst_cl_orientation_update_tags (&self->orientation, GST_BASE_TRANSFORM_SINK_PAD (self),
                                  GST_BASE_TRANSFORM_SRC_PAD (self), settings.direction);
  if (gst_cl_convert_plan_changes_nothing (&plan) && can_pass_on (in)) {
    GST_CL_LOG (self, "passing the frame through");
    return TRUE;
  }

  OclRect content = plan.params.content;
  GST_CL_LOG (self, "converting %dx%d at (%d, %d) to %dx%d at (%d, %d)", roi.width, roi.height,
              roi.x, roi.y, content.width, content.height, content.x, content.y);

  OclMapping mapping = gst_cl_convert_plan_get_mapping (&plan);
  *out = gst_cl_element_new_frame (filter, &filter->out_info, &target, error);
  if (!*out || !gst_cl_carry_metas (*out, in, &mapping, NULL, error))
    return FALSE;
  gst_cl_transform_meta_start (*out, in->layout.width, in->layout.height, &mapping);
  return convert (&plan, in, &target, error);
}

static void
gst_cl_convert_class_init (GstClConvertClass *klass)
{
  GstClFilterClass *filter_class = GST_CL_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "OpenCL converter", "Filter/Converter/Video/Scaler",
      "Crops, rotates, resizes and normalises video or tensors, and changes their format, in one "
      "pass",
      GST_CL_AUTHORS);
  gst_cl_filter_class_add_pads (klass, GST_CL_FRAME_CAPS);
  gst_cl_settings_install (klass, settings_table, offsetof (GstClConvert, settings));
  GST_BASE_TRANSFORM_CLASS (klass)->sink_event = gst_cl_convert_sink_event;
  filter_class->transform_caps = gst_cl_convert_transform_caps;
  filter_class->fixate_caps = gst_cl_convert_fixate;
  filter_class->is_passthrough = gst_cl_convert_is_passthrough;
  filter_class->process = gst_cl_convert_process;
}

static void
gst_cl_convert_init (GstClConvert *self)
{
}
