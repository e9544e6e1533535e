#include "gst/base/gstclfilter.h"
#include "gst/elements/gstclelements.h"
#include "opencl/ops/pixels/fill.h"

typedef struct {
  GstClList value, roi;
} Settings;

G_DECLARE_FINAL_TYPE (GstClFill, gst_cl_fill, GST, CL_FILL, GstClFilter)

struct _GstClFill {
  GstClFilter parent;
  Settings settings;
};

G_DEFINE_TYPE (GstClFill, gst_cl_fill, GST_TYPE_CL_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clfill, "clfill", GST_RANK_NONE, gst_cl_fill_get_type ())

static const GstClSetting settings_table[] = {
  { "value", "The value to fill with, in stored units and in the order R,G,B,A or Y,U,V,A",
    GST_CL_SETTING_CHANNELS, .offset = offsetof (Settings, value) },
  { "roi", "The rectangle to fill, as <x,y,width,height>. Empty is the whole frame",
    GST_CL_SETTING_INTEGERS, offsetof (Settings, roi), GST_CL_ROI_SETTING },
  { 0 },
};

static gboolean
gst_cl_fill_process (GstClFilter *filter, GstClFrame *in, GstBuffer **out, GError **error)
{
  double value[OCL_MAX_CHANNELS];
  Settings settings;
  OclImage filled;
  OclRect roi;

  if (!gst_cl_settings_read (filter, &settings, sizeof settings, error) ||
      !gst_cl_list_get_roi (&settings.roi, &in->layout, &roi, error) ||
      !gst_cl_list_get_channels (&settings.value, "value", in->layout.format.n_channels, value,
                                 error))
    return FALSE;

  /* A frame that is filled completely need not be uploaded. */
  const OclImage *image = NULL;
  if (!ocl_rect_equal (roi, ocl_image_get_rect (&in->layout)) &&
      !(image = gst_cl_frame_read (in, OCL_ALL_CHANNELS, error)))
    return FALSE;

  *out = gst_cl_filter_new_output (filter, in, &filled, error);
  return *out && ocl_fill (in->context->queue, image, &filled, roi, value, error);
}

static void
gst_cl_fill_class_init (GstClFillClass *klass)
{
  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "OpenCL fill", "Filter/Effect/Video",
      "Sets a frame, or a rectangle of it, to a value", GST_CL_AUTHORS);
  gst_cl_filter_class_add_pads (klass, GST_CL_FRAME_CAPS);
  gst_cl_settings_install (klass, settings_table, offsetof (GstClFill, settings));
  GST_CL_FILTER_CLASS (klass)->process = gst_cl_fill_process;
}

static void
gst_cl_fill_init (GstClFill *self)
{
}
