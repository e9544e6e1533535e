#include "gst/base/gstclfilter.h"
#include "gst/cl/gstclbuffer-private.h"
#include "gst/elements/gstclelements.h"

G_DECLARE_FINAL_TYPE (GstClDownload, gst_cl_download, GST, CL_DOWNLOAD, GstClFilter)

struct _GstClDownload {
  GstClFilter parent;
};

G_DEFINE_TYPE (GstClDownload, gst_cl_download, GST_TYPE_CL_FILTER)
GST_ELEMENT_REGISTER_DEFINE (cldownload, "cldownload", GST_RANK_NONE, gst_cl_download_get_type ())

/* Whoever maps the frame later waits only for what is left of the transfer. */
static gboolean
gst_cl_download_process (GstClFilter *filter, GstClFrame *in, GstBuffer **out, GError **error)
{
  return gst_cl_buffer_start_download (in->buffer, error);
}

static void
gst_cl_download_class_init (GstClDownloadClass *klass)
{
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "OpenCL download",
                                         "Filter/Video", "Starts a frame's transfer to the host",
                                         GST_CL_AUTHORS);
  gst_cl_filter_class_add_pads (klass, GST_CL_FRAME_CAPS);
  GST_CL_FILTER_CLASS (klass)->annotates = TRUE;
  GST_CL_FILTER_CLASS (klass)->process = gst_cl_download_process;
}

static void
gst_cl_download_init (GstClDownload *self)
{
}
