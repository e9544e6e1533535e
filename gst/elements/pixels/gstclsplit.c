#include "gst/base/gstclmetas.h"
#include "gst/base/gstclsplitter.h"
#include "gst/elements/gstclelements.h"
#include "opencl/ops/pixels/copy.h"

G_DECLARE_FINAL_TYPE (GstClSplit, gst_cl_split, GST, CL_SPLIT, GstClSplitter)

struct _GstClSplit {
  GstClSplitter parent;
};

G_DEFINE_TYPE (GstClSplit, gst_cl_split, GST_TYPE_CL_SPLITTER)
GST_ELEMENT_REGISTER_DEFINE (clsplit, "clsplit", GST_RANK_NONE, gst_cl_split_get_type ())

static void
describe_video_plane (GstStructure *plane, const GstStructure *source, const GstVideoInfo *video,
                      guint index)
{
  int across = 1 << video->finfo->w_sub[index], down = 1 << video->finfo->h_sub[index], par_n,
      par_d;

  gst_structure_remove_fields (plane, "colorimetry", "chroma-site", "source-colorimetry",
                               "source-chroma-site", NULL);
  gst_cl_structure_copy_field (plane, "source-format", source, "format");
  gst_cl_structure_copy_field (plane, "source-colorimetry", source, "colorimetry");
  gst_cl_structure_copy_field (plane, "source-chroma-site", source, "chroma-site");
  gst_structure_set (plane, "format", G_TYPE_STRING,
                     GST_VIDEO_INFO_COMP_DEPTH (video, 0) > 8 ? "GRAY16_LE" : "GRAY8", "width",
                     G_TYPE_INT, ocl_divide_up (video->width, across), "height", G_TYPE_INT,
                     ocl_divide_up (video->height, down), NULL);
  if (across != down &&
      gst_util_fraction_multiply (video->par_n, video->par_d, across, down, &par_n, &par_d))
    gst_structure_set (plane, "pixel-aspect-ratio", GST_TYPE_FRACTION, par_n, par_d, NULL);
}

static GstCaps *
gst_cl_split_get_output_caps (const GstCaps *caps, const GstClFrameInfo *info, guint index,
                              GError **error)
{
  if (index >= (guint) info->layout.format.n_channels) {
    g_autofree char *name = gst_cl_frame_info_describe (info);
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
                 "The pad src_%u asks for a channel that %s lacks: it has %d, from src_0.", index,
                 name, info->layout.format.n_channels);
    return NULL;
  }

  GstCaps *plane = gst_caps_copy (caps);
  if (!info->is_tensor) {
    describe_video_plane (gst_caps_get_structure (plane, 0), gst_caps_get_structure (caps, 0),
                          &info->video, index);
    return plane;
  }

  /* One channel is the same bytes in either layout. */
  gst_caps_set_simple (plane, "channels", G_TYPE_INT, 1, "layout", G_TYPE_STRING,
                       info->is_planar_tensor ? "planar" : "interleaved", NULL);
  GstCaps *other = gst_caps_copy (plane);
  gst_caps_set_simple (other, "layout", G_TYPE_STRING,
                       info->is_planar_tensor ? "interleaved" : "planar", NULL);
  gst_caps_append (plane, other);
  return plane;
}

static gboolean
gst_cl_split_process (GstClSplitter *splitter, GstClFrame *in, GstClOutput *outputs,
                      guint n_outputs, GError **error)
{
  OclImage by_channel[OCL_MAX_CHANNELS], planes[OCL_MAX_CHANNELS];
  guint channels = 0;

  if (n_outputs == 0)
    return TRUE;
  for (guint i = 0; i < n_outputs; i++) {
    GstClOutput *output = &outputs[i];
    OclImage *plane = &by_channel[output->index];
    channels |= 1U << output->index;
    output->buffer = gst_cl_element_new_frame (splitter, output->info, plane, error);
    if (!output->buffer)
      return FALSE;
    OclMapping mapping =
        ocl_mapping_stretch (in->layout.width, in->layout.height, ocl_image_get_rect (plane),
                             plane->width, plane->height);
    if (!gst_cl_carry_metas (output->buffer, in, &mapping, NULL, error))
      return FALSE;
  }

  const OclImage *image = gst_cl_frame_read (in, channels, error);
  if (!image)
    return FALSE;

  for (int c = 0, count = 0; c < OCL_MAX_CHANNELS; c++) {
    if (channels & (1U << c))
      planes[count++] = by_channel[c];
  }
  OclImage wanted = ocl_image_select (image, channels), separate = ocl_image_join (&wanted, planes);
  return ocl_copy (in->context->queue, &wanted, &separate, error);
}

static void
gst_cl_split_class_init (GstClSplitClass *klass)
{
  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "OpenCL channel splitter", "Filter/Converter/Video",
      "Gives each channel of a frame as a stream, bit for bit", GST_CL_AUTHORS);
  gst_cl_class_add_pad (klass, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_CL_FRAME_CAPS,
                        GST_TYPE_PAD);
  gst_cl_class_add_pad (klass, "src_%u", GST_PAD_SRC, GST_PAD_REQUEST, GST_CL_PLANE_CAPS,
                        GST_TYPE_CL_SPLITTER_PAD);
  GST_CL_SPLITTER_CLASS (klass)->get_output_caps = gst_cl_split_get_output_caps;
  GST_CL_SPLITTER_CLASS (klass)->process = gst_cl_split_process;
}

static void
gst_cl_split_init (GstClSplit *self)
{
}
