#include "gst/base/gstclaggregator.h"
#include "gst/base/gstclmetas.h"
#include "gst/elements/gstclelements.h"
#include "gst/elements/matching/gstclstereopair.h"
#include "opencl/ops/dense/disparity.h"
#include "opencl/ops/pixels/fill.h"

#include <math.h>

#define VALUE_CAPS GST_CL_TENSOR_CAPS_OF ("float32") ", channels=(int) 1"
#define POINT_CAPS GST_CL_TENSOR_CAPS_OF ("float32") ", channels=(int) 3"
#define MILLIMETRE_CAPS GST_CL_VIDEO_CAPS_OF ("GRAY16_LE")

enum { INPUT_LEFT, INPUT_RIGHT };

typedef struct {
  int min_disparity, max_disparity;
  int output;
} Settings;

G_DECLARE_FINAL_TYPE (GstClDisparity, gst_cl_disparity, GST, CL_DISPARITY, GstClAggregator)

struct _GstClDisparity {
  GstClAggregator parent;
  Settings settings;
  int negotiated_output;
};

G_DEFINE_TYPE (GstClDisparity, gst_cl_disparity, GST_TYPE_CL_AGGREGATOR)
GST_ELEMENT_REGISTER_DEFINE (cldisparity, "cldisparity", GST_RANK_NONE,
                             gst_cl_disparity_get_type ())

static GST_CL_DEFINE_ENUM (get_output_type, "GstClDisparityOutput",
                           { OCL_MAP_DISPARITY,
                             "x in the left view minus x in the right, in pixels", "disparity" },
                           { OCL_MAP_DEPTH, "The distance along the left camera's axis", "depth" },
                           { OCL_MAP_POINTS, "X, Y and Z in the left camera's axes", "points" });

static const struct {
  const char *name, *caps, *description;
} outputs[] = {
  [OCL_MAP_DISPARITY] = { "disparity", VALUE_CAPS, "a float32 tensor of one channel" },
  [OCL_MAP_DEPTH] = { "depth", VALUE_CAPS "; " MILLIMETRE_CAPS,
                      "a float32 tensor of one channel or GRAY16_LE" },
  [OCL_MAP_POINTS] = { "points", POINT_CAPS, "a float32 tensor of three channels" },
};

#define FIELD(name) .offset = offsetof (Settings, name)

static const GstClSetting settings_table[] = {
  GST_CL_DISPARITY_SETTINGS (Settings),
  { "output", "What the map holds. Depths and points need camera metas", GST_CL_SETTING_ENUM,
    FIELD (output), .initial = OCL_MAP_DISPARITY, .enum_type = get_output_type },
  { 0 },
};

static gboolean
negotiate_output (GstClDisparity *self, const GstClAggregatorPad *left, int output, GError **error)
{
  const GstVideoInfo *video = &left->info.video;
  g_autoptr (GstCaps) formats = gst_caps_from_string (outputs[output].caps);

  gst_caps_set_simple (formats, "width", G_TYPE_INT, video->width, "height", G_TYPE_INT,
                       video->height, "framerate", GST_TYPE_FRACTION, video->fps_n, video->fps_d,
                       NULL);
  if (output == OCL_MAP_DEPTH)
    gst_cl_structure_copy_field (gst_caps_get_structure (formats, 1), "pixel-aspect-ratio",
                                 gst_caps_get_structure (left->caps, 0), "pixel-aspect-ratio");

  g_autoptr (GstCaps) candidates = gst_cl_caps_to_plain (formats);
  if (gst_cl_aggregator_negotiate (&self->parent, candidates)) {
    self->negotiated_output = output;
    return TRUE;
  }

  g_autoptr (GstCaps) wanted = gst_pad_peer_query_caps (GST_AGGREGATOR_SRC_PAD (self), NULL);
  if (!gst_cl_caps_check_spelling (wanted, error))
    return FALSE;
  return GST_CL_SETTINGS_ERROR (
      error,
      "With output=%s the map is %s, of %dx%d pixels, and downstream does "
      "not take that. clcolormap makes a picture of disparities or depths.",
      outputs[output].name, outputs[output].description, video->width, video->height);
}

static gboolean
gst_cl_disparity_negotiate (GstClAggregator *aggregator, GstClAggregatorPad *const *inputs,
                            int n_inputs, GError **error)
{
  GstClDisparity *self = GST_CL_DISPARITY (aggregator);
  Settings settings;

  if (!gst_cl_settings_read (self, &settings, sizeof settings, error))
    return FALSE;
  return negotiate_output (self, inputs[INPUT_LEFT], settings.output, error);
}

/* The views are not limited by what downstream takes. */
static GstCaps *
gst_cl_disparity_get_input_caps (GstClAggregator *aggregator, GstClAggregatorPad *pad,
                                 GstQuery *query)
{
  return gst_cl_pad_get_plain_template (GST_PAD (pad));
}

static gboolean
check_range (const Settings *settings, GError **error)
{
  if (!gst_cl_check_disparities (settings->min_disparity, settings->max_disparity, error))
    return FALSE;
  if (settings->max_disparity - settings->min_disparity > OCL_DISPARITY_MAX_RANGE)
    return GST_CL_SETTINGS_ERROR (error,
                                  "The properties min-disparity (%d) and max-disparity (%d) are "
                                  "more than %d apart. Narrow the range, or make the views smaller "
                                  "with clconvert.",
                                  settings->min_disparity, settings->max_disparity,
                                  OCL_DISPARITY_MAX_RANGE);
  return TRUE;
}

/* Checks that the frames are a pair, and gives @params their rig. */
static gboolean
read_pair (const GstClFrame *left, const GstClFrame *right, OclDisparityParams *params,
           GError **error)
{
  GstClStereoPair pair = { 0 };

  if (!gst_cl_stereo_pair_read (&pair, left, right, params->min_disparity, params->max_disparity,
                                error))
    return FALSE;
  if (params->output != OCL_MAP_DISPARITY && pair.calibration != GST_CL_STEREO_CALIBRATED)
    return GST_CL_SETTINGS_ERROR (error, "output=%s needs a calibration. %s " GST_CL_RECTIFY_ADVICE,
                                  outputs[params->output].name, gst_cl_stereo_pair_explain (&pair));
  params->rig = pair.rig;
  return TRUE;
}

static gboolean
fill_map (GstClFrame *left, GstClFrame *right, const OclDisparityParams *params,
          const OclImage *map, GError **error)
{
  OclQueue *queue = left->context->queue;

  if (!right->buffer) {
    double unknown = map->format.depth == OCL_F32 ? NAN : 0;
    return ocl_fill (queue, NULL, map, ocl_image_get_rect (map),
                     (const double[OCL_MAX_CHANNELS]){ unknown, unknown, unknown }, error);
  }

  const OclImage *left_luma = gst_cl_frame_read_luma (left, error);
  if (!left_luma)
    return FALSE;
  const OclImage *right_luma = gst_cl_frame_read_luma (right, error);
  if (!right_luma)
    return FALSE;
  return ocl_disparity (queue, left_luma, right_luma, params, map, error);
}

static gboolean
gst_cl_disparity_process (GstClAggregator *aggregator, GstClAggregatorPad *const *inputs,
                          int n_inputs, GstBuffer **out, GError **error)
{
  GstClDisparity *self = GST_CL_DISPARITY (aggregator);
  GstClFrame *left = &inputs[INPUT_LEFT]->frame, *right = &inputs[INPUT_RIGHT]->frame;
  Settings settings;

  if (!gst_cl_settings_read (self, &settings, sizeof settings, error))
    return FALSE;
  if (!check_range (&settings, error) || !gst_cl_frame_check_size (left, error))
    return FALSE;

  OclDisparityParams params = { .min_disparity = settings.min_disparity,
                                .max_disparity = settings.max_disparity,
                                .output = settings.output };
  if (right->buffer && !read_pair (left, right, &params, error))
    return FALSE;
  if (!ocl_disparity_check_memory (left->context->queue->device, left->layout.width,
                                   left->layout.height, &params, error))
    return FALSE;
  if (settings.output != self->negotiated_output &&
      !negotiate_output (self, inputs[INPUT_LEFT], settings.output, error))
    return FALSE;

  OclImage map;
  *out = gst_cl_element_new_frame (self, &aggregator->out_info, &map, error);
  if (!*out || !gst_cl_carry_metas (*out, left, NULL, NULL, error))
    return FALSE;
  return fill_map (left, right, &params, &map, error);
}

static void
gst_cl_disparity_class_init (GstClDisparityClass *klass)
{
  GstClAggregatorClass *aggregator_class = GST_CL_AGGREGATOR_CLASS (klass);

  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "OpenCL dense stereo", "Filter/Analyzer/Video",
      "Gives the disparity, the depth or the 3D point of every pixel of a stereo camera",
      GST_CL_AUTHORS);
  gst_cl_class_add_pad (klass, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_CL_VIDEO_CAPS,
                        GST_TYPE_CL_AGGREGATOR_PAD);
  gst_cl_class_add_pad (klass, "right", GST_PAD_SINK, GST_PAD_ALWAYS, GST_CL_VIDEO_CAPS,
                        GST_TYPE_CL_AGGREGATOR_PAD);
  gst_cl_class_add_pad (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS,
                        VALUE_CAPS "; " POINT_CAPS "; " MILLIMETRE_CAPS, GST_TYPE_AGGREGATOR_PAD);
  gst_cl_settings_install (klass, settings_table, offsetof (GstClDisparity, settings));
  aggregator_class->pairing = GST_CL_PAIRING_NEAREST_TIME;
  aggregator_class->get_input_caps = gst_cl_disparity_get_input_caps;
  aggregator_class->negotiate = gst_cl_disparity_negotiate;
  aggregator_class->process = gst_cl_disparity_process;
}

static void
gst_cl_disparity_init (GstClDisparity *self)
{
  gst_cl_aggregator_add_input (&self->parent, "sink");
  gst_cl_aggregator_add_input (&self->parent, "right");
}
