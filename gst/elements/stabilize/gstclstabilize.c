#include "gst/base/gstclmetas.h"
#include "gst/base/gstcltracking.h"
#include "gst/base/gstclwarping.h"
#include "gst/cl/gstcllog-private.h"
#include "gst/elements/gstclelements.h"
#include "opencl/geometry/keypoints/steps.h"
#include "opencl/geometry/stabilize/background.h"
#include "opencl/geometry/stabilize/path.h"
#include "opencl/ops/stabilize/scenetracker.h"

/* A cut or a blur hides the motion of a few frames. So many in a row have another cause. */
#define LOST_FRAMES 25

typedef struct {
  double zoom;
  int lookahead;
  OclPathMode mode;
  OclWarpMethod method;
} Settings;

G_DECLARE_FINAL_TYPE (GstClStabilize, gst_cl_stabilize, GST, CL_STABILIZE, GstClFilter)

struct _GstClStabilize {
  GstClFilter parent;
  Settings settings;

  /* These follow the frames that arrive. */
  OclSceneTracker *tracker;    /* NULL while the frames bring their own tracks or motion. */
  OclKeypoints *last_attached; /* The previous frame's tracks, if it brought any. */
  OclBackground background;
  GstClockTime last_pts;
  int width, height;
  guint n_lost; /* Frames in a row that had points but no motion. It stops at LOST_FRAMES. */

  OclPath *path; /* NULL before the first frame. */

  /* How the last frame that left was warped. It has no width before the first. */
  OclMapping last_mapping;
};

G_DEFINE_TYPE (GstClStabilize, gst_cl_stabilize, GST_TYPE_CL_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clstabilize, "clstabilize", GST_RANK_NONE,
                             gst_cl_stabilize_get_type ())

static GST_CL_DEFINE_ENUM (get_mode_type, "GstClStabilizeMode",
                           { OCL_PATH_SMOOTH, "Remove shake and follow deliberate pans", "smooth" },
                           { OCL_PATH_LOCK, "Hold the first view, as a tripod would", "lock" });

#define FIELD(name) .offset = offsetof (Settings, name)

static const GstClSetting settings_table[] = {
  { "zoom", "The fixed enlargement that gives the picture room to move", GST_CL_SETTING_DOUBLE,
    FIELD (zoom), .initial = 1.1, .lowest = 1, .highest = 4 },
  { "lookahead", "The number of frames to hold back, which adds latency and steadies better",
    GST_CL_SETTING_INT, FIELD (lookahead), .initial = 15, .highest = OCL_PATH_MAX_LOOKAHEAD },
  { "mode", "Which motion to remove", GST_CL_SETTING_ENUM, FIELD (mode),
    .enum_type = get_mode_type },
  GST_CL_WARP_METHOD_SETTING (offsetof (Settings, method)),
  { 0 },
};

static guint
gst_cl_stabilize_get_delay (GstClFilter *filter)
{
  Settings settings;

  return gst_cl_settings_read (filter, &settings, sizeof settings, NULL) ? settings.lookahead : 0;
}

/* Reads the attached motion if it is a planar one from the previous frame, and the attached
 * keypoints if they are tracks. */
static gboolean
read_attached (const GstClFrame *in, OclMotion *motion, OclKeypoints **tracks, GError **error)
{
  if (gst_cl_motion_meta_peek (in->buffer) && !gst_cl_frame_get_motion (in, motion, error))
    return FALSE;
  motion->found &= ocl_motion_model_is_planar (motion->model) && motion->reference_width == 0;
  if (!gst_cl_keypoint_meta_peek (in->buffer))
    return TRUE;

  g_autoptr (OclKeypoints) keypoints = gst_cl_frame_get_keypoints (in, error);
  if (!keypoints)
    return FALSE;
  if (keypoints->count > 0 && keypoints->points[0].id != 0)
    *tracks = g_steal_pointer (&keypoints);
  return TRUE;
}

static OclKeypoints *
track (GstClStabilize *self, GstClFrame *in, gboolean discontinuous, GError **error)
{
  OclTrackParams params = ocl_scene_tracker_get_params (in->layout.width, in->layout.height);
  g_auto (OclPyramid) pyramid = { 0 };
  OclTrackerFrame frame = { .pyramid = &pyramid,
                            .discontinuous = discontinuous,
                            .time = GST_BUFFER_PTS (in->buffer) };

  if (!self->tracker)
    self->tracker = ocl_scene_tracker_new (in->context->queue);
  return gst_cl_frame_get_track_pyramid (in, &params, &pyramid, error)
             ? ocl_scene_tracker_update (self->tracker, &frame, error)
             : NULL;
}

/* Without this, a video that cannot be steadied would just come out enlarged. Blank frames have no
 * points, and nothing to steady. */
static void
warn_if_lost (GstClStabilize *self, const OclKeypoints *tracks)
{
  if (self->n_lost == LOST_FRAMES)
    return;
  self->n_lost = self->background.found || !tracks || tracks->count == 0 ? 0 : self->n_lost + 1;
  if (self->n_lost == LOST_FRAMES)
    GST_ELEMENT_WARNING (
        self, STREAM, FAILED,
        ("No motion was found in %d frames in a row, so they are not steadied. %s", LOST_FRAMES,
         self->tracker ? "For a dim, 10-bit, 12-bit or thermal camera, put \"clequalize "
                         "method=stretch\" first."
                       : "Too few of the attached tracks agree. Attach more, or none."),
        (NULL));
}

static gboolean
gst_cl_stabilize_analyze (GstClFilter *filter, GstClFrame *in, GError **error)
{
  GstClStabilize *self = GST_CL_STABILIZE (filter);
  gboolean discontinuous = in->layout.width != self->width || in->layout.height != self->height ||
                           gst_cl_buffer_ends_tracks (in->buffer, &filter->parent.segment,
                                                      self->last_pts, GST_CL_DEFAULT_MAX_GAP);
  g_autoptr (OclKeypoints) attached = NULL, tracks = NULL;
  OclMotion motion = { 0 };

  if (!gst_cl_frame_check_size (in, error) || !read_attached (in, &motion, &attached, error))
    return FALSE;
  /* After dropped or repeated frames, the attached steps and motion start at another frame. */
  if (attached && self->last_attached)
    tracks = ocl_tracks_step_from (attached, self->last_attached);
  if (attached && !tracks && !motion.found)
    tracks = ocl_keypoints_ref (attached);
  if (motion.found || tracks)
    g_clear_pointer (&self->tracker, ocl_scene_tracker_free);
  else if (!(tracks = track (self, in, discontinuous, error)))
    return FALSE;

  OclBackground background = tracks ? ocl_background_follow (&self->background, tracks)
                                    : (OclBackground){ TRUE, motion.matrix, NULL };
  ocl_background_clear (&self->background);
  self->background = background;
  g_clear_pointer (&self->last_attached, ocl_keypoints_unref);
  self->last_attached = g_steal_pointer (&attached);
  self->last_pts = GST_BUFFER_PTS (in->buffer);
  self->width = in->layout.width;
  self->height = in->layout.height;

  gboolean continues = background.found && !discontinuous;
  if (tracks)
    GST_CL_LOG (self, "%u of %u %s tracks move with the background",
                background.ids ? background.ids->len : 0, tracks->count,
                self->tracker ? "own" : "attached");
  warn_if_lost (self, tracks);
  if (!continues)
    GST_CL_DEBUG (self, "starts a new path at %" GST_TIME_FORMAT, GST_TIME_ARGS (self->last_pts));
  if (!self->path)
    self->path = ocl_path_new ();
  ocl_path_push (self->path, continues ? &background.motion : NULL);
  return TRUE;
}

static gboolean
gst_cl_stabilize_process (GstClFilter *filter, GstClFrame *in, GstBuffer **out, GError **error)
{
  GstClStabilize *self = GST_CL_STABILIZE (filter);
  Settings settings;
  OclMapping mapping;

  if (!gst_cl_settings_read (self, &settings, sizeof settings, error))
    return FALSE;

  OclPathParams params = { settings.mode, in->layout.width, in->layout.height, settings.zoom };
  ocl_mapping_from_matrix (&mapping, ocl_path_plan (self->path, &params), params.width,
                           params.height);

  /* At the very edge, interpolation reaches for a pixel beyond it, which must add no colour. */
  GstClWarpStyle style = { .method = settings.method, .border = OCL_BORDER_REPLICATE };
  gboolean has_earlier =
      self->last_mapping.width == params.width && self->last_mapping.height == params.height;
  *out = gst_cl_filter_warp (filter, in, &mapping, has_earlier ? &self->last_mapping : NULL, &style,
                             error);
  if (!*out)
    return FALSE;
  ocl_path_pop (self->path);
  self->last_mapping = mapping;
  return TRUE;
}

static void
gst_cl_stabilize_reset (GstClFilter *filter)
{
  GstClStabilize *self = GST_CL_STABILIZE (filter);

  g_clear_pointer (&self->tracker, ocl_scene_tracker_free);
  g_clear_pointer (&self->path, ocl_path_free);
  g_clear_pointer (&self->last_attached, ocl_keypoints_unref);
  ocl_background_clear (&self->background);
  self->width = self->last_mapping.width = 0;
  self->n_lost = 0;
}

static void
gst_cl_stabilize_class_init (GstClStabilizeClass *klass)
{
  GstClFilterClass *filter_class = GST_CL_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "OpenCL video stabiliser", "Filter/Effect/Video",
      "Removes camera shake from a video or a live camera, in one pass", GST_CL_AUTHORS);
  gst_cl_filter_class_add_pads (klass, GST_CL_VIDEO_CAPS);
  gst_cl_settings_install (klass, settings_table, offsetof (GstClStabilize, settings));
  filter_class->get_delay = gst_cl_stabilize_get_delay;
  filter_class->analyze = gst_cl_stabilize_analyze;
  filter_class->process = gst_cl_stabilize_process;
  filter_class->reset = gst_cl_stabilize_reset;
}

static void
gst_cl_stabilize_init (GstClStabilize *self)
{
}
