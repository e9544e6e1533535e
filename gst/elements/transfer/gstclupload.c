#include "gst/base/gstclfilter.h"
#include "gst/elements/gstclelements.h"

G_DECLARE_FINAL_TYPE (GstClUpload, gst_cl_upload, GST, CL_UPLOAD, GstClFilter)

struct _GstClUpload {
  GstClFilter parent;
};

G_DEFINE_TYPE (GstClUpload, gst_cl_upload, GST_TYPE_CL_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clupload, "clupload", GST_RANK_NONE, gst_cl_upload_get_type ())

static void
gst_cl_upload_class_init (GstClUploadClass *klass)
{
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "OpenCL upload", "Filter/Video",
                                         "Starts a frame's transfer to the device", GST_CL_AUTHORS);
  gst_cl_filter_class_add_pads (klass, GST_CL_FRAME_CAPS);
  GST_CL_FILTER_CLASS (klass)->annotates = TRUE;
  GST_CL_FILTER_CLASS (klass)->uploads = TRUE;
}

static void
gst_cl_upload_init (GstClUpload *self)
{
}
