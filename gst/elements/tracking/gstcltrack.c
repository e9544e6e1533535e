#include "gst/base/gstclfilter.h"
#include "gst/base/gstclmetas.h"
#include "gst/base/gstclrangecheck.h"
#include "gst/base/gstcltracking.h"
#include "gst/cl/gstcllog-private.h"
#include "gst/cl/gstclmaskmeta-private.h"
#include "gst/elements/gstclelements.h"
#include "gst/elements/tracking/gstcltrackrequests.h"
#include "opencl/ops/tracking/refill.h"

#include <math.h>

typedef struct {
  int window_size, levels, max_tracks, cell_tracks;
  double min_distance, max_error, reject_threshold;
  guint64 max_gap;
  OclReject reject;
  GstClList grid;
  gboolean anchor, post_messages;
} Settings;

G_DECLARE_FINAL_TYPE (GstClTrack, gst_cl_track, GST, CL_TRACK, GstClFilter)

struct _GstClTrack {
  GstClFilter parent;
  Settings settings;
  GstClTrackRequests requests;

  OclTracker tracker;
  OclHarris *harris;
  GstClRangeCheck range;
  GstClockTime last_pts;
  /* For the frame in hand. It is kept here in case that frame is processed twice. */
  OclPrediction prediction;
};

G_DEFINE_TYPE (GstClTrack, gst_cl_track, GST_TYPE_CL_FILTER)
GST_ELEMENT_REGISTER_DEFINE (cltrack, "cltrack", GST_RANK_NONE, gst_cl_track_get_type ())

static GST_CL_DEFINE_ENUM (
    get_reject_type, "GstClTrackReject", { OCL_REJECT_NONE, "Keep all tracks", "none" },
    { OCL_REJECT_HOMOGRAPHY, "A flat or distant scene, or a camera that only turns", "homography" },
    { OCL_REJECT_EPIPOLAR, "A camera that moves through a rigid scene", "epipolar" });

#define FIELD(name) .offset = offsetof (Settings, name)

static const GstClSetting settings_table[] = {
  { "window-size", "The side of the window that is matched, in pixels", GST_CL_SETTING_INT,
    FIELD (window_size), .initial = 21, .lowest = OCL_MIN_WINDOW, .highest = OCL_MAX_WINDOW },
  { "levels", "The most pyramid levels to use; each doubles the motion that can be followed",
    GST_CL_SETTING_INT, FIELD (levels), .initial = 4, .lowest = 1, .highest = OCL_MAX_LEVELS },
  { "anchor", "Also align each track with the patch at which it began, so that it does not slide",
    GST_CL_SETTING_BOOLEAN, FIELD (anchor) },
  { "max-tracks", "The most tracks at a time; 0 is no limit", GST_CL_SETTING_INT,
    FIELD (max_tracks), .initial = 1000, .highest = G_MAXINT },
  { "min-distance", "The least distance from a new track to the others, in pixels",
    GST_CL_SETTING_DOUBLE, FIELD (min_distance), .initial = 10, .highest = G_MAXFLOAT },
  { "max-error", "Pixels by which a point may miss its start when followed back; 0 is off",
    GST_CL_SETTING_DOUBLE, FIELD (max_error), .initial = 1, .highest = G_MAXFLOAT },
  { "max-gap",
    "Tracks survive a discontinuity of up to so many nanoseconds; 0 ends them at every one",
    GST_CL_SETTING_UINT64, FIELD (max_gap), .initial = GST_CL_DEFAULT_MAX_GAP },
  { "reject", "End the tracks that do not fit this model of the motion", GST_CL_SETTING_ENUM,
    FIELD (reject), .enum_type = get_reject_type },
  { "reject-threshold", "Pixels by which a track may miss the model of reject",
    GST_CL_SETTING_DOUBLE, FIELD (reject_threshold), .initial = 1, .highest = G_MAXFLOAT,
    .nonzero = TRUE },
  { "grid", "<columns,rows> to cut the frame into, for cell-tracks; empty is off",
    GST_CL_SETTING_INTEGERS, FIELD (grid), .lowest = 1, .highest = OCL_MAX_SIDE, .length = 2 },
  { "cell-tracks", "Start no track in a cell of the grid that has this many; 0 is no limit",
    GST_CL_SETTING_INT, FIELD (cell_tracks), .highest = G_MAXINT },
  { "post-messages", "Post an element message with each frame's tracks", GST_CL_SETTING_BOOLEAN,
    FIELD (post_messages) },
  { 0 },
};

static OclTrackerParams
get_params (const Settings *s)
{
  gboolean has_grid = s->grid.length > 0;

  return (OclTrackerParams){
    .track = { s->window_size, s->levels, (float) s->max_error },
    .max_tracks = s->max_tracks,
    .min_distance = s->min_distance,
    .grid_columns = has_grid ? (int) s->grid.items[0] : 0,
    .grid_rows = has_grid ? (int) s->grid.items[1] : 0,
    .cell_tracks = s->cell_tracks,
    .reject = s->reject,
    .reject_threshold = s->reject_threshold,
    .anchor = s->anchor,
  };
}

/* Makes @next from the tracks that can be followed into @in and stay inside its mask. */
static gboolean
follow_tracks (GstClTrack *self, GstClFrame *in, const OclTrackerParams *params,
               GstClockTime max_gap, OclTracker *next, GError **error)
{
  g_auto (OclPyramid) pyramid = { 0 };
  OclCamera camera;
  OclTrackerFrame frame = {
    .pyramid = &pyramid,
    .discontinuous = gst_cl_buffer_ends_tracks (in->buffer, &self->parent.parent.segment,
                                                self->last_pts, max_gap),
    .time = GST_BUFFER_PTS (in->buffer),
    .prediction = self->prediction,
  };

  if (frame.prediction.has_rotation ||
      (params->reject == OCL_REJECT_EPIPOLAR && gst_cl_camera_meta_peek (in->buffer))) {
    if (!gst_cl_frame_get_camera (in, &camera, error))
      return FALSE;
    frame.camera = &camera;
  }
  if (frame.discontinuous)
    GST_CL_DEBUG (self, "A discontinuity ends all tracks");
  if (!gst_cl_frame_get_track_pyramid (in, &params->track, &pyramid, error) ||
      !ocl_tracker_follow (&self->tracker, next, in->context->queue, &frame, params, error))
    return FALSE;

  OclKeypoints *in_mask = gst_cl_frame_apply_mask (in, self, next->tracks, error);
  if (in_mask)
    ocl_tracker_keep (next, in_mask);
  return in_mask != NULL;
}

static gboolean
start_from_attached (GstClFrame *in, const OclTrackerParams *params, OclTracker *next,
                     GError **error)
{
  g_autoptr (OclKeypoints) corners = gst_cl_frame_get_keypoints (in, error);

  if (!corners)
    return FALSE;
  if (corners->match_is_stereo || ocl_keypoints_find_column (corners, OCL_COLUMN_DEPTH)) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
                 "The points have depths or stereo matches, which hold only for this frame. Put "
                 "cltrack before clstereo.");
    return FALSE;
  }
  ocl_tracker_start (next, corners, params);
  return TRUE;
}

static gboolean
start_from_own (GstClTrack *self, GstClFrame *in, const OclTrackerParams *params, OclTracker *next,
                GError **error)
{
  g_auto (OclImage) mask = { 0 };

  if (!ocl_tracker_needs_corners (next, params))
    return TRUE;
  if (!gst_cl_range_check_frame (&self->range, self, in, error))
    return FALSE;
  if (!gst_cl_frame_read_mask (in, self, &mask, error))
    return FALSE;
  if (!self->harris)
    self->harris = ocl_harris_new (in->context->queue);
  GST_CL_LOG (self, "Searching for corners");
  return ocl_tracker_refill (next, self->harris, mask.width > 0 ? &mask : NULL, params, error);
}

static gboolean
gst_cl_track_process (GstClFilter *filter, GstClFrame *in, GstBuffer **out, GError **error)
{
  GstClTrack *self = GST_CL_TRACK (filter);
  g_auto (OclTracker) next = { 0 };
  Settings settings;

  if (!gst_cl_settings_read (self, &settings, sizeof settings, error))
    return FALSE;
  if (settings.cell_tracks > 0 && settings.grid.length == 0)
    return GST_CL_SETTINGS_ERROR (error, "The property cell-tracks needs grid, which is empty. "
                                         "Set it to <columns,rows>, such as grid=\"<8,6>\".");
  gst_cl_track_requests_end_tracks (&self->requests, &self->tracker);
  gst_cl_track_requests_take_steps (&self->requests, self->last_pts, GST_BUFFER_PTS (in->buffer),
                                    &self->prediction);

  OclTrackerParams params = get_params (&settings);
  if (!follow_tracks (self, in, &params, settings.max_gap, &next, error))
    return FALSE;

  gboolean started = gst_cl_keypoint_meta_peek (in->buffer)
                         ? start_from_attached (in, &params, &next, error)
                         : start_from_own (self, in, &params, &next, error);
  if (!started || !gst_cl_frame_set_keypoints (in, next.tracks, error))
    return FALSE;

  GST_CL_LOG (self, "Followed %u of %u tracks, and started %u", next.n_followed,
              self->tracker.tracks ? self->tracker.tracks->count : 0,
              next.tracks->count - next.n_followed);
  ocl_tracker_move (&self->tracker, &next);
  self->last_pts = GST_BUFFER_PTS (in->buffer);
  self->prediction = (OclPrediction){ 0 };
  if (settings.post_messages)
    gst_cl_post_meta (self, &filter->parent.segment, in->buffer,
                      gst_cl_keypoint_meta_peek (in->buffer));
  return TRUE;
}

static void
gst_cl_track_end_track (GstClTrack *self, guint64 id)
{
  gst_cl_track_requests_add_end (&self->requests, id);
}

static gboolean
gst_cl_track_predict_rotation (GstClTrack *self, guint64 pts, double x, double y, double z)
{
  OclPrediction step = ocl_prediction_from_turn ((double[]){ x, y, z });

  return isfinite (x * x + y * y + z * z) &&
         gst_cl_track_requests_add_step (&self->requests, pts, &step);
}

static gboolean
gst_cl_track_predict_homography (GstClTrack *self, guint64 pts, double m0, double m1, double m2,
                                 double m3, double m4, double m5, double m6, double m7, double m8)
{
  OclPrediction step = { .has_homography = TRUE,
                         .homography = { { m0, m1, m2, m3, m4, m5, m6, m7, m8 } } };
  OclMatrix inverse;

  return ocl_matrix_invert (step.homography, &inverse) &&
         gst_cl_track_requests_add_step (&self->requests, pts, &step);
}

static void
end_all_tracks (GstClTrack *self)
{
  ocl_tracker_clear (&self->tracker);
  self->last_pts = GST_CLOCK_TIME_NONE;
  self->prediction = (OclPrediction){ 0 };
}

/* Tracks may outlast a new segment, so this is not the base class's reset(). */
static gboolean
gst_cl_track_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    end_all_tracks (GST_CL_TRACK (trans));
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS)
    gst_cl_range_check_finish (&GST_CL_TRACK (trans)->range, trans);
  return GST_BASE_TRANSFORM_CLASS (gst_cl_track_parent_class)->sink_event (trans, event);
}

static gboolean
gst_cl_track_stop (GstBaseTransform *trans)
{
  end_all_tracks (GST_CL_TRACK (trans));
  GST_CL_TRACK (trans)->range = (GstClRangeCheck){ 0 };
  g_clear_pointer (&GST_CL_TRACK (trans)->harris, ocl_harris_free);
  gst_cl_track_requests_reset (&GST_CL_TRACK (trans)->requests);
  return TRUE;
}

static void
gst_cl_track_finalize (GObject *object)
{
  gst_cl_track_requests_clear (&GST_CL_TRACK (object)->requests);
  G_OBJECT_CLASS (gst_cl_track_parent_class)->finalize (object);
}

/* The arguments are plain numbers, which every language can pass without a binding. */
static void
add_action_signals (GType type)
{
  const GSignalFlags flags = G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION;
  const GType number = G_TYPE_DOUBLE;

  g_signal_new_class_handler ("end-track", type, flags, G_CALLBACK (gst_cl_track_end_track), NULL,
                              NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT64);
  g_signal_new_class_handler ("predict-rotation", type, flags,
                              G_CALLBACK (gst_cl_track_predict_rotation), NULL, NULL, NULL,
                              G_TYPE_BOOLEAN, 4, G_TYPE_UINT64, number, number, number);
  g_signal_new_class_handler ("predict-homography", type, flags,
                              G_CALLBACK (gst_cl_track_predict_homography), NULL, NULL, NULL,
                              G_TYPE_BOOLEAN, 10, G_TYPE_UINT64, number, number, number, number,
                              number, number, number, number, number);
}

static void
gst_cl_track_class_init (GstClTrackClass *klass)
{
  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "OpenCL feature tracker", "Filter/Analyzer/Video",
      "Follows the attached corners, or its own, from frame to frame by pyramidal Lucas-Kanade",
      GST_CL_AUTHORS);
  gst_cl_filter_class_add_pads (klass, GST_CL_VIDEO_CAPS);
  gst_cl_settings_install (klass, settings_table, offsetof (GstClTrack, settings));
  add_action_signals (G_TYPE_FROM_CLASS (klass));
  G_OBJECT_CLASS (klass)->finalize = gst_cl_track_finalize;
  GST_BASE_TRANSFORM_CLASS (klass)->sink_event = gst_cl_track_sink_event;
  GST_BASE_TRANSFORM_CLASS (klass)->stop = gst_cl_track_stop;
  GST_CL_FILTER_CLASS (klass)->annotates = TRUE;
  GST_CL_FILTER_CLASS (klass)->process = gst_cl_track_process;
}

static void
gst_cl_track_init (GstClTrack *self)
{
  gst_cl_track_requests_init (&self->requests);
  self->last_pts = GST_CLOCK_TIME_NONE;
}
