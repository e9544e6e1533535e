#include "gst/base/gstclfilter.h"
#include "gst/cl/gstcllog-private.h"
#include "gst/elements/gstclelements.h"
#include "opencl/ops/pixels/equalize.h"

#include <math.h>

#define DEFAULT_TILES 8
/* Stands in for the time between frames that have no timestamps. */
#define USUAL_INTERVAL (GST_SECOND / 30)

typedef struct {
  OclEqualizeMethod method;
  double clip_limit, low_percentile, high_percentile;
  GstClList tiles;
  guint64 smoothing;
} Settings;

G_DECLARE_FINAL_TYPE (GstClEqualize, gst_cl_equalize, GST, CL_EQUALIZE, GstClFilter)

struct _GstClEqualize {
  GstClFilter parent;
  Settings settings;

  /* The previous frame's stretch, if it had one. The limits never leave the device. */
  OclBuffer *limits;
  GstClockTime last_pts;
  int last_bits;
};

G_DEFINE_TYPE (GstClEqualize, gst_cl_equalize, GST_TYPE_CL_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clequalize, "clequalize", GST_RANK_NONE, gst_cl_equalize_get_type ())

static GST_CL_DEFINE_ENUM (
    get_method_type, "GstClEqualizeMethod",
    { OCL_EQUALIZE_CLAHE, "Contrast-limited adaptive histogram equalisation", "clahe" },
    { OCL_EQUALIZE_GLOBAL, "Equalise one histogram of the whole frame", "global" },
    { OCL_EQUALIZE_STRETCH, "Map the range between two percentiles to the full range", "stretch" });

#define FIELD(name) .offset = offsetof (Settings, name)

static const GstClSetting settings_table[] = {
  { "method", "How the luma is spread", GST_CL_SETTING_ENUM, FIELD (method),
    .enum_type = get_method_type },
  { "clip-limit",
    "For clahe, the highest bin of a tile's histogram, as a multiple of the mean; 0 is no limit",
    GST_CL_SETTING_DOUBLE, FIELD (clip_limit), .initial = 3, .highest = G_MAXFLOAT },
  { "tiles", "For clahe, <columns,rows> to cut the frame into; empty is <8,8>",
    GST_CL_SETTING_INTEGERS, FIELD (tiles), .initial = DEFAULT_TILES, .lowest = 1,
    .highest = OCL_MAX_TILES, .length = 2 },
  { "low-percentile", "For stretch, and for clahe on deep gray, the percentile that becomes black",
    GST_CL_SETTING_DOUBLE, FIELD (low_percentile), .initial = 0.1, .highest = 100 },
  { "high-percentile", "For stretch, and for clahe on deep gray, the percentile that becomes white",
    GST_CL_SETTING_DOUBLE, FIELD (high_percentile), .initial = 99.9, .highest = 100 },
  { "smoothing",
    "The time constant in nanoseconds with which black and white follow the percentiles; 0 follows "
    "at once",
    GST_CL_SETTING_UINT64, FIELD (smoothing), .initial = 500 * GST_MSECOND },
  { 0 },
};

/* The share of the way that the limits move in the time since the previous frame. */
static double
get_weight (const GstClEqualize *self, GstClockTime pts, GstClockTime smoothing)
{
  gboolean is_timed = GST_CLOCK_TIME_IS_VALID (pts) && GST_CLOCK_TIME_IS_VALID (self->last_pts) &&
                      pts != self->last_pts;
  GstClockTime interval =
      is_timed ? MAX (pts, self->last_pts) - MIN (pts, self->last_pts) : USUAL_INTERVAL;

  return smoothing > 0 ? -expm1 (-(double) interval / (double) smoothing) : 1;
}

static gboolean
gst_cl_equalize_process (GstClFilter *filter, GstClFrame *in, GstBuffer **out, GError **error)
{
  GstClEqualize *self = GST_CL_EQUALIZE (filter);
  int bits = in->layout.format.bits;
  Settings s;

  if (!gst_cl_settings_read (self, &s, sizeof s, error))
    return FALSE;
  if (s.low_percentile >= s.high_percentile)
    return GST_CL_SETTINGS_ERROR (
        error, "The property low-percentile is %g, but must be below high-percentile, which is %g.",
        s.low_percentile, s.high_percentile);

  OclEqualizeParams params = {
    .method = s.method,
    .is_rgb = GST_VIDEO_INFO_IS_RGB (&in->info->video),
    .is_limited = gst_cl_frame_info_get_color (&filter->out_info).zero[0] > 0,
    .clip_limit = s.clip_limit,
    .tile_columns = s.tiles.length > 0 ? (int) s.tiles.items[0] : DEFAULT_TILES,
    .tile_rows = s.tiles.length > 0 ? (int) s.tiles.items[1] : DEFAULT_TILES,
    .low_percentile = s.low_percentile,
    .high_percentile = s.high_percentile,
    .earlier_limits = bits == self->last_bits ? self->limits : NULL,
    .weight = get_weight (self, GST_BUFFER_PTS (in->buffer), s.smoothing),
  };
  guint luma_channels = params.is_rgb ? OCL_COLOR_CHANNELS : 1;
  guint channels = filter->out_info.layout.format.n_channels > 1 ? OCL_ALL_CHANNELS : luma_channels;
  OclImage equalized;
  OclBuffer *limits;

  *out = gst_cl_filter_new_output (filter, in, &equalized, error);
  const OclImage *image = *out ? gst_cl_frame_read (in, channels, error) : NULL;
  if (!image || !ocl_equalize (in->context->queue, image, &equalized, &params, &limits, error))
    return FALSE;

  if (limits)
    GST_CL_LOG (self, "The limits move %.3f of the way to this frame's",
                params.earlier_limits ? params.weight : 1);
  g_clear_pointer (&self->limits, ocl_buffer_unref);
  self->limits = limits;
  self->last_pts = GST_BUFFER_PTS (in->buffer);
  self->last_bits = bits;
  return TRUE;
}

static void
gst_cl_equalize_reset (GstClFilter *filter)
{
  g_clear_pointer (&GST_CL_EQUALIZE (filter)->limits, ocl_buffer_unref);
}

/* @caps with any format and colours, or with the given @format. */
static GstCaps *
replace_format (const GstCaps *caps, const char *format)
{
  GstCaps *replaced = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    GstStructure *structure = gst_structure_copy (gst_caps_get_structure (caps, i));
    gst_structure_remove_fields (structure, "format", "colorimetry", "chroma-site", NULL);
    if (format)
      gst_structure_set (structure, "format", G_TYPE_STRING, format, NULL);
    replaced = gst_caps_merge_structure (replaced, structure);
  }
  return replaced;
}

/* Any format may go out as GRAY8, but not the other way round, so the direction matters. */
static GstCaps *
gst_cl_equalize_transform_caps (GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps,
                                GstCaps *filter)
{
  g_autoptr (GstCaps) all = gst_cl_pad_get_plain_template (trans->sinkpad);
  g_autoptr (GstCaps) plain =
      gst_caps_is_any (caps) ? gst_caps_ref (all) : gst_cl_caps_to_plain (caps);
  GstCaps *more;

  if (direction == GST_PAD_SINK) {
    more = replace_format (plain, "GRAY8");
  } else {
    g_autoptr (GstCaps) gray8 =
        gst_caps_new_simple ("video/x-raw", "format", G_TYPE_STRING, "GRAY8", NULL);
    g_autoptr (GstCaps) gray = gst_caps_intersect (plain, gray8);
    g_autoptr (GstCaps) any_format = replace_format (gray, NULL);
    more = gst_caps_intersect (any_format, all);
  }
  plain = gst_caps_merge (plain, more);
  return gst_cl_caps_from_plain (plain, filter, FALSE);
}

static GstCaps *
gst_cl_equalize_fixate_caps (GstClFilter *filter, const GstCaps *caps, const GstCaps *choices)
{
  return gst_caps_can_intersect (caps, choices) ? gst_caps_copy (caps)
                                                : replace_format (caps, "GRAY8");
}

static void
gst_cl_equalize_class_init (GstClEqualizeClass *klass)
{
  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "OpenCL contrast equaliser", "Filter/Effect/Video",
      "Raises the contrast of the luma by CLAHE, histogram equalisation or stretching",
      GST_CL_AUTHORS);
  gst_cl_filter_class_add_pads (klass, GST_CL_VIDEO_CAPS);
  gst_cl_settings_install (klass, settings_table, offsetof (GstClEqualize, settings));
  GST_BASE_TRANSFORM_CLASS (klass)->transform_caps = gst_cl_equalize_transform_caps;
  GST_CL_FILTER_CLASS (klass)->fixate_caps = gst_cl_equalize_fixate_caps;
  GST_CL_FILTER_CLASS (klass)->process = gst_cl_equalize_process;
  GST_CL_FILTER_CLASS (klass)->reset = gst_cl_equalize_reset;
}

static void
gst_cl_equalize_init (GstClEqualize *self)
{
}
