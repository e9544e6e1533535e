#include "gst/base/gstclfilter.h"
#include "gst/base/gstclmetas.h"
#include "gst/elements/gstclelements.h"
#include "opencl/ops/copy.h"
#include "opencl/ops/overlay.h"

typedef struct {
  guint color;
  int radius;
} Settings;

G_DECLARE_FINAL_TYPE (GstClKeypointOverlay, gst_cl_keypoint_overlay, GST, CL_KEYPOINT_OVERLAY,
                      GstClFilter)

struct _GstClKeypointOverlay {
  GstClFilter parent;
  Settings settings;
};

G_DEFINE_TYPE (GstClKeypointOverlay, gst_cl_keypoint_overlay, GST_TYPE_CL_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clkeypointoverlay, "clkeypointoverlay", GST_RANK_NONE,
                             gst_cl_keypoint_overlay_get_type ())

#define FIELD(name) .offset = offsetof (Settings, name)

static const GstClSetting settings_table[] = {
  { "color", "As 0xAARRGGBB; marks are opaque, whatever AA is", GST_CL_SETTING_UINT, FIELD (color),
    .initial = 0xff00ff00 },
  { "radius", "Of the ring around each point, 0 to 1024 pixels", GST_CL_SETTING_INT, FIELD (radius),
    .initial = 3, .highest = OCL_MAX_RADIUS },
  { 0 },
};

static void
get_channel_values (guint color, const GstClFrameInfo *info, double values[OCL_MAX_CHANNELS])
{
  const double rgb[] = { (color >> 16) & 0xff, (color >> 8) & 0xff, color & 0xff };
  OclColor from = ocl_color_full_range (3, G_MAXUINT8), to = gst_cl_frame_info_get_color (info);
  double matrix[3][3];

  ocl_color_get_matrix (&from, &to, matrix);
  for (int c = 0; c < OCL_MAX_CHANNELS; c++) {
    values[c] = c < ocl_color_count (&to) ? to.zero[c] + matrix[c][0] * rgb[0] +
                                                matrix[c][1] * rgb[1] + matrix[c][2] * rgb[2]
                                          : to.span[c];
  }
}

static gboolean
gst_cl_keypoint_overlay_process (GstClFilter *filter, GstClFrame *in, GstBuffer **out,
                                 GError **error)
{
  g_autoptr (OclKeypoints) points = NULL;
  Settings settings;

  if (!gst_cl_settings_read (filter, &settings, sizeof settings, error) ||
      (gst_cl_keypoint_meta_peek (in->buffer) &&
       !(points = gst_cl_frame_get_keypoints (in, error))))
    return FALSE;

  /* With nothing to draw, only a frame that may lack the default layout needs a copy. */
  guint count = points ? points->count : 0;
  if (count == 0 && !gst_buffer_get_video_meta (in->buffer) &&
      !gst_buffer_get_video_crop_meta (in->buffer))
    return TRUE;

  OclQueue *queue = in->context->queue;
  const OclImage *image = gst_cl_frame_read (in, OCL_ALL_CHANNELS, error);
  double color[OCL_MAX_CHANNELS];
  OclImage canvas;

  get_channel_values (settings.color, in->info, color);
  *out = image ? gst_cl_filter_new_output (filter, in, &canvas, error) : NULL;
  return *out && ocl_copy (queue, image, &canvas, error) &&
         (count == 0 ||
          ocl_overlay_draw (queue, &canvas, points->points, count, settings.radius, color, error));
}

static void
gst_cl_keypoint_overlay_class_init (GstClKeypointOverlayClass *klass)
{
  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "OpenCL keypoint overlay", "Filter/Effect/Video",
      "Draws the attached corners, and tracks with their motion", GST_CL_AUTHORS);
  gst_cl_filter_class_add_pads (klass, GST_CL_VIDEO_CAPS);
  gst_cl_settings_install (klass, settings_table, offsetof (GstClKeypointOverlay, settings));
  GST_CL_FILTER_CLASS (klass)->process = gst_cl_keypoint_overlay_process;
}

static void
gst_cl_keypoint_overlay_init (GstClKeypointOverlay *self)
{
}
