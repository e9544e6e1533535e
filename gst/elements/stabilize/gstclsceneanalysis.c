#include "gst/elements/stabilize/gstclsceneanalysis.h"

#include "gst/base/gstclmetas.h"
#include "gst/base/gstcltracking.h"
#include "gst/cl/gstcllog-private.h"
#include "gst/cl/gstclmaskmeta-private.h"
#include "opencl/geometry/keypoints/steps.h"
#include "opencl/ops/pixels/equalize.h"

/* A cut or a blur hides the motion of a few frames. So many in a row have another cause. */
#define LOST_FRAMES 25

/* In seconds. */
#define USUAL_INTERVAL (1.0 / 30)
#define LEAST_INTERVAL 0.001
#define MOST_INTERVAL 1.0
/* An interval within this share of the usual one is taken for that one, with jitter. */
#define JITTER 0.35
#define JITTER_RATE 0.05

#define STRETCH_PERCENTILE 1
#define STRETCH_RATE 0.1

/* A camera takes its frames evenly, though their timestamps may be rounded or late. Following those
 * would add shake to a pan. */
static double
measure_interval (const GstClSceneAnalysis *self, const GstClFrame *in, gboolean discontinuous)
{
  const GstVideoInfo *video = &in->info->video;
  GstClockTime pts = GST_BUFFER_PTS (in->buffer);
  double usual = self->interval;

  if (discontinuous)
    usual = video->fps_n > 0 ? (double) video->fps_d / video->fps_n : USUAL_INTERVAL;
  usual = CLAMP (usual, LEAST_INTERVAL, MOST_INTERVAL);
  if (!GST_CLOCK_TIME_IS_VALID (pts) || !GST_CLOCK_TIME_IS_VALID (self->pts))
    return usual;
  if (discontinuous || pts == self->pts)
    return usual;

  double interval = fabs ((double) GST_CLOCK_DIFF (self->pts, pts)) / GST_SECOND;
  if (fabs (interval - usual) < JITTER * usual)
    return usual + JITTER_RATE * (interval - usual);
  return CLAMP (interval, LEAST_INTERVAL, MOST_INTERVAL);
}

/* The attached motion is found only if it is a planar one from the frame that came last. */
static gboolean
read_motion (const GstClSceneAnalysis *self, const GstClFrame *in, OclMotion *motion,
             GError **error)
{
  if (!gst_cl_motion_meta_peek (in->buffer))
    return TRUE;
  if (!gst_cl_frame_get_motion (in, motion, error))
    return FALSE;

  guint64 frames = ocl_count_frames_since (self->sequence, motion->sequence);
  if (frames > 1 || !ocl_motion_model_is_planar (motion->model) || motion->reference_width > 0)
    motion->found = FALSE;
  if (frames == 0)
    motion->matrix = OCL_MATRIX_IDENTITY;
  return TRUE;
}

/* Leaves *@tracks NULL unless the frame has keypoints and they are tracks. */
static gboolean
read_tracks (const GstClFrame *in, OclKeypoints **tracks, GError **error)
{
  if (!gst_cl_keypoint_meta_peek (in->buffer))
    return TRUE;

  g_autoptr (OclKeypoints) keypoints = gst_cl_frame_get_keypoints (in, error);
  if (!keypoints)
    return FALSE;
  if (ocl_keypoints_are_tracks (keypoints))
    *tracks = g_steal_pointer (&keypoints);
  return TRUE;
}

/* Thermal and industrial cameras use a small part of 16 bits, which the top 8 do not show. */
static gboolean
build_pyramid (GstClSceneAnalysis *self, GstClFrame *in, OclPyramid *pyramid, GError **error)
{
  int width = in->layout.width, height = in->layout.height;
  OclTrackParams track = ocl_reduced_get_params (width, height);

  if (in->layout.format.n_channels > 1 || in->layout.format.bits == 8)
    return gst_cl_frame_get_track_pyramid (in, &track, pyramid, error);

  OclEqualizeParams stretch = { .method = OCL_EQUALIZE_STRETCH,
                                .low_percentile = STRETCH_PERCENTILE,
                                .high_percentile = 100 - STRETCH_PERCENTILE,
                                .earlier_limits = self->limits,
                                .weight = STRETCH_RATE };
  OclPyramidParams levels = { .levels = ocl_track_count_levels (&track, width, height) };
  OclFormat format = ocl_format_plain (OCL_U8, 1, FALSE);
  OclQueue *queue = in->context->queue;
  const OclImage *deep = gst_cl_frame_read (in, 1, error);
  g_auto (OclImage) gray = { 0 };
  OclBuffer *limits;

  if (!deep ||
      !ocl_image_allocate (&gray, queue, &format, width, height, GST_CL_VIDEO_ROW_ALIGNMENT, error))
    return FALSE;
  if (!ocl_equalize (queue, deep, &gray, &stretch, &limits, error))
    return FALSE;
  g_clear_pointer (&self->limits, ocl_buffer_unref);
  self->limits = limits;
  return ocl_pyramid_build (pyramid, queue, &gray, &levels, GST_CL_VIDEO_ROW_ALIGNMENT, error);
}

static OclKeypoints *
track (GstClSceneAnalysis *self, GstClFilter *filter, GstClFrame *in, const OclReduced *picture,
       gboolean discontinuous, GError **error)
{
  g_auto (OclImage) mask = { 0 };

  if (!gst_cl_frame_read_mask (in, filter, &mask, error))
    return NULL;
  if (!self->tracker)
    self->tracker = ocl_scene_tracker_new (in->context->queue);

  OclSceneFrame frame = { picture, mask.width > 0 ? &mask : NULL, discontinuous,
                          GST_BUFFER_PTS (in->buffer) };
  g_autoptr (OclKeypoints) tracks = ocl_scene_tracker_update (self->tracker, &frame, error);
  return tracks ? gst_cl_frame_apply_mask (in, filter, tracks, error) : NULL;
}

/* Without this, a video that cannot be steadied would just come out enlarged. Blank frames have no
 * points, and nothing to steady. */
static void
warn_if_lost (GstClSceneAnalysis *self, GstClFilter *filter, gboolean is_lost)
{
  if (self->n_lost == LOST_FRAMES)
    return;
  self->n_lost = is_lost ? self->n_lost + 1 : 0;
  if (self->n_lost == LOST_FRAMES)
    GST_ELEMENT_WARNING (
        filter, STREAM, FAILED,
        ("No motion was found in %d frames in a row, so they are not steadied. %s", LOST_FRAMES,
         self->tracker ? "For a dim picture, put \"clequalize method=stretch\" first."
                       : "Too few of the attached tracks agree. Attach more, or none."),
        (NULL));
}

/* Sets @frame from the attached @tracks, whose reference it takes, or from its own if that is NULL.
 */
static gboolean
follow_tracks (GstClSceneAnalysis *self, GstClFilter *filter, GstClFrame *in, OclKeypoints *given,
               const GstClSceneParams *params, OclPathFrame *frame, GError **error)
{
  g_autoptr (OclKeypoints) tracks = given;
  g_auto (OclPyramid) pyramid = { 0 };
  OclBackground *background = &self->background;
  OclReduced picture;

  if (!tracks || params->locks) {
    if (!build_pyramid (self, in, &pyramid, error))
      return FALSE;
    picture = ocl_reduce (&pyramid);
  }
  if (!tracks)
    tracks = track (self, filter, in, &picture, !frame->continues, error);
  if (!tracks)
    return FALSE;

  ocl_background_follow (background, tracks, frame->interval, params->rolling_shutter);
  GST_CL_LOG (filter, "%u of %u %s tracks move with the background%s", background->motion.inliers,
              tracks->count, self->tracker ? "own" : "attached",
              background->is_steady ? ", which is steady" : "");
  frame->continues &= background->motion.found;
  frame->motion = background->motion.matrix;
  frame->wobble = background->wobble.shifts;

  if (params->locks && !self->lock)
    self->lock = ocl_view_lock_new (in->context->queue);
  if (params->locks &&
      !ocl_view_lock_update (self->lock, &(OclLockInput){ &picture, tracks, background }, frame,
                             error))
    return FALSE;
  warn_if_lost (self, filter, !frame->continues && tracks->count > 0);
  return TRUE;
}

gboolean
gst_cl_scene_analyze (GstClSceneAnalysis *self, GstClFilter *filter, GstClFrame *in,
                      const GstClSceneParams *params, OclPathFrame *frame, GError **error)
{
  gboolean is_resized = in->layout.width != self->width || in->layout.height != self->height;
  gboolean discontinuous =
      is_resized || gst_cl_buffer_ends_tracks (in->buffer, &filter->parent.segment, self->pts,
                                               GST_CL_DEFAULT_MAX_GAP);
  g_autoptr (OclKeypoints) attached = NULL, tracks = NULL;
  OclMotion motion = { 0 };

  if (!read_motion (self, in, &motion, error) || !read_tracks (in, &attached, error))
    return FALSE;
  /* After dropped or repeated frames, the attached steps start at another frame. So does the
   * motion, unless it is numbered and has been checked. */
  if (attached && self->attached)
    tracks = ocl_tracks_step_from (attached, self->attached);
  if (tracks && motion.sequence == 0)
    motion.found = FALSE;
  if (attached && !tracks)
    tracks = ocl_keypoints_ref (attached);

  if (motion.found || tracks)
    g_clear_pointer (&self->tracker, ocl_scene_tracker_free);
  if (motion.found || discontinuous)
    ocl_background_clear (&self->background);
  if (motion.found || is_resized || !params->locks)
    g_clear_pointer (&self->lock, ocl_view_lock_free);
  if (discontinuous)
    g_clear_pointer (&self->limits, ocl_buffer_unref);

  *frame = (OclPathFrame){ .continues = !discontinuous,
                           .motion = motion.matrix,
                           .interval = measure_interval (self, in, discontinuous) };
  if (motion.found)
    warn_if_lost (self, filter, FALSE);
  else if (!follow_tracks (self, filter, in, g_steal_pointer (&tracks), params, frame, error))
    return FALSE;

  g_clear_pointer (&self->attached, ocl_keypoints_unref);
  self->attached = g_steal_pointer (&attached);
  self->sequence = motion.sequence;
  self->pts = GST_BUFFER_PTS (in->buffer);
  self->width = in->layout.width;
  self->height = in->layout.height;
  self->interval = frame->interval;
  if (!frame->continues)
    GST_CL_DEBUG (filter, "starts a new path at %" GST_TIME_FORMAT, GST_TIME_ARGS (self->pts));
  return TRUE;
}

void
gst_cl_scene_analysis_clear (GstClSceneAnalysis *self)
{
  g_clear_pointer (&self->tracker, ocl_scene_tracker_free);
  g_clear_pointer (&self->lock, ocl_view_lock_free);
  g_clear_pointer (&self->limits, ocl_buffer_unref);
  g_clear_pointer (&self->attached, ocl_keypoints_unref);
  ocl_background_clear (&self->background);
  *self = (GstClSceneAnalysis){ 0 };
}
