#include "gst/base/gstclfilter.h"
#include "gst/base/gstcltracking.h"
#include "gst/elements/gstclelements.h"
#include "gst/elements/gstclmapcaps.h"
#include "opencl/ops/flow/flow.h"
#include "opencl/ops/pixels/fill.h"

#include <math.h>

#define MAP_CAPS GST_CL_TENSOR_CAPS_OF ("float32") ", channels=(int) 2"

typedef struct {
  int preset;
} Settings;

G_DECLARE_FINAL_TYPE (GstClFlow, gst_cl_flow, GST, CL_FLOW, GstClFilter)

struct _GstClFlow {
  GstClFilter parent;
  Settings settings;

  OclFlowFrame previous;
  GstClockTime previous_pts;
};

G_DEFINE_TYPE (GstClFlow, gst_cl_flow, GST_TYPE_CL_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clflow, "clflow", GST_RANK_NONE, gst_cl_flow_get_type ())

static GST_CL_DEFINE_ENUM (get_preset_type, "GstClFlowPreset",
                           { OCL_FLOW_ACCURATE, "Match at the full resolution", "accurate" },
                           { OCL_FLOW_FAST, "Match at a quarter of the width and height", "fast" });

static const GstClSetting settings_table[] = {
  { "preset", "Whether detail or speed matters more", GST_CL_SETTING_ENUM,
    .offset = offsetof (Settings, preset), .initial = OCL_FLOW_ACCURATE,
    .enum_type = get_preset_type },
  { 0 },
};

static GstCaps *
gst_cl_flow_transform_caps (const GstCaps *caps)
{
  static GstStaticCaps maps = GST_STATIC_CAPS (MAP_CAPS);

  return gst_cl_caps_swap_video_and_maps (caps, &maps);
}

static GstCaps *
gst_cl_flow_fixate_caps (GstClFilter *filter, const GstCaps *caps, const GstCaps *choices)
{
  return gst_caps_fixate (gst_caps_copy (choices));
}

static gboolean
follows_previous (const GstClFlow *self, const GstClFrame *in)
{
  return self->previous.width == in->layout.width && self->previous.height == in->layout.height &&
         !gst_cl_buffer_ends_tracks (in->buffer, &self->parent.parent.segment, self->previous_pts,
                                     GST_CL_DEFAULT_MAX_GAP);
}

static gboolean
fill_map (const GstClFlow *self, const GstClFrame *in, const OclFlowFrame *frame,
          const OclImage *map, GError **error)
{
  static const double unknown[OCL_MAX_CHANNELS] = { NAN, NAN };
  OclQueue *queue = in->context->queue;

  if (follows_previous (self, in))
    return ocl_flow (queue, &self->previous, frame, map, error);
  return ocl_fill (queue, NULL, map, ocl_image_get_rect (map), unknown, error);
}

static gboolean
gst_cl_flow_process (GstClFilter *filter, GstClFrame *in, GstBuffer **out, GError **error)
{
  GstClFlow *self = GST_CL_FLOW (filter);
  OclQueue *queue = in->context->queue;
  g_auto (OclFlowFrame) frame = { 0 };
  Settings settings;
  OclImage map;

  if (!gst_cl_settings_read (self, &settings, sizeof settings, error))
    return FALSE;
  if (!ocl_flow_check_memory (queue->device, in->layout.width, in->layout.height, settings.preset,
                              error))
    return FALSE;
  *out = gst_cl_filter_new_output (filter, in, &map, error);
  if (!*out)
    return FALSE;

  const OclImage *luma = gst_cl_frame_read_luma (in, error);
  if (!luma)
    return FALSE;
  if (!ocl_flow_frame_prepare (&frame, queue, luma, settings.preset, error))
    return FALSE;
  if (!fill_map (self, in, &frame, &map, error))
    return FALSE;

  ocl_flow_frame_clear (&self->previous);
  self->previous = frame;
  self->previous_pts = GST_BUFFER_PTS (in->buffer);
  frame = (OclFlowFrame){ 0 };
  return TRUE;
}

static void
gst_cl_flow_reset (GstClFilter *filter)
{
  ocl_flow_frame_clear (&GST_CL_FLOW (filter)->previous);
}

static gboolean
gst_cl_flow_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_GAP)
    gst_cl_flow_reset (GST_CL_FILTER (trans));
  return GST_BASE_TRANSFORM_CLASS (gst_cl_flow_parent_class)->sink_event (trans, event);
}

static void
gst_cl_flow_class_init (GstClFlowClass *klass)
{
  GstClFilterClass *filter_class = GST_CL_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "OpenCL optical flow", "Filter/Analyzer/Video",
      "Gives the motion of every pixel from the previous frame to this one", GST_CL_AUTHORS);
  gst_cl_class_add_pad (klass, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_CL_VIDEO_CAPS,
                        GST_TYPE_PAD);
  gst_cl_class_add_pad (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, MAP_CAPS, GST_TYPE_PAD);
  gst_cl_settings_install (klass, settings_table, offsetof (GstClFlow, settings));
  GST_BASE_TRANSFORM_CLASS (klass)->sink_event = gst_cl_flow_sink_event;
  filter_class->transform_caps = gst_cl_flow_transform_caps;
  filter_class->fixate_caps = gst_cl_flow_fixate_caps;
  filter_class->process = gst_cl_flow_process;
  filter_class->reset = gst_cl_flow_reset;
}

static void
gst_cl_flow_init (GstClFlow *self)
{
}
