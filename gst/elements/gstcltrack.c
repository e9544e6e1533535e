#include "gst/base/gstclfilter.h"
#include "gst/base/gstclmetas.h"
#include "gst/cl/gstclpyramidmeta-private.h"
#include "gst/elements/gstclelements.h"
#include "opencl/ops/tracker.h"

typedef struct {
  int window_size, levels, max_tracks;
  double min_distance, max_error;
} Settings;

G_DECLARE_FINAL_TYPE (GstClTrack, gst_cl_track, GST, CL_TRACK, GstClFilter)

struct _GstClTrack {
  GstClFilter parent;
  Settings settings;
  OclTracker tracker;
};

G_DEFINE_TYPE (GstClTrack, gst_cl_track, GST_TYPE_CL_FILTER)
GST_ELEMENT_REGISTER_DEFINE (cltrack, "cltrack", GST_RANK_NONE, gst_cl_track_get_type ())

#define FIELD(name) .offset = offsetof (Settings, name)

static const GstClSetting settings_table[] = {
  { "window-size", "The side of the window that is matched, 3 to 63", GST_CL_SETTING_INT,
    FIELD (window_size), .initial = 21, .lowest = OCL_MIN_WINDOW, .highest = OCL_MAX_WINDOW },
  { "levels",
    "The most pyramid levels to use, 1 to 16; each doubles the motion that can be followed",
    GST_CL_SETTING_INT, FIELD (levels), .initial = 4, .lowest = 1, .highest = OCL_MAX_LEVELS },
  { "max-tracks", "The most tracks at a time; 0 is no limit", GST_CL_SETTING_INT,
    FIELD (max_tracks), .initial = 1000, .highest = G_MAXINT },
  { "min-distance", "Pixels between a new track and the others, 0 or more", GST_CL_SETTING_DOUBLE,
    FIELD (min_distance), .initial = 10, .highest = G_MAXFLOAT },
  { "max-error", "Pixels by which a point may miss its start when followed back; 0 is off",
    GST_CL_SETTING_DOUBLE, FIELD (max_error), .initial = 1, .highest = G_MAXFLOAT },
  { 0 },
};

/* Takes the attached pyramid if it is gray and deep enough, and builds one if not. */
static gboolean
get_pyramid (GstClFrame *in, const OclTrackParams *params, OclPyramid *pyramid, GError **error)
{
  const GstClLevels *attached = gst_cl_pyramid_meta_find (in);
  OclPyramidParams own = { .levels = ocl_track_count_levels (params, in->layout.width,
                                                             in->layout.height) };

  if (gst_cl_levels_are_gray (attached) && attached->pyramid.n_levels >= own.levels) {
    ocl_pyramid_copy (pyramid, &attached->pyramid);
    return TRUE;
  }

  const OclImage *gray = gst_cl_frame_read_luma (in, error);
  return gray && ocl_pyramid_build (pyramid, in->context->queue, gray, &own,
                                    GST_CL_VIDEO_ROW_ALIGNMENT, error);
}

static gboolean
gst_cl_track_process (GstClFilter *filter, GstClFrame *in, GstBuffer **out, GError **error)
{
  OclTracker *tracker = &GST_CL_TRACK (filter)->tracker;
  Settings settings;

  if (!gst_cl_settings_read (filter, &settings, sizeof settings, error))
    return FALSE;

  OclTrackerParams params = { { settings.window_size, settings.levels, (float) settings.max_error },
                              settings.max_tracks,
                              settings.min_distance };
  g_autoptr (OclKeypoints) corners = gst_cl_frame_get_keypoints (in, error);
  g_auto (OclPyramid) pyramid = { 0 };
  g_auto (OclTracker) next = { 0 };
  OclTrackerFrame frame = { .pyramid = &pyramid,
                            .discontinuous = GST_BUFFER_IS_DISCONT (in->buffer) };
  if (!corners || !get_pyramid (in, &params.track, &pyramid, error) ||
      !ocl_tracker_follow (tracker, &next, in->context->queue, &frame, &params, error))
    return FALSE;

  ocl_tracker_start (&next, corners, &params);
  if (!gst_cl_frame_set_keypoints (in, next.tracks, error))
    return FALSE;
  ocl_tracker_move (tracker, &next);
  return TRUE;
}

static gboolean
gst_cl_track_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    ocl_tracker_clear (&GST_CL_TRACK (trans)->tracker);
  return GST_BASE_TRANSFORM_CLASS (gst_cl_track_parent_class)->sink_event (trans, event);
}

static gboolean
gst_cl_track_stop (GstBaseTransform *trans)
{
  ocl_tracker_clear (&GST_CL_TRACK (trans)->tracker);
  return TRUE;
}

static void
gst_cl_track_class_init (GstClTrackClass *klass)
{
  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "OpenCL feature tracker", "Filter/Analyzer/Video",
      "Follows the attached corners from frame to frame by pyramidal Lucas-Kanade", GST_CL_AUTHORS);
  gst_cl_filter_class_add_pads (klass, GST_CL_VIDEO_CAPS);
  gst_cl_settings_install (klass, settings_table, offsetof (GstClTrack, settings));
  GST_BASE_TRANSFORM_CLASS (klass)->sink_event = gst_cl_track_sink_event;
  GST_BASE_TRANSFORM_CLASS (klass)->stop = gst_cl_track_stop;
  GST_CL_FILTER_CLASS (klass)->annotates = TRUE;
  GST_CL_FILTER_CLASS (klass)->process = gst_cl_track_process;
}

static void
gst_cl_track_init (GstClTrack *self)
{
}
