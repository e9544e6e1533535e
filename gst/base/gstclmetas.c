#include "gst/base/gstclmetas.h"

#include "gst/base/gstclforeignmetas.h"
#include "gst/cl/gstclcropmeta-private.h"
#include "gst/cl/gstclmaskmeta-private.h"

static GstClCustomMetaType *const custom_metas[] = {
  &gst_cl_keypoint_meta, &gst_cl_motion_meta, &gst_cl_camera_meta, &gst_cl_transform_meta,
  &gst_cl_pose_meta,     &gst_cl_tag_meta,    &gst_cl_crop_meta,
};

gboolean
gst_cl_register_metas (void)
{
  gboolean ok = TRUE;

  for (gsize i = 0; i < G_N_ELEMENTS (custom_metas); i++)
    ok &= gst_cl_custom_meta_get_info (custom_metas[i]) != NULL;
  return ok;
}

static GstClCustomMetaType *
find_custom_type (const GstMeta *meta)
{
  for (gsize i = 0; i < G_N_ELEMENTS (custom_metas); i++) {
    if (meta->info == gst_cl_custom_meta_get_info (custom_metas[i]))
      return custom_metas[i];
  }
  return NULL;
}

gboolean
gst_cl_carry_metas (GstBuffer *to, const GstClFrame *from, const OclMapping *mapping,
                    const OclMapping *earlier, GError **error)
{
  int width = from->layout.width, height = from->layout.height;
  GstClMetaTransform transform = { .in_width = width, .in_height = height };
  gpointer state = NULL;

  transform.mapping =
      mapping
          ? *mapping
          : ocl_mapping_stretch (width, height, (OclRect){ 0, 0, width, height }, width, height);
  transform.earlier = earlier ? *earlier : transform.mapping;

  gst_buffer_copy_into (to, from->buffer, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0,
                        -1);
  for (GstMeta *meta; (meta = gst_buffer_iterate_meta (from->buffer, &state));) {
    GstClCustomMetaType *custom = find_custom_type (meta);
    if (custom) {
      if (!gst_cl_custom_meta_carry (custom, to, from->buffer, &transform, error))
        return FALSE;
    } else if (meta->info->api == gst_cl_mask_meta_api_get_type ()) {
      meta->info->transform_func (to, meta, from->buffer, GST_CL_META_TRANSFORM_MAPPING,
                                  &transform);
    } else {
      gst_cl_carry_foreign_meta (to, meta, from->buffer, &transform);
    }
  }
  return TRUE;
}

static gboolean
check_picture (const GstClFrame *frame, const char *subject, const char *maker, int width,
               int height, GError **error)
{
  if (width == frame->layout.width && height == frame->layout.height)
    return TRUE;

  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
               "The %s of a %ux%u picture, but the frame is %dx%d. Put %s after the element that "
               "changes the size.",
               subject, width, height, frame->layout.width, frame->layout.height, maker);
  return FALSE;
}

OclKeypoints *
gst_cl_frame_get_keypoints (const GstClFrame *frame, GError **error)
{
  g_autoptr (OclKeypoints) keypoints = gst_cl_keypoint_meta_read (frame->buffer, error);

  return keypoints && check_picture (frame, "keypoints are", "clharris or clorb", keypoints->width,
                                     keypoints->height, error)
             ? g_steal_pointer (&keypoints)
             : NULL;
}

gboolean
gst_cl_frame_get_motion (const GstClFrame *frame, OclMotion *motion, GError **error)
{
  int width, height;

  return gst_cl_motion_meta_read (frame->buffer, motion, &width, &height, error) &&
         check_picture (frame, "motion is", "clmotion", width, height, error);
}

gboolean
gst_cl_frame_get_camera (const GstClFrame *frame, OclCamera *camera, GError **error)
{
  return gst_cl_camera_meta_read (frame->buffer, camera, error) &&
         check_picture (frame, "camera meta is", "clundistort", camera->width, camera->height,
                        error);
}

GArray *
gst_cl_frame_get_tags (const GstClFrame *frame, GError **error)
{
  int width, height;
  g_autoptr (GArray) tags = gst_cl_tag_meta_read (frame->buffer, &width, &height, error);

  if (!tags || !check_picture (frame, "tags are", "cltag", width, height, error))
    return NULL;
  return g_steal_pointer (&tags);
}

gboolean
gst_cl_frame_set_keypoints (const GstClFrame *frame, OclKeypoints *keypoints, GError **error)
{
  if (gst_cl_camera_meta_peek (frame->buffer)) {
    OclCamera camera;
    if (!gst_cl_frame_get_camera (frame, &camera, error))
      return FALSE;
    ocl_camera_add_rays (&camera, keypoints);
  }
  gst_cl_keypoint_meta_write (frame->buffer, keypoints);
  return TRUE;
}

GstClockTime
gst_cl_buffer_get_stream_time (GstBuffer *buffer, const GstSegment *segment)
{
  return segment->format == GST_FORMAT_TIME
             ? gst_segment_to_stream_time (segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer))
             : GST_CLOCK_TIME_NONE;
}

void
gst_cl_post_meta (gpointer element, const GstSegment *segment, GstBuffer *buffer,
                  const GstStructure *fields)
{
  GstStructure *copy = gst_structure_copy (fields);
  GstClockTime pts = GST_BUFFER_PTS (buffer);
  GstClockTime running_time = segment->format == GST_FORMAT_TIME
                                  ? gst_segment_to_running_time (segment, GST_FORMAT_TIME, pts)
                                  : GST_CLOCK_TIME_NONE;

  gst_structure_set (copy, "timestamp", GST_TYPE_CLOCK_TIME, pts, "running-time",
                     GST_TYPE_CLOCK_TIME, running_time, NULL);
  gst_element_post_message (element, gst_message_new_element (element, copy));
}
