#include "gst/base/gstclfilter.h"
#include "gst/elements/gstclelements.h"
#include "opencl/ops/pixels/invert.h"

G_DECLARE_FINAL_TYPE (GstClInvert, gst_cl_invert, GST, CL_INVERT, GstClFilter)

struct _GstClInvert {
  GstClFilter parent;
};

G_DEFINE_TYPE (GstClInvert, gst_cl_invert, GST_TYPE_CL_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clinvert, "clinvert", GST_RANK_NONE, gst_cl_invert_get_type ())

static gboolean
gst_cl_invert_process (GstClFilter *filter, GstClFrame *in, GstBuffer **out, GError **error)
{
  guint channels = in->info->is_tensor ? OCL_ALL_CHANNELS : OCL_COLOR_CHANNELS;
  OclImage inverted;

  *out = gst_cl_filter_new_output (filter, in, &inverted, error);
  const OclImage *image = *out ? gst_cl_frame_read (in, OCL_ALL_CHANNELS, error) : NULL;
  return image && ocl_invert (in->context->queue, image, &inverted, channels, error);
}

static void
gst_cl_invert_class_init (GstClInvertClass *klass)
{
  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "OpenCL invert", "Filter/Effect/Video",
      "Inverts every bit of every channel but a video's alpha", GST_CL_AUTHORS);
  gst_cl_filter_class_add_pads (klass, GST_CL_FRAME_CAPS);
  GST_CL_FILTER_CLASS (klass)->process = gst_cl_invert_process;
}

static void
gst_cl_invert_init (GstClInvert *self)
{
}
