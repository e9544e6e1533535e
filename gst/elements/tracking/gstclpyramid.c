#include "gst/base/gstclmetas.h"
#include "gst/base/gstclsplitter.h"
#include "gst/cl/gstclpyramidmeta-private.h"
#include "gst/elements/gstclelements.h"

#define TENSOR_CAPS GST_CL_TENSOR_CAPS_OF ("{ uint8, uint16, int16, float32 }")
#define INPUT_CAPS GST_CL_VIDEO_CAPS "; " TENSOR_CAPS

/* The formats for which keeps_channels() holds. */
#if GST_CHECK_VERSION(1, 26, 0)
#define NEWER_LEVEL_FORMATS ", RBGA, GRAY10_LE16"
#elif GST_CHECK_VERSION(1, 24, 0)
#define NEWER_LEVEL_FORMATS ", RBGA"
#else
#define NEWER_LEVEL_FORMATS ""
#endif
#define LEVEL_FORMATS                                                                              \
  "{ GRAY8, GRAY16_LE, GRAY16_BE, RGB, BGR, RGBx, BGRx, xRGB, xBGR, RGBA, BGRA, ARGB, ABGR, "      \
  "RGBA64_LE, ARGB64, BGRA64_LE, ARGB64_LE, ABGR64_LE, RGBA64_BE, BGRA64_BE, ARGB64_BE, "          \
  "ABGR64_BE" NEWER_LEVEL_FORMATS " }"
#define LEVEL_CAPS GST_CL_VIDEO_CAPS_OF (LEVEL_FORMATS) "; " TENSOR_CAPS

G_DECLARE_FINAL_TYPE (GstClPyramid, gst_cl_pyramid, GST, CL_PYRAMID, GstClSplitter)

struct _GstClPyramid {
  GstClSplitter parent;
  OclPyramidParams settings;
};

G_DEFINE_TYPE (GstClPyramid, gst_cl_pyramid, GST_TYPE_CL_SPLITTER)
GST_ELEMENT_REGISTER_DEFINE (clpyramid, "clpyramid", GST_RANK_NONE, gst_cl_pyramid_get_type ())

static GST_CL_DEFINE_ENUM (get_convention_type, "GstClPyramidConvention",
                           { OCL_CONVENTION_OPENCV, "As OpenCV's pyrDown", "opencv" },
                           { OCL_CONVENTION_ACL, "As Arm Compute Library", "acl" });

#define FIELD(name) .offset = offsetof (OclPyramidParams, name)

static const GstClSetting settings_table[] = {
  { "levels", "The number of levels, counting the input", GST_CL_SETTING_INT, FIELD (levels),
    .initial = 4, .lowest = 1, .highest = OCL_MAX_LEVELS },
  { "convention", "Where samples are centred, and how they are rounded", GST_CL_SETTING_ENUM,
    FIELD (convention), .enum_type = get_convention_type },
  { "border", "What lies outside the picture", GST_CL_SETTING_ENUM, FIELD (border),
    .enum_type = gst_cl_border_get_type },
  { "border-value", "The value outside the picture with border=constant, in stored units",
    GST_CL_SETTING_DOUBLE, FIELD (border_value), .lowest = -G_MAXFLOAT, .highest = G_MAXFLOAT },
  { 0 },
};

static gboolean
keeps_channels (const GstClFrameInfo *info)
{
  return info->is_tensor ||
         (!GST_VIDEO_INFO_IS_YUV (&info->video) && info->layout.format.n_planes == 1);
}

static gboolean
check_level (guint index, int levels, GError **error)
{
  if (index >= (guint) levels)
    g_set_error (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
                 "The pad src_%u asks for a level that the pyramid lacks: it has %d, from src_0. "
                 "The property levels can be up to %d.",
                 index, levels, OCL_MAX_LEVELS);
  return index < (guint) levels;
}

static GstCaps *
gst_cl_pyramid_get_output_caps (const GstCaps *caps, const GstClFrameInfo *info, guint index,
                                GError **error)
{
  if (!check_level (index, OCL_MAX_LEVELS, error))
    return NULL;

  GstCaps *level =
      gst_cl_levels_get_caps (caps, info->layout.width, info->layout.height, (int) index);
  if (!keeps_channels (info)) {
    gst_caps_set_simple (level, "format", G_TYPE_STRING, "GRAY8", NULL);
    gst_structure_remove_fields (gst_caps_get_structure (level, 0), "colorimetry", "chroma-site",
                                 NULL);
  }
  return level;
}

static gboolean
fill_output (GstClSplitter *splitter, const GstClLevels *levels, const GstClFrame *in,
             GstClOutput *output, GError **error)
{
  if (!check_level (output->index, levels->pyramid.n_levels, error))
    return FALSE;
  if (output->index > 0 && !gst_cl_frame_check_progressive (in, error))
    return FALSE;

  const OclLevel *level = &levels->pyramid.levels[output->index];
  double scale = 1.0 / (1 << output->index);
  OclMapping mapping;

  /* The first pixels may lie just outside the level, and their keypoints stay all the same. */
  ocl_mapping_from_matrix (
      &mapping,
      ocl_matrix_scale_shift (scale, scale, -level->origin_x * scale, -level->origin_y * scale),
      level->image.width, level->image.height);
  mapping.window = (OclRect){ 0 };

  output->buffer =
      gst_cl_levels_get_buffer (levels, (int) output->index, GST_ELEMENT (splitter), error);
  return output->buffer && gst_cl_carry_metas (output->buffer, in, &mapping, NULL, error);
}

static gboolean
gst_cl_pyramid_process (GstClSplitter *splitter, GstClFrame *in, GstClOutput *outputs,
                        guint n_outputs, GError **error)
{
  OclPyramidParams settings;
  if (!gst_cl_settings_read (splitter, &settings, sizeof settings, error))
    return FALSE;

  g_autoptr (GstCaps) caps = gst_cl_pyramid_get_output_caps (splitter->caps, in->info, 0, NULL);
  GstClLevels levels = { .context = in->context, .caps = caps };
  const OclImage *base = keeps_channels (in->info) ? gst_cl_frame_read (in, OCL_ALL_CHANNELS, error)
                                                   : gst_cl_frame_read_luma (in, error);
  gboolean ok = base && ocl_pyramid_build (&levels.pyramid, in->context->queue, base, &settings,
                                           gst_cl_levels_get_alignment (caps), error);

  GST_CL_LOG (splitter, "built %d levels", levels.pyramid.n_levels);
  for (guint i = 0; ok && i < n_outputs; i++)
    ok = fill_output (splitter, &levels, in, &outputs[i], error);
  if (ok)
    gst_cl_pyramid_meta_set (in->buffer, &levels);
  ocl_pyramid_clear (&levels.pyramid);
  return ok;
}

static void
gst_cl_pyramid_class_init (GstClPyramidClass *klass)
{
  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "OpenCL Gaussian pyramid", "Filter/Analyzer/Video",
      "Attaches a Gaussian pyramid to the frame, and gives its levels as streams", GST_CL_AUTHORS);
  gst_cl_class_add_pad (klass, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, INPUT_CAPS, GST_TYPE_PAD);
  gst_cl_class_add_pad (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, INPUT_CAPS,
                        GST_TYPE_CL_SPLITTER_PAD);
  gst_cl_class_add_pad (klass, "src_%u", GST_PAD_SRC, GST_PAD_REQUEST, LEVEL_CAPS,
                        GST_TYPE_CL_SPLITTER_PAD);
  gst_cl_settings_install (klass, settings_table, offsetof (GstClPyramid, settings));
  GST_CL_SPLITTER_CLASS (klass)->get_output_caps = gst_cl_pyramid_get_output_caps;
  GST_CL_SPLITTER_CLASS (klass)->process = gst_cl_pyramid_process;
}

static void
gst_cl_pyramid_init (GstClPyramid *self)
{
}
