#include "gst/base/gstclfilter.h"
#include "gst/elements/gstclelements.h"
#include "gst/elements/gstclmapcaps.h"
#include "opencl/ops/dense/colormap.h"
#include "opencl/ops/pixels/convert.h"

#include <math.h>

#define MAP_CAPS GST_CL_TENSOR_CAPS_OF ("float32") ", channels=(int) [1, 2]"

/* The time in which the range goes most of the way to a new scene's, and the time that a frame
 * without a timestamp counts as. Both are in seconds. */
#define FOLLOWING_TIME 0.5
#define USUAL_INTERVAL (1.0 / 30)

typedef struct {
  GstClList range;
} Settings;

G_DECLARE_FINAL_TYPE (GstClColormap, gst_cl_colormap, GST, CL_COLORMAP, GstClFilter)

struct _GstClColormap {
  GstClFilter parent;
  Settings settings;

  /* The range that follows the data, the time of its last frame, and that map's channels. There are
   * 0 channels before any value is known. */
  struct Followed {
    OclMapRange range;
    GstClockTime time;
    int n_channels;
  } followed;
};

G_DEFINE_TYPE (GstClColormap, gst_cl_colormap, GST_TYPE_CL_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clcolormap, "clcolormap", GST_RANK_NONE, gst_cl_colormap_get_type ())

static const GstClSetting settings_table[] = {
  { "range",
    "The values that are blue and red, or only the second if the first is 0. For two channels, the "
    "length that has full colour. Empty follows the data",
    GST_CL_SETTING_NUMBERS, .offset = offsetof (Settings, range), .lengths = 1 << 1 | 1 << 2 },
  { 0 },
};

static GstCaps *
gst_cl_colormap_transform_caps (const GstCaps *caps)
{
  static GstStaticCaps maps = GST_STATIC_CAPS (MAP_CAPS);

  return gst_cl_caps_swap_video_and_maps (caps, &maps);
}

/* RGB needs no conversion, and an encoder's first choice would often be one that few players show.
 */
static GstCaps *
gst_cl_colormap_fixate_caps (GstClFilter *filter, const GstCaps *caps, const GstCaps *choices)
{
  static GstStaticCaps preferences =
      GST_STATIC_CAPS ("video/x-raw, format={ RGBA, BGRA, RGBx, BGRx, RGB, BGR }; "
                       "video/x-raw, format={ I420, NV12 }; video/x-raw");
  g_autoptr (GstCaps) preferred = gst_static_caps_get (&preferences);
  GstCaps *choice =
      gst_caps_intersect_full (preferred, (GstCaps *) choices, GST_CAPS_INTERSECT_FIRST);

  if (gst_caps_is_empty (choice))
    return choice;
  choice = gst_caps_make_writable (gst_caps_truncate (choice));
  GstStructure *video = gst_caps_get_structure (choice, 0);
  if (gst_structure_has_field (video, "pixel-aspect-ratio"))
    gst_structure_fixate_field_nearest_fraction (video, "pixel-aspect-ratio", 1, 1);
  return gst_caps_fixate (choice);
}

static gboolean
read_range (const GstClList *list, int n_channels, OclMapRange *range, GError **error)
{
  *range = (OclMapRange){ list->length == 2 ? list->items[0] : 0, list->items[list->length - 1] };
  if (n_channels == 2)
    *range = (OclMapRange){ 0, MAX (fabs (range->low), fabs (range->high)) };
  if (range->low == range->high)
    return GST_CL_SETTINGS_ERROR (error, "The property range begins and ends at %g.", range->low);
  return TRUE;
}

static gboolean
follow_range (const GstClFrame *in, const OclImage *map, struct Followed *followed, GError **error)
{
  GstClockTime time = GST_BUFFER_PTS (in->buffer);
  OclMapRange *range = &followed->range, now;

  if (!ocl_colormap_measure (in->context->queue, map, &now, error))
    return FALSE;
  if (isnan (now.low))
    return TRUE;

  if (followed->n_channels != map->format.n_channels)
    *range = now;
  double interval = GST_CLOCK_TIME_IS_VALID (time) && time > followed->time
                        ? (double) (time - followed->time) / GST_SECOND
                        : USUAL_INTERVAL;
  double share = interval / (interval + FOLLOWING_TIME);
  range->low += share * (now.low - range->low);
  range->high += share * (now.high - range->high);
  followed->time = time;
  followed->n_channels = map->format.n_channels;
  return TRUE;
}

static gboolean
paint (OclQueue *queue, const OclImage *map, OclMapRange range, const GstClFrameInfo *info,
       const OclImage *picture, GError **error)
{
  OclColor from = ocl_color_full_range (3, G_MAXUINT8), to = gst_cl_frame_info_get_color (info);

  if (to.model == OCL_MODEL_RGB && to.zero[0] == 0 && picture->format.depth == OCL_U8)
    return ocl_colormap_paint (queue, map, picture, range, error);

  OclFormat format = ocl_format_plain (OCL_U8, 3, TRUE);
  g_auto (OclImage) rgb = { 0 };
  if (!ocl_image_allocate (&rgb, queue, &format, map->width, map->height, sizeof (cl_uint4), error))
    return FALSE;
  if (!ocl_colormap_paint (queue, map, &rgb, range, error))
    return FALSE;

  OclConvertParams params = ocl_convert_params (&from, &to, map->width, map->height);
  return ocl_convert (queue, &rgb, picture, &params, error);
}

static gboolean
gst_cl_colormap_process (GstClFilter *filter, GstClFrame *in, GstBuffer **out, GError **error)
{
  GstClColormap *self = GST_CL_COLORMAP (filter);
  struct Followed followed = self->followed;
  Settings settings;
  OclMapRange range;
  OclImage picture;

  if (!gst_cl_settings_read (self, &settings, sizeof settings, error))
    return FALSE;
  const OclImage *map = gst_cl_frame_read (in, OCL_ALL_CHANNELS, error);
  if (!map)
    return FALSE;

  if (settings.range.length > 0) {
    if (!read_range (&settings.range, map->format.n_channels, &range, error))
      return FALSE;
  } else {
    if (!follow_range (in, map, &followed, error))
      return FALSE;
    range = followed.n_channels > 0 ? followed.range : (OclMapRange){ 0, 1 };
  }

  *out = gst_cl_filter_new_output (filter, in, &picture, error);
  if (!*out || !paint (in->context->queue, map, range, &filter->out_info, &picture, error))
    return FALSE;
  self->followed = followed;
  return TRUE;
}

static void
gst_cl_colormap_reset (GstClFilter *filter)
{
  GST_CL_COLORMAP (filter)->followed.n_channels = 0;
}

static void
gst_cl_colormap_class_init (GstClColormapClass *klass)
{
  GstClFilterClass *filter_class = GST_CL_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "OpenCL colour map", "Filter/Converter/Video",
      "Turns a map of disparities, depths or optical flow into video to look at", GST_CL_AUTHORS);
  gst_cl_class_add_pad (klass, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, MAP_CAPS, GST_TYPE_PAD);
  gst_cl_class_add_pad (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_CL_VIDEO_CAPS, GST_TYPE_PAD);
  gst_cl_settings_install (klass, settings_table, offsetof (GstClColormap, settings));
  filter_class->transform_caps = gst_cl_colormap_transform_caps;
  filter_class->fixate_caps = gst_cl_colormap_fixate_caps;
  filter_class->process = gst_cl_colormap_process;
  filter_class->reset = gst_cl_colormap_reset;
}

static void
gst_cl_colormap_init (GstClColormap *self)
{
}
