#include "gst/base/gstclwarping.h"
#include "gst/elements/gstclelements.h"
#include "gst/elements/stabilize/gstcllookahead.h"
#include "gst/elements/stabilize/gstclsceneanalysis.h"
#include "opencl/geometry/stabilize/zoommeter.h"

typedef struct {
  double zoom, smoothness;
  int lookahead;
  OclPathMode mode;
  gboolean rolling_shutter, measure;
  OclWarpMethod method;
} Settings;

G_DECLARE_FINAL_TYPE (GstClStabilize, gst_cl_stabilize, GST, CL_STABILIZE, GstClLookahead)

struct _GstClStabilize {
  GstClLookahead parent;
  Settings settings;

  GstClSceneAnalysis analysis;
  GArray *frames; /* An OclPathFrame for each frame that is held. */
  OclPath *path;
  /* How the last frame that left was warped, and its width before that, or 0. */
  OclMapping last_mapping;
  int last_width, last_height;

  OclZoomMeter meter;
  double needed_zoom; /* The object's lock guards it. */
};

G_DEFINE_TYPE (GstClStabilize, gst_cl_stabilize, GST_TYPE_CL_LOOKAHEAD)
GST_ELEMENT_REGISTER_DEFINE (clstabilize, "clstabilize", GST_RANK_NONE,
                             gst_cl_stabilize_get_type ())

static GST_CL_DEFINE_ENUM (get_mode_type, "GstClStabilizeMode",
                           { OCL_PATH_SMOOTH, "Remove shake and follow deliberate pans", "smooth" },
                           { OCL_PATH_LOCK, "Hold the first view, as a tripod would", "lock" });

#define FIELD(name) .offset = offsetof (Settings, name)

static const GstClSetting settings_table[] = {
  { "zoom", "The fixed enlargement that gives the picture room to move", GST_CL_SETTING_DOUBLE,
    FIELD (zoom), .initial = 1.1, .lowest = 1, .highest = 4 },
  { "smoothness", "How slow a motion still counts as shake, in seconds", GST_CL_SETTING_DOUBLE,
    FIELD (smoothness), .initial = 5, .lowest = 0.1, .highest = 60 },
  { "lookahead", "The number of frames to hold back, which adds latency and steadies better",
    GST_CL_SETTING_INT, FIELD (lookahead), .initial = 15, .highest = OCL_PATH_MAX_LOOKAHEAD },
  { "mode", "Which motion to remove", GST_CL_SETTING_ENUM, FIELD (mode),
    .enum_type = get_mode_type },
  { "rolling-shutter", "Also take out the wobble within a frame", GST_CL_SETTING_BOOLEAN,
    FIELD (rolling_shutter), .initial = TRUE },
  GST_CL_WARP_METHOD_SETTING (offsetof (Settings, method)),
  { "measure", "Pass the frames on as they are, and only find needed-zoom", GST_CL_SETTING_BOOLEAN,
    FIELD (measure) },
  { 0 },
};

/* The table's properties come first. */
#define PROP_NEEDED_ZOOM G_N_ELEMENTS (settings_table)

static GObjectGetPropertyFunc get_setting;

static void
gst_cl_stabilize_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id != PROP_NEEDED_ZOOM) {
    get_setting (object, id, value, pspec);
    return;
  }
  GST_OBJECT_LOCK (object);
  g_value_set_double (value, GST_CL_STABILIZE (object)->needed_zoom);
  GST_OBJECT_UNLOCK (object);
}

static void
update_needed_zoom (GstClStabilize *self)
{
  GST_OBJECT_LOCK (self);
  self->needed_zoom = ocl_zoom_meter_read (&self->meter);
  GST_OBJECT_UNLOCK (self);
}

static guint
gst_cl_stabilize_get_delay (GstClFilter *filter)
{
  Settings settings;

  return gst_cl_settings_read (filter, &settings, sizeof settings, NULL) ? settings.lookahead : 0;
}

static gboolean
gst_cl_stabilize_analyze (GstClFilter *filter, GstClFrame *in, GError **error)
{
  GstClStabilize *self = GST_CL_STABILIZE (filter);
  Settings settings;
  OclPathFrame frame;

  if (!gst_cl_frame_check_size (in, error) || !gst_cl_frame_check_progressive (in, error))
    return FALSE;
  if (!gst_cl_settings_read (self, &settings, sizeof settings, error))
    return FALSE;

  GstClSceneParams params = { settings.rolling_shutter, settings.mode == OCL_PATH_LOCK };
  if (!gst_cl_scene_analyze (&self->analysis, filter, in, &params, &frame, error))
    return FALSE;
  g_array_append_val (self->frames, frame);
  return TRUE;
}

static GstBuffer *
warp (GstClStabilize *self, GstClFrame *in, const OclPathParams *params, OclWarpMethod method,
      GError **error)
{
  OclMapping mapping = ocl_path_plan (self->path, self->frames, params);
  /* At the very edge, interpolation reaches for a pixel beyond it, which must add no colour. */
  GstClWarpStyle style = { .method = method,
                           .border = OCL_BORDER_REPLICATE,
                           .expects_row_shifts = TRUE };
  gboolean has_earlier = self->last_width == params->width && self->last_height == params->height;
  GstBuffer *out = gst_cl_filter_warp (GST_CL_FILTER (self), in, &mapping,
                                       has_earlier ? &self->last_mapping : NULL, &style, error);

  if (!out)
    return NULL;
  ocl_path_advance (self->path);
  self->last_mapping = mapping;
  self->last_width = params->width;
  self->last_height = params->height;
  return out;
}

static gboolean
gst_cl_stabilize_process (GstClFilter *filter, GstClFrame *in, GstBuffer **out, GError **error)
{
  GstClStabilize *self = GST_CL_STABILIZE (filter);
  Settings settings;

  if (!gst_cl_settings_read (self, &settings, sizeof settings, error))
    return FALSE;

  OclPathParams params = { .mode = settings.mode,
                           .width = in->layout.width,
                           .height = in->layout.height,
                           .out_width = filter->out_info.layout.width,
                           .out_height = filter->out_info.layout.height,
                           .zoom = settings.zoom,
                           .smoothness = settings.smoothness };
  if (!settings.measure) {
    *out = warp (self, in, &params, settings.method, error);
    if (!*out)
      return FALSE;
  } else if (params.out_width != params.width || params.out_height != params.height) {
    return GST_CL_SETTINGS_ERROR (error, "With measure=true the frames pass as they are, so the "
                                         "output must have the input's size.");
  } else {
    ocl_zoom_meter_add (&self->meter, self->frames, &params);
    update_needed_zoom (self);
    self->last_width = 0;
  }
  g_array_remove_index (self->frames, 0);
  return TRUE;
}

/* The next frame starts a new path by itself, since it continues nothing. */
static void
gst_cl_stabilize_reset (GstClFilter *filter)
{
  GstClStabilize *self = GST_CL_STABILIZE (filter);

  gst_cl_scene_analysis_clear (&self->analysis);
  g_array_set_size (self->frames, 0);
  self->last_width = 0;
}

/* If the caps give only one side, the other keeps the picture's shape. */
static GstCaps *
gst_cl_stabilize_fixate_caps (GstClFilter *filter, const GstCaps *caps, const GstCaps *choices)
{
  GstClWarpShape shape = { 0 };
  GstVideoInfo in;
  int side;

  if (gst_caps_is_empty (choices) || !gst_video_info_from_caps (&in, caps))
    return gst_caps_new_empty ();

  /* The last choice is the most general. */
  const GstStructure *out = gst_caps_get_structure (choices, gst_caps_get_size (choices) - 1);
  if (gst_structure_get_int (out, "width", &side) && side != in.width)
    shape.height = GST_ROUND_UP_2 (side * in.height / in.width);
  if (gst_structure_get_int (out, "height", &side) && side != in.height)
    shape.width = GST_ROUND_UP_2 (side * in.width / in.height);
  return gst_cl_warping_fixate_caps (caps, choices, shape);
}

static GstStateChangeReturn
gst_cl_stabilize_change_state (GstElement *element, GstStateChange transition)
{
  GstClStabilize *self = GST_CL_STABILIZE (element);

  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED) {
    ocl_zoom_meter_clear (&self->meter);
    update_needed_zoom (self);
  }
  return GST_ELEMENT_CLASS (gst_cl_stabilize_parent_class)->change_state (element, transition);
}

static void
gst_cl_stabilize_finalize (GObject *object)
{
  GstClStabilize *self = GST_CL_STABILIZE (object);

  g_array_unref (self->frames);
  ocl_path_free (self->path);
  ocl_zoom_meter_clear (&self->meter);
  G_OBJECT_CLASS (gst_cl_stabilize_parent_class)->finalize (object);
}

static void
gst_cl_stabilize_class_init (GstClStabilizeClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstClFilterClass *filter_class = GST_CL_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "OpenCL video stabiliser", "Filter/Effect/Video",
      "Removes camera shake from a video or a live camera, in one pass", GST_CL_AUTHORS);
  gst_cl_filter_class_add_pads (klass, GST_CL_VIDEO_CAPS);
  gst_cl_settings_install (klass, settings_table, offsetof (GstClStabilize, settings));
  get_setting = object_class->get_property;
  object_class->get_property = gst_cl_stabilize_get_property;
  object_class->finalize = gst_cl_stabilize_finalize;
  g_object_class_install_property (
      object_class, PROP_NEEDED_ZOOM,
      g_param_spec_double (
          "needed-zoom", "Needed zoom",
          "The smallest zoom that serves the frames seen with measure=true, up to 1.3", 1, 4, 1,
          G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
  GST_ELEMENT_CLASS (klass)->change_state = gst_cl_stabilize_change_state;
  filter_class->transform_caps = gst_cl_warping_transform_caps;
  filter_class->fixate_caps = gst_cl_stabilize_fixate_caps;
  GST_CL_LOOKAHEAD_CLASS (klass)->get_delay = gst_cl_stabilize_get_delay;
  GST_CL_LOOKAHEAD_CLASS (klass)->analyze = gst_cl_stabilize_analyze;
  filter_class->process = gst_cl_stabilize_process;
  filter_class->reset = gst_cl_stabilize_reset;
}

static void
gst_cl_stabilize_init (GstClStabilize *self)
{
  self->frames = g_array_new (FALSE, FALSE, sizeof (OclPathFrame));
  self->path = ocl_path_new ();
  self->needed_zoom = 1;
}
