#include "gst/base/gstclfilter.h"
#include "gst/elements/gstclelements.h"
#include "opencl/ops/pixels/debayer.h"

#define DEEP(pattern, bits) ", " pattern #bits "le, " pattern #bits "be"
#define DEPTHS(pattern)                                                                            \
  pattern DEEP (pattern, 10) DEEP (pattern, 12) DEEP (pattern, 14) DEEP (pattern, 16)
#define SIZES                                                                                      \
  ", width=(int) [2, " G_STRINGIFY (OCL_MAX_SIDE) "], height=(int) [2, " G_STRINGIFY (             \
      OCL_MAX_SIDE) "], framerate=" GST_VIDEO_FPS_RANGE

#define BAYER_CAPS                                                                                 \
  "video/x-bayer, format=(string) { " DEPTHS ("bggr") ", " DEPTHS ("gbrg") ", " DEPTHS (           \
      "grbg") ", " DEPTHS ("rggb") " }" SIZES
#define FORMATS_OF_8_BITS                                                                          \
  "RGBx, BGRx, xRGB, xBGR, RGBA, BGRA, ARGB, ABGR, RGB, BGR, RGBP, BGRP, GBR, GBRA"
#define FORMATS_OF_16_BITS                                                                         \
  "RGBA64_LE, BGRA64_LE, ARGB64_LE, ABGR64_LE, ARGB64, RGBA64_BE, BGRA64_BE, ARGB64_BE, ABGR64_BE"
#define OUTPUT_CAPS                                                                                \
  "video/x-raw, format=(string) { " FORMATS_OF_8_BITS ", " FORMATS_OF_16_BITS                      \
  ", GRAY8, GRAY16_LE, GRAY16_BE }" SIZES

typedef struct {
  OclDebayerMethod method;
  double black_level, gamma;
  GstClList gains, matrix;
} Settings;

G_DECLARE_FINAL_TYPE (GstClDebayer, gst_cl_debayer, GST, CL_DEBAYER, GstClFilter)

struct _GstClDebayer {
  GstClFilter parent;
  Settings settings;
};

G_DEFINE_TYPE (GstClDebayer, gst_cl_debayer, GST_TYPE_CL_FILTER)
GST_ELEMENT_REGISTER_DEFINE (cldebayer, "cldebayer", GST_RANK_NONE, gst_cl_debayer_get_type ())

static GST_CL_DEFINE_ENUM (get_method_type, "GstClDebayerMethod",
                           { OCL_DEBAYER_DIRECTIONAL, "Interpolate along edges, not across them",
                             "directional" },
                           { OCL_DEBAYER_BILINEAR, "The mean of the nearest pixels of each colour",
                             "bilinear" });

#define FIELD(name) .offset = offsetof (Settings, name)

static const GstClSetting settings_table[] = {
  { "method", "How the missing colours are found", GST_CL_SETTING_ENUM, FIELD (method),
    .enum_type = get_method_type },
  { "black-level", "The sample that stands for no light, in the input's units",
    GST_CL_SETTING_DOUBLE, FIELD (black_level), .highest = G_MAXUINT16 },
  { "gains", "The white balance: factors for <red,green,blue>", GST_CL_SETTING_CHANNELS,
    FIELD (gains), .initial = 1, .highest = 65536 },
  { "color-matrix",
    "Nine numbers, row by row, from the balanced colours to the output's. Empty changes nothing",
    GST_CL_SETTING_NUMBERS, FIELD (matrix), .lengths = 1 << 9 },
  { "gamma", "The output is raised to the power of 1 / gamma. 2.2 suits a display",
    GST_CL_SETTING_DOUBLE, FIELD (gamma), .initial = 1, .lowest = 0.1, .highest = 10 },
  { 0 },
};

static gboolean
gst_cl_debayer_process (GstClFilter *filter, GstClFrame *in, GstBuffer **out, GError **error)
{
  int bits = in->layout.format.bits;
  double gains[OCL_MAX_CHANNELS];
  Settings s;

  if (!gst_cl_settings_read (filter, &s, sizeof s, error) ||
      !gst_cl_list_get_channels (&s.gains, "gains", 3, gains, error))
    return FALSE;
  if (s.black_level >= (1 << bits) - 1)
    return GST_CL_SETTINGS_ERROR (
        error, "The property black-level is %g, but must be below %d, the white of %d bits.",
        s.black_level, (1 << bits) - 1, bits);

  OclRect crop = gst_cl_buffer_get_crop (in->buffer);
  OclDebayerParams params = { .method = s.method,
                              .red_x = (in->info->red_x + crop.x) % 2,
                              .red_y = (in->info->red_y + crop.y) % 2,
                              OCL_DEBAYER_DEFAULTS };
  OclImage rgb;

  params.black_level = s.black_level;
  params.gamma = s.gamma;
  memcpy (params.gains, gains, sizeof params.gains);
  memcpy (params.matrix, s.matrix.items, s.matrix.length * sizeof (double));

  *out = gst_cl_filter_new_output (filter, in, &rgb, error);
  if (!*out)
    return FALSE;
  const OclImage *mosaic = gst_cl_frame_read (in, 1, error);
  return mosaic && ocl_debayer (in->context->queue, mosaic, &rgb, &params, error);
}

static GstCaps *
gst_cl_debayer_transform_caps (const GstCaps *caps)
{
  static GstStaticCaps bayer = GST_STATIC_CAPS (BAYER_CAPS), output = GST_STATIC_CAPS (OUTPUT_CAPS);
  GstCaps *other = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    GstCaps *one = gst_caps_copy_nth (caps, i);
    GstStructure *structure = gst_caps_get_structure (one, 0);
    g_autoptr (GstCaps) all = gst_static_caps_get (
        gst_structure_has_name (structure, "video/x-bayer") ? &output : &bayer);

    gst_structure_set_name (structure, gst_structure_get_name (gst_caps_get_structure (all, 0)));
    gst_structure_remove_fields (structure, "format", "colorimetry", "chroma-site", NULL);
    other = gst_caps_merge (other, gst_caps_intersect (all, one));
    gst_caps_unref (one);
  }
  return other;
}

/* Colour comes before gray, and then the depth that keeps all the bits. */
static GstCaps *
gst_cl_debayer_fixate_caps (GstClFilter *filter, const GstCaps *caps, const GstCaps *choices)
{
  GstClFrameInfo in;

  if (!gst_cl_frame_info_from_caps (&in, caps, NULL))
    return gst_caps_new_empty ();

  g_autoptr (GstCaps) order = gst_caps_from_string (
      in.layout.format.bits > 8 ? "video/x-raw, format={ " FORMATS_OF_16_BITS
                                  " }; video/x-raw, format={ " FORMATS_OF_8_BITS
                                  " }; video/x-raw, format={ GRAY16_LE, GRAY16_BE }; video/x-raw"
                                : "video/x-raw, format={ " FORMATS_OF_8_BITS " }; video/x-raw");
  GstCaps *ordered = gst_caps_intersect_full (order, (GstCaps *) choices, GST_CAPS_INTERSECT_FIRST);
  return gst_caps_is_empty (ordered) ? ordered : gst_caps_fixate (ordered);
}

/* Sources disagree on how long a Bayer row is, so each keeps its own buffers. */
static gboolean
gst_cl_debayer_propose_allocation (GstBaseTransform *trans, GstQuery *decide_query, GstQuery *query)
{
  return TRUE;
}

static void
gst_cl_debayer_class_init (GstClDebayerClass *klass)
{
  GstClFilterClass *filter_class = GST_CL_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "OpenCL demosaicer",
                                         "Filter/Converter/Video",
                                         "Makes RGB or gray from a camera's Bayer frames, with "
                                         "white balance, a colour matrix and gamma",
                                         GST_CL_AUTHORS);
  gst_cl_class_add_pad (klass, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, BAYER_CAPS, GST_TYPE_PAD);
  gst_cl_class_add_pad (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, OUTPUT_CAPS, GST_TYPE_PAD);
  gst_cl_settings_install (klass, settings_table, offsetof (GstClDebayer, settings));
  GST_BASE_TRANSFORM_CLASS (klass)->propose_allocation = gst_cl_debayer_propose_allocation;
  filter_class->transform_caps = gst_cl_debayer_transform_caps;
  filter_class->fixate_caps = gst_cl_debayer_fixate_caps;
  filter_class->process = gst_cl_debayer_process;
}

static void
gst_cl_debayer_init (GstClDebayer *self)
{
}
