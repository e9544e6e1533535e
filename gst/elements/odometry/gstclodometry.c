#include "gst/base/gstclfilter.h"
#include "gst/base/gstclmetas.h"
#include "gst/cl/gstcllog-private.h"
#include "gst/elements/gstclelements.h"
#include "opencl/geometry/keypoints/steps.h"
#include "opencl/geometry/odometry/odometry.h"

typedef struct {
  int min_inliers;
  gboolean post_messages;
} Settings;

G_DECLARE_FINAL_TYPE (GstClOdometry, gst_cl_odometry, GST, CL_ODOMETRY, GstClFilter)

struct _GstClOdometry {
  GstClFilter parent;
  Settings settings;
  OclOdometry odometry;
};

G_DEFINE_TYPE (GstClOdometry, gst_cl_odometry, GST_TYPE_CL_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clodometry, "clodometry", GST_RANK_NONE, gst_cl_odometry_get_type ())

#define FIELD(name) .offset = offsetof (Settings, name)

static const GstClSetting settings_table[] = {
  { "min-inliers", "Tracking is lost if fewer tracks than this agree on the motion",
    GST_CL_SETTING_INT, FIELD (min_inliers), .initial = 10, .lowest = 4, .highest = G_MAXINT },
  { "post-messages", "Post an element message with each frame's pose", GST_CL_SETTING_BOOLEAN,
    FIELD (post_messages) },
  { 0 },
};

static OclKeypoints *
refuse (GError **error, const char *lack)
{
  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
               "%s. Odometry needs tracks with depths: put cltrack and then clstereo first, with "
               "clundistort before both views. Or attach the column depth to the tracks yourself.",
               lack);
  return NULL;
}

static OclKeypoints *
get_tracks (GstClOdometry *self, const GstClFrame *in, GError **error)
{
  if (!gst_cl_keypoint_meta_peek (in->buffer))
    return refuse (error, "The frame has no keypoints");

  g_autoptr (OclKeypoints) tracks = gst_cl_frame_get_keypoints (in, error);
  if (!tracks)
    return NULL;
  /* An application may well leave the column out of a dark frame. */
  if (tracks->count == 0 && self->odometry.has_started)
    return g_steal_pointer (&tracks);
  if (!ocl_keypoints_find_column (tracks, OCL_COLUMN_DEPTH))
    return refuse (error, "The keypoints have no depths");
  if (tracks->count > 0 && !ocl_keypoints_are_tracks (tracks))
    return refuse (error, "The keypoints have no ids");
  return g_steal_pointer (&tracks);
}

static gboolean
gst_cl_odometry_process (GstClFilter *filter, GstClFrame *in, GstBuffer **out, GError **error)
{
  GstClOdometry *self = GST_CL_ODOMETRY (filter);
  const OclFramePose *pose = &self->odometry.pose;
  Settings settings;
  OclCamera camera;

  if (!gst_cl_settings_read (self, &settings, sizeof settings, error))
    return FALSE;

  g_autoptr (OclKeypoints) tracks = get_tracks (self, in, error);
  if (!tracks || !gst_cl_frame_get_camera (in, &camera, error))
    return FALSE;

  ocl_odometry_update (&self->odometry, tracks, &camera, settings.min_inliers,
                       ocl_keypoints_add_column (tracks, OCL_COLUMN_INLIER));
  GST_CL_LOG (self, "%u inliers among %u tracks, in segment %u", pose->inliers, tracks->count,
              pose->segment);
  gst_cl_keypoint_meta_write (in->buffer, tracks);
  gst_cl_pose_meta_write (in->buffer, pose, in->layout.width, in->layout.height);
  if (settings.post_messages)
    gst_cl_post_meta (self, &filter->parent.segment, in->buffer,
                      gst_cl_pose_meta_peek (in->buffer));
  return TRUE;
}

/* A new segment or stream goes on with the path, so this is not the base class's reset(). */
static gboolean
gst_cl_odometry_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    ocl_odometry_clear (&GST_CL_ODOMETRY (trans)->odometry);
  return GST_BASE_TRANSFORM_CLASS (gst_cl_odometry_parent_class)->sink_event (trans, event);
}

static gboolean
gst_cl_odometry_stop (GstBaseTransform *trans)
{
  ocl_odometry_clear (&GST_CL_ODOMETRY (trans)->odometry);
  return TRUE;
}

static void
gst_cl_odometry_class_init (GstClOdometryClass *klass)
{
  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "Visual odometry", "Filter/Analyzer/Video",
      "Finds the camera's pose from the attached tracks and their depths", GST_CL_AUTHORS);
  gst_cl_filter_class_add_pads (klass, GST_CL_VIDEO_CAPS);
  gst_cl_settings_install (klass, settings_table, offsetof (GstClOdometry, settings));
  GST_BASE_TRANSFORM_CLASS (klass)->sink_event = gst_cl_odometry_sink_event;
  GST_BASE_TRANSFORM_CLASS (klass)->stop = gst_cl_odometry_stop;
  GST_CL_FILTER_CLASS (klass)->annotates = TRUE;
  GST_CL_FILTER_CLASS (klass)->process = gst_cl_odometry_process;
}

static void
gst_cl_odometry_init (GstClOdometry *self)
{
}
