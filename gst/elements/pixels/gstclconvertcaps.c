#include "gst/elements/pixels/gstclconvertcaps.h"

#include "gst/elements/pixels/gstclhdr.h"

#include <math.h>

#define HALF_MANT_DIG 11

/* What a choice of format costs. Losing information always costs more than rearranging it. */
enum {
  COST_OTHER_FORMAT = 1,
  COST_MORE_DATA = 2,
  COST_OTHER_DEPTH = 8,
  COST_OTHER_MODEL = 32,
  COST_OTHER_MEDIA = 64,
  COST_OTHER_SIZE = 256,
  COST_LOST_ALPHA = 512,
  COST_LOST_CHROMA = 1024,
  COST_LOST_PRECISION = 4096,
  COST_LOST_COLOR = 65536,
};

static gboolean
allows_int (const GstStructure *structure, const char *field, int number)
{
  const GValue *allowed = gst_structure_get_value (structure, field);
  g_auto (GValue) value = G_VALUE_INIT;

  g_value_set_int (g_value_init (&value, G_TYPE_INT), number);
  return !allowed || gst_value_intersect (NULL, allowed, &value);
}

static GstStructure *
open_up (const GstStructure *structure, const GstStructure *family)
{
  static const char *const convertible[] = { "format",
                                             "width",
                                             "height",
                                             "pixel-aspect-ratio",
                                             "colorimetry",
                                             "chroma-site",
                                             "mastering-display-info",
                                             "content-light-level",
                                             "source-format",
                                             "source-colorimetry",
                                             "source-chroma-site" };
  gboolean is_video_to_video = !gst_cl_is_tensor (structure) && !gst_cl_is_tensor (family);
  GstStructure *open = gst_structure_copy (is_video_to_video ? structure : family);

  for (gsize i = 0; is_video_to_video && i < G_N_ELEMENTS (convertible); i++) {
    gst_structure_remove_field (open, convertible[i]);
    gst_cl_structure_copy_field (open, convertible[i], family, convertible[i]);
  }
  gst_cl_structure_copy_field (open, "framerate", structure, "framerate");
  return open;
}

GstCaps *
gst_cl_convert_transform_caps (const GstCaps *caps)
{
  static GstStaticCaps video_caps = GST_STATIC_CAPS (GST_CL_VIDEO_CAPS);
  static GstStaticCaps color_tensor_caps =
      GST_STATIC_CAPS (GST_CL_TENSOR_CAPS ", channels={1,3,4}");
  static GstStaticCaps pair_tensor_caps = GST_STATIC_CAPS (GST_CL_TENSOR_CAPS ", channels=2");
  GstCaps *other = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const GstStructure *structure = gst_caps_get_structure (caps, i);
    gboolean is_tensor = gst_cl_is_tensor (structure);
    /* A tensor of two channels is not a colour, so it converts only to another such tensor. */
    gboolean can_be_pair = is_tensor && allows_int (structure, "channels", 2);
    gboolean can_be_color = allows_int (structure, "channels", 1) ||
                            allows_int (structure, "channels", 3) ||
                            allows_int (structure, "channels", 4);
    GstStaticCaps *families[] = {
      can_be_color ? (is_tensor ? &color_tensor_caps : &video_caps) : NULL,
      can_be_pair ? &pair_tensor_caps : NULL,
      can_be_color ? (is_tensor ? &video_caps : &color_tensor_caps) : NULL
    };

    for (gsize j = 0; j < G_N_ELEMENTS (families); j++) {
      g_autoptr (GstCaps) family = families[j] ? gst_static_caps_get (families[j]) : NULL;
      if (family)
        other = gst_caps_merge_structure (other,
                                          open_up (structure, gst_caps_get_structure (family, 0)));
    }
  }

  g_autoptr (GstCaps) unlimited = other;
  return gst_cl_caps_to_plain (unlimited);
}

/* Format */

static gboolean
is_yuv (const GstClFrameInfo *info)
{
  return !info->is_tensor && GST_VIDEO_INFO_IS_YUV (&info->video);
}

static int
count_significant_bits (const OclFormat *format)
{
  return format->depth == OCL_F32   ? FLT_MANT_DIG
         : format->depth == OCL_F64 ? DBL_MANT_DIG
         : format->depth == OCL_F16 ? HALF_MANT_DIG
                                    : format->bits;
}

static int
get_depth_cost (const GstClFrameInfo *in, const GstClFrameInfo *out)
{
  const OclFormat *from = &in->layout.format, *to = &out->layout.format;
  int from_bits = count_significant_bits (from), to_bits = count_significant_bits (to);
  double from_low, from_high, to_low, to_high;

  ocl_format_get_range (from, &from_low, &from_high);
  ocl_format_get_range (to, &to_low, &to_high);
  /* Colour video comes on the 0 to 255 scale to every integer tensor but uint16. */
  if (!in->is_tensor && from->n_channels > 1 && out->is_tensor && to->depth != OCL_U16 &&
      to->depth < OCL_F32)
    to_bits = 8;

  /* Few consumers take float16, so it comes after the other types that would do. */
  int oddity = to->depth == OCL_F16 ? 8 : 0;
  if (to_bits < from_bits || to_low > from_low || to_high < from_high)
    return COST_LOST_PRECISION + COST_LOST_PRECISION / 8 * MAX (from_bits - to_bits, 0) +
           to->bits / 8 + oddity;
  return from->depth == to->depth && from_bits == to_bits
             ? 0
             : COST_OTHER_DEPTH + to->bits / 4 + (to->depth == OCL_S32 ? 2 : 0) + oddity;
}

static int
get_cost (const GstClFrameInfo *in, const GstClFrameInfo *out)
{
  const OclFormat *from = &in->layout.format, *to = &out->layout.format;
  OclChannel from_chroma = ocl_format_get_coarsest (from), to_chroma = ocl_format_get_coarsest (to);
  int lost_chroma =
      MAX (to_chroma.sub_x - from_chroma.sub_x, 0) + MAX (to_chroma.sub_y - from_chroma.sub_y, 0);
  int gained_chroma =
      MAX (from_chroma.sub_x - to_chroma.sub_x, 0) + MAX (from_chroma.sub_y - to_chroma.sub_y, 0);
  int cost = get_depth_cost (in, out) +
             COST_MORE_DATA * (gained_chroma + MAX (to->n_channels - from->n_channels, 0));

  if (from->n_channels >= 3)
    cost += to->n_channels < 3 ? COST_LOST_COLOR : COST_LOST_CHROMA * lost_chroma;
  if (from->n_channels == 4 && to->n_channels < 4)
    cost += COST_LOST_ALPHA;
  if (is_yuv (in) != is_yuv (out) || (from->n_channels == 1) != (to->n_channels == 1))
    cost += COST_OTHER_MODEL;
  if (in->is_tensor != out->is_tensor)
    cost += COST_OTHER_MEDIA;
  if (in->is_planar_tensor != out->is_planar_tensor || in->video.finfo != out->video.finfo)
    cost += COST_OTHER_FORMAT;
  return cost;
}

typedef struct {
  int cost;
  guint index;
  GstClFrameInfo info; /* With no size yet. */
} Choice;

static void
consider (Choice *best, const GstClFrameInfo *in, const GstStructure *structure, guint index,
          GstClFrameInfo out)
{
  gboolean keeps_size = allows_int (structure, "width", in->layout.width) &&
                        allows_int (structure, "height", in->layout.height);
  int cost = get_cost (in, &out) + (keeps_size ? 0 : COST_OTHER_SIZE);

  if (cost < best->cost)
    *best = (Choice){ cost, index, out };
}

static void
consider_tensors (Choice *best, const GstClFrameInfo *in, const GstStructure *structure,
                  guint index)
{
  g_autoptr (GPtrArray) types = gst_cl_structure_get_strings (structure, "types"),
                        layouts = gst_cl_structure_get_strings (structure, "layout");

  for (guint t = 0; t < types->len; t++) {
    for (int channels = 1; channels <= OCL_MAX_CHANNELS; channels++) {
      for (guint l = 0; l < layouts->len && allows_int (structure, "channels", channels); l++) {
        GstClFrameInfo out = { .is_tensor = TRUE,
                               .is_planar_tensor = g_str_equal (layouts->pdata[l], "planar") };
        OclDepth depth;
        if (!gst_cl_tensor_type_from_name (types->pdata[t], &depth))
          continue;
        out.layout.format = ocl_format_plain (depth, channels, out.is_planar_tensor);
        consider (best, in, structure, index, out);
      }
    }
  }
}

static void
consider_videos (Choice *best, const GstClFrameInfo *in, const GstStructure *structure, guint index)
{
  g_autoptr (GPtrArray) formats = gst_cl_structure_get_strings (structure, "format");

  for (guint f = 0; f < formats->len; f++) {
    GstClFrameInfo out = { .video.finfo = gst_video_format_get_info (
                               gst_video_format_from_string (formats->pdata[f])) };
    out.layout.format = gst_cl_format_from_video (out.video.finfo);
    consider (best, in, structure, index, out);
  }
}

/* Size */

static int
fixate_side (GstStructure *out, const char *field, double wish)
{
  int side = 1;

  gst_structure_fixate_field_nearest_int (out, field, (int) lrint (CLAMP (wish, 1, OCL_MAX_SIDE)));
  gst_structure_get_int (out, field, &side);
  return side;
}

static void
prefer_pixel_aspect (GstStructure *out, int *numerator, int *denominator)
{
  if (!gst_structure_has_field (out, "pixel-aspect-ratio"))
    gst_structure_set (out, "pixel-aspect-ratio", GST_TYPE_FRACTION, *numerator, *denominator,
                       NULL);
  gst_structure_fixate_field_nearest_fraction (out, "pixel-aspect-ratio", *numerator, *denominator);
  gst_structure_get_fraction (out, "pixel-aspect-ratio", numerator, denominator);
}

/* Keeps the picture's shape: by the size if that is open, else by the shape of the pixels. */
static void
fixate_size (GstStructure *out, const GstClFrameInfo *in, gboolean add_borders)
{
  int in_width = in->layout.width, in_height = in->layout.height;
  int in_n = in->is_tensor ? 1 : in->video.par_n, in_d = in->is_tensor ? 1 : in->video.par_d;
  gboolean is_tensor = gst_cl_is_tensor (out);
  gboolean has_width = gst_structure_has_field_typed (out, "width", G_TYPE_INT),
           has_height = gst_structure_has_field_typed (out, "height", G_TYPE_INT);

  int n = add_borders || is_tensor ? 1 : in_n, d = add_borders || is_tensor ? 1 : in_d;
  g_autoptr (GstStructure) trial = gst_structure_copy (out);
  prefer_pixel_aspect (trial, &n, &d);
  double shape = (double) in_width / in_height;
  if (!is_tensor || has_width || has_height)
    shape *= gst_cl_frame_info_get_pixel_aspect (in) * d / MAX (n, 1);

  int height = has_width ? 0 : fixate_side (trial, "height", in_height);
  int width = fixate_side (out, "width", height * shape);
  height = fixate_side (out, "height", width / shape);
  if (is_tensor)
    return;

  gboolean keeps_shape =
      fabs (height * shape - width) <= 0.5 || fabs (width / shape - height) <= 0.5;
  if (!keeps_shape && !add_borders)
    gst_util_fraction_multiply (in_n, in_d, in_width * height, in_height * width, &n, &d);
  if (gst_structure_has_field (out, "pixel-aspect-ratio") || n != d || add_borders)
    prefer_pixel_aspect (out, &n, &d);
}

/* Colour and the other fields */

static void
prefer_string (GstStructure *out, const char *field, const char *value)
{
  if (value && gst_structure_has_field (out, field))
    gst_structure_fixate_field_string (out, field, value);
  else if (value)
    gst_structure_set (out, field, G_TYPE_STRING, value, NULL);
}

static void
fixate_video_fields (GstStructure *out, const GstClFrameInfo *chosen, const GstStructure *in,
                     const GstClFrameInfo *in_info)
{
  const GstVideoFormatInfo *from = in_info->video.finfo, *to = chosen->video.finfo;
  const guint kinds =
      GST_VIDEO_FORMAT_FLAG_YUV | GST_VIDEO_FORMAT_FLAG_RGB | GST_VIDEO_FORMAT_FLAG_GRAY;

  if (!gst_structure_has_field (out, "pixel-aspect-ratio") &&
      gst_structure_has_field (in, "pixel-aspect-ratio"))
    gst_structure_set (out, "pixel-aspect-ratio", GST_TYPE_FRACTION, 1, 1, NULL);
  if (in_info->is_tensor || (from->flags & kinds) != (to->flags & kinds))
    return;

  /* The default colorimetry and siting of YUV depend on the height. So with a new height, the caps
   * must state what the input only implied. */
  gboolean states_defaults = is_yuv (chosen) && !allows_int (out, "height", in_info->video.height);
  g_autofree char *colorimetry = gst_video_colorimetry_to_string (&in_info->video.colorimetry);
  g_autofree char *site = gst_video_chroma_site_to_string (in_info->video.chroma_site);
  prefer_string (out, "colorimetry",
                 gst_structure_has_field (in, "colorimetry")
                     ? gst_structure_get_string (in, "colorimetry")
                 : states_defaults || gst_structure_has_field (out, "colorimetry") ? colorimetry
                                                                                   : NULL);
  if (from == to || to->w_sub[1] > 0)
    prefer_string (out, "chroma-site",
                   gst_structure_has_field (in, "chroma-site")
                       ? gst_structure_get_string (in, "chroma-site")
                   : states_defaults || gst_structure_has_field (out, "chroma-site") ? site
                                                                                     : NULL);

  /* A plane from clsplit keeps the fields that tell clmerge where it came from. */
  static const char *const origin[] = { "source-format", "source-colorimetry",
                                        "source-chroma-site" };
  for (gsize i = 0; i < G_N_ELEMENTS (origin); i++)
    prefer_string (out, origin[i], gst_structure_get_string (in, origin[i]));
}

/* Gives the frame the size and the pixel shape of @view. The size in its GstVideoInfo stays, since
 * the default colorimetry depends on that. */
static GstClFrameInfo
apply_view (const GstClFrameInfo *info, GstClConvertView view)
{
  GstClFrameInfo viewed = *info;

  viewed.layout.width = view.is_transposed ? view.height : view.width;
  viewed.layout.height = view.is_transposed ? view.width : view.height;
  if (view.is_transposed && info->video.par_n > 0) {
    viewed.video.par_n = info->video.par_d;
    viewed.video.par_d = info->video.par_n;
  }
  return viewed;
}

/* Those of @choices that can hold fractions, if they are all tensors and some can. Otherwise all.
 */
static GstCaps *
prefer_floats (const GstCaps *choices)
{
  g_autoptr (GstCaps) tensors = gst_caps_from_string ("other/tensors");
  g_autoptr (GstCaps) floats =
      gst_caps_from_string ("other/tensors,types={float16,float32,float64}");

  return gst_caps_is_subset (choices, tensors) && gst_caps_can_intersect (choices, floats)
             ? gst_caps_intersect_full ((GstCaps *) choices, floats, GST_CAPS_INTERSECT_FIRST)
             : gst_caps_copy (choices);
}

GstCaps *
gst_cl_convert_fixate_caps (const GstCaps *caps, const GstClFrameInfo *info, GstClConvertView view,
                            const GstCaps *allowed, const GstClConvertSettings *settings)
{
  g_autoptr (GstCaps) choices = gst_cl_convert_settings_rescale (settings)
                                    ? prefer_floats (allowed)
                                    : gst_caps_copy (allowed);
  GstClFrameInfo in = apply_view (info, view);
  Choice best = { .cost = G_MAXINT };

  for (guint i = 0; i < gst_caps_get_size (choices); i++) {
    const GstStructure *structure = gst_caps_get_structure (choices, i);
    (gst_cl_is_tensor (structure) ? consider_tensors : consider_videos) (&best, &in, structure, i);
  }
  if (best.cost == G_MAXINT)
    return gst_caps_new_empty ();

  GstCaps *fixed = gst_caps_copy_nth (choices, best.index);
  GstStructure *out = gst_caps_get_structure (fixed, 0);
  fixate_size (out, &in, settings->add_borders);
  if (best.info.is_tensor) {
    gst_structure_set (out, "types", G_TYPE_STRING,
                       gst_cl_tensor_type_name (best.info.layout.format.depth), "channels",
                       G_TYPE_INT, best.info.layout.format.n_channels, "layout", G_TYPE_STRING,
                       best.info.is_planar_tensor ? "planar" : "interleaved", NULL);
  } else {
    gst_structure_set (out, "format", G_TYPE_STRING, best.info.video.finfo->name, NULL);
    fixate_video_fields (out, &best.info, gst_caps_get_structure (caps, 0), &in);
    gst_cl_fixate_hdr (out, best.info.video.finfo, gst_caps_get_structure (caps, 0), &in,
                       settings->tone_map);
  }
  return gst_caps_fixate (fixed);
}
