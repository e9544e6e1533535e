#include "gst/base/gstclfilter.h"
#include "gst/base/gstclmetas.h"
#include "gst/elements/gstclelements.h"
#include "opencl/geometry/tags/tagmarks.h"
#include "opencl/ops/output/overlay.h"
#include "opencl/ops/pixels/copy.h"

#include <math.h>

#define MAX_TRAIL 1000

/* The palette has the eight colours for ids or ages, and then the property color, which is on top.
 */
#define N_SHADES 8
#define OWN_COLOR N_SHADES
#define RED 0
#define GREEN 4
#define BLUE 7

typedef enum { COLOR_BY_NONE, COLOR_BY_ID, COLOR_BY_AGE, COLOR_BY_INLIER } ColorBy;
typedef enum { POINTS_ALL, POINTS_INLIERS, POINTS_NONE } Points;

typedef struct {
  guint color;
  int radius, trail;
  ColorBy color_by;
  Points points;
  gboolean labels;
} Settings;

G_DECLARE_FINAL_TYPE (GstClKeypointOverlay, gst_cl_keypoint_overlay, GST, CL_KEYPOINT_OVERLAY,
                      GstClFilter)

struct _GstClKeypointOverlay {
  GstClFilter parent;
  Settings settings;
  GQueue history; /* The OclKeypoints of the frames before, the newest first. */
};

G_DEFINE_TYPE (GstClKeypointOverlay, gst_cl_keypoint_overlay, GST_TYPE_CL_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clkeypointoverlay, "clkeypointoverlay", GST_RANK_NONE,
                             gst_cl_keypoint_overlay_get_type ())

static GST_CL_DEFINE_ENUM (get_color_by_type, "GstClKeypointOverlayColorBy",
                           { COLOR_BY_NONE, "All marks have the property color", "none" },
                           { COLOR_BY_ID, "Each track keeps one of eight colours", "id" },
                           { COLOR_BY_AGE, "New tracks are red, and turn blue as they age", "age" },
                           { COLOR_BY_INLIER, "The outliers of clmotion are red", "inlier" });

static GST_CL_DEFINE_ENUM (
    get_points_type, "GstClKeypointOverlayPoints", { POINTS_ALL, "Every point", "all" },
    { POINTS_INLIERS, "All but the outliers of clmotion", "inliers" },
    { POINTS_NONE, "No point, only the outlines of pictures and tags that were found", "none" });

#define FIELD(name) .offset = offsetof (Settings, name)

static const GstClSetting settings_table[] = {
  { "color", "The colour of the marks, as 0xAARRGGBB. They are opaque, whatever AA is",
    GST_CL_SETTING_UINT, FIELD (color), .initial = 0xff00ff00 },
  { "radius", "The radius of the ring around a point that has no size of its own, in pixels",
    GST_CL_SETTING_INT, FIELD (radius), .initial = 3, .highest = OCL_MAX_RADIUS },
  { "trail", "The number of frames of each track's path to draw", GST_CL_SETTING_INT, FIELD (trail),
    .initial = 1, .highest = MAX_TRAIL },
  { "color-by", "What decides a point's colour", GST_CL_SETTING_ENUM, FIELD (color_by),
    .enum_type = get_color_by_type },
  { "points", "Which points to draw", GST_CL_SETTING_ENUM, FIELD (points),
    .enum_type = get_points_type },
  { "labels", "Write each track's id beside it", GST_CL_SETTING_BOOLEAN, FIELD (labels) },
  { 0 },
};

static void
make_palette (guint own_color, const GstClFrameInfo *info, OclPaletteEntry palette[N_SHADES + 1])
{
  const guint colors[] = { 0xff0000, 0xff8000, 0xffff00, 0x80ff00, 0x00ff80,
                           0x00ffff, 0x0080ff, 0x4040ff, own_color };
  OclColor from = ocl_color_full_range (3, G_MAXUINT8), to = gst_cl_frame_info_get_color (info);
  double matrix[3][3];

  ocl_color_get_matrix (&from, &to, matrix);
  for (gsize i = 0; i < G_N_ELEMENTS (colors); i++) {
    const double rgb[] = { (colors[i] >> 16) & 0xff, (colors[i] >> 8) & 0xff, colors[i] & 0xff };
    for (int c = 0; c < OCL_MAX_CHANNELS; c++) {
      palette[i].values[c] =
          c < ocl_color_count (&to)
              ? to.zero[c] + matrix[c][0] * rgb[0] + matrix[c][1] * rgb[1] + matrix[c][2] * rgb[2]
              : to.span[c];
    }
  }
}

static int
choose_color (const OclKeypoint *point, gboolean is_outlier, ColorBy color_by)
{
  switch (color_by) {
    case COLOR_BY_ID:
      return (int) (point->id % N_SHADES);
    case COLOR_BY_AGE:
      return point->age == 0 ? RED : (int) MIN (g_bit_storage (point->age), N_SHADES - 1);
    default:
      return color_by == COLOR_BY_INLIER && is_outlier ? RED : OWN_COLOR;
  }
}

/* @colors gets each track's colour plus one, by its id. */
static void
mark_points (GArray *marks, const OclKeypoints *keypoints, const Settings *settings,
             GHashTable *colors)
{
  const float *sizes = ocl_keypoints_get_column (keypoints, OCL_COLUMN_SIZE);
  const float *angles = ocl_keypoints_get_column (keypoints, OCL_COLUMN_ANGLE);
  const guint8 *inliers = ocl_keypoints_get_column (keypoints, OCL_COLUMN_INLIER);

  for (guint i = 0; i < keypoints->count; i++) {
    gboolean is_outlier = inliers && !inliers[i];
    if (settings->points == POINTS_NONE || (settings->points == POINTS_INLIERS && is_outlier))
      continue;

    OclKeypoint *p = &keypoints->points[i];
    int color = choose_color (p, is_outlier, settings->color_by);
    float radius = sizes && sizes[i] >= 0 ? rintf (MIN (sizes[i] / 2, OCL_MAX_RADIUS))
                                          : (float) settings->radius;
    OclMark ring = { p->x,         p->y, settings->trail ? -p->dx : 0, settings->trail ? -p->dy : 0,
                     (int) radius, color };

    g_array_append_val (marks, ring);
    if (angles)
      ocl_marks_add_line (marks, p->x, p->y, radius * (float) cos (angles[i] * G_PI / 180),
                          radius * (float) sin (angles[i] * G_PI / 180), color);
    if (p->id > 0 && settings->labels)
      ocl_marks_add_number (marks, p->x + radius + 3, p->y - 4, p->id, 1, color);
    if (p->id > 0 && settings->trail > 1)
      g_hash_table_insert (colors, &p->id, GINT_TO_POINTER (color + 1));
  }
}

/* A trail is the earlier steps of a track that still lives. */
static void
mark_trails (GArray *marks, const GQueue *history, int trail, GHashTable *colors)
{
  for (const GList *link = history->head; link && --trail > 0; link = link->next) {
    const OclKeypoints *earlier = link->data;
    for (const OclKeypoint *p = earlier->points; p < earlier->points + earlier->count; p++) {
      int color = GPOINTER_TO_INT (g_hash_table_lookup (colors, &p->id)) - 1;
      float x = rintf (p->x), y = rintf (p->y);
      /* Both ends are rounded, so that the steps meet. */
      if (color >= 0)
        ocl_marks_add_line (marks, x, y, rintf (p->x - p->dx) - x, rintf (p->y - p->dy) - y, color);
    }
  }
}

static gboolean
mark_reference (GArray *marks, const GstClFrame *frame, GError **error)
{
  OclMotion motion = { 0 };

  if (gst_cl_motion_meta_peek (frame->buffer) && !gst_cl_frame_get_motion (frame, &motion, error))
    return FALSE;
  if (motion.found && ocl_motion_model_is_planar (motion.model) && motion.reference_width > 0)
    ocl_marks_add_outline (marks, &motion.matrix, motion.reference_width, motion.reference_height,
                           OWN_COLOR);
  return TRUE;
}

static gboolean
mark_tags (GArray *marks, const GstClFrame *frame, GError **error)
{
  gboolean has_camera = gst_cl_camera_meta_peek (frame->buffer) != NULL;
  OclCamera camera;

  if (!gst_cl_tag_meta_peek (frame->buffer))
    return TRUE;
  g_autoptr (GArray) tags = gst_cl_frame_get_tags (frame, error);
  if (!tags || (has_camera && !gst_cl_frame_get_camera (frame, &camera, error)))
    return FALSE;

  for (guint i = 0; i < tags->len; i++)
    ocl_tag_add_marks (marks, &g_array_index (tags, OclTag, i), has_camera ? &camera : NULL,
                       (OclTagColors){ OWN_COLOR, { RED, GREEN, BLUE } });
  return TRUE;
}

static gboolean
draw (GstClFilter *filter, GstClFrame *in, const GArray *marks, guint color, GstBuffer **out,
      GError **error)
{
  /* With nothing to draw, only a frame that may lack the default layout needs a copy. */
  if (marks->len == 0 && !gst_buffer_get_video_meta (in->buffer) &&
      !gst_buffer_get_video_crop_meta (in->buffer))
    return TRUE;

  OclQueue *queue = in->context->queue;
  const OclImage *image = gst_cl_frame_read (in, OCL_ALL_CHANNELS, error);
  OclPaletteEntry palette[N_SHADES + 1];
  OclImage canvas;

  make_palette (color, in->info, palette);
  *out = image ? gst_cl_filter_new_output (filter, in, &canvas, error) : NULL;
  return *out && ocl_copy (queue, image, &canvas, error) &&
         ocl_overlay_draw (queue, &canvas, (OclMark *) marks->data, marks->len, palette,
                           G_N_ELEMENTS (palette), error);
}

static void
trim_history (GstClKeypointOverlay *self, int length)
{
  while ((int) self->history.length > MAX (length, 0))
    ocl_keypoints_unref (g_queue_pop_tail (&self->history));
}

static gboolean
gst_cl_keypoint_overlay_process (GstClFilter *filter, GstClFrame *in, GstBuffer **out,
                                 GError **error)
{
  GstClKeypointOverlay *self = GST_CL_KEYPOINT_OVERLAY (filter);
  g_autoptr (GArray) marks = g_array_new (FALSE, FALSE, sizeof (OclMark));
  g_autoptr (GHashTable) colors = g_hash_table_new (g_int64_hash, g_int64_equal);
  Settings settings;

  if (!gst_cl_settings_read (filter, &settings, sizeof settings, error))
    return FALSE;
  g_autoptr (OclKeypoints) keypoints = gst_cl_keypoint_meta_peek (in->buffer)
                                           ? gst_cl_frame_get_keypoints (in, error)
                                           : ocl_keypoints_new (NULL, 0, 0, 0);
  if (!keypoints || !mark_reference (marks, in, error) || !mark_tags (marks, in, error))
    return FALSE;

  mark_points (marks, keypoints, &settings, colors);
  mark_trails (marks, &self->history, settings.trail, colors);
  GST_CL_LOG (self, "%u keypoints, %u marks", keypoints->count, marks->len);
  if (!draw (filter, in, marks, settings.color, out, error))
    return FALSE;

  g_queue_push_head (&self->history, g_steal_pointer (&keypoints));
  trim_history (self, settings.trail - 1);
  return TRUE;
}

/* An application's own tracks may use their ids again after a seek. */
static gboolean
gst_cl_keypoint_overlay_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP || GST_EVENT_TYPE (event) == GST_EVENT_CAPS)
    trim_history (GST_CL_KEYPOINT_OVERLAY (trans), 0);
  return GST_BASE_TRANSFORM_CLASS (gst_cl_keypoint_overlay_parent_class)->sink_event (trans, event);
}

static gboolean
gst_cl_keypoint_overlay_stop (GstBaseTransform *trans)
{
  trim_history (GST_CL_KEYPOINT_OVERLAY (trans), 0);
  return TRUE;
}

static void
gst_cl_keypoint_overlay_class_init (GstClKeypointOverlayClass *klass)
{
  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "OpenCL keypoint overlay", "Filter/Effect/Video",
      "Draws the attached keypoints and tags, the trails of tracks, and "
      "the outline of a picture that was found",
      GST_CL_AUTHORS);
  gst_cl_filter_class_add_pads (klass, GST_CL_VIDEO_CAPS);
  gst_cl_settings_install (klass, settings_table, offsetof (GstClKeypointOverlay, settings));
  GST_BASE_TRANSFORM_CLASS (klass)->sink_event = gst_cl_keypoint_overlay_sink_event;
  GST_BASE_TRANSFORM_CLASS (klass)->stop = gst_cl_keypoint_overlay_stop;
  GST_CL_FILTER_CLASS (klass)->process = gst_cl_keypoint_overlay_process;
}

static void
gst_cl_keypoint_overlay_init (GstClKeypointOverlay *self)
{
}
