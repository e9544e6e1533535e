#include "gst/base/gstclmetas.h"

static gboolean
has_tag (const GstMeta *meta, const char *tag)
{
  return gst_meta_api_type_has_tag (meta->info->api, g_quark_from_static_string (tag));
}

static gboolean
stays_behind (const GstMeta *meta)
{
  return !meta->info->transform_func || has_tag (meta, GST_META_TAG_MEMORY_STR) ||
         has_tag (meta, GST_META_TAG_MEMORY_REFERENCE_STR) ||
         meta->info->api == GST_VIDEO_CROP_META_API_TYPE;
}

/* GStreamer's scale transform knows no offset, so regions of interest get theirs afterwards. */
static void
stretch_meta (GstBuffer *to, GstMeta *meta, const GstClFrame *from, OclRect content)
{
  GstVideoInfo in, out;
  GstVideoMetaTransform scale = { &in, &out };

  gst_video_info_set_format (&in, GST_VIDEO_FORMAT_GRAY8, from->layout.width, from->layout.height);
  gst_video_info_set_format (&out, GST_VIDEO_FORMAT_GRAY8, content.width, content.height);
  meta->info->transform_func (to, meta, from->buffer, gst_video_meta_transform_scale_get_quark (),
                              &scale);
}

static void
shift_regions (GstBuffer *buffer, OclRect content)
{
  gpointer state = NULL;

  for (GstMeta *meta; (meta = gst_buffer_iterate_meta_filtered (
                           buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE));) {
    ((GstVideoRegionOfInterestMeta *) meta)->x += content.x;
    ((GstVideoRegionOfInterestMeta *) meta)->y += content.y;
  }
}

gboolean
gst_cl_carry_metas (GstBuffer *to, const GstClFrameInfo *to_info, const GstClFrame *from,
                    OclRect content, const GstClMapping *mapping, GError **error)
{
  gboolean moves = !ocl_rect_equal (content, ocl_image_get_rect (&from->layout));
  GstClMapping stretch = gst_cl_mapping_stretch (from->layout.width, from->layout.height, content,
                                                 to_info->layout.width, to_info->layout.height);
  gpointer state = NULL;

  gst_buffer_copy_into (to, from->buffer, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0,
                        -1);
  for (GstMeta *meta; (meta = gst_buffer_iterate_meta (from->buffer, &state));) {
    if (meta->info == gst_cl_keypoint_meta_get_info ()) {
      if (!gst_cl_keypoint_meta_map (to, from->buffer, mapping ? mapping : &stretch, error))
        return FALSE;
    } else if (stays_behind (meta)) {
      continue;
    } else if (moves && has_tag (meta, GST_META_TAG_VIDEO_SIZE_STR)) {
      stretch_meta (to, meta, from, content);
    } else {
      meta->info->transform_func (to, meta, from->buffer, _gst_meta_transform_copy,
                                  &(GstMetaTransformCopy){ FALSE, 0, -1 });
    }
  }
  shift_regions (to, content);
  return TRUE;
}

GArray *
gst_cl_frame_get_keypoints (const GstClFrame *frame, GError **error)
{
  guint width, height;
  g_autoptr (GArray) keypoints =
      gst_cl_buffer_get_keypoints (frame->buffer, &width, &height, error);

  if (keypoints && ((int) width != frame->layout.width || (int) height != frame->layout.height)) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
                 "The keypoints are of a %ux%u picture, but the frame is %dx%d. Put clharris after "
                 "the element that changes the size.",
                 width, height, frame->layout.width, frame->layout.height);
    return NULL;
  }
  return g_steal_pointer (&keypoints);
}
