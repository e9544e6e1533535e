#include "gst/base/gstclfilter.h"
#include "gst/base/gstclmetas.h"
#include "gst/cl/gstclpyramidmeta-private.h"
#include "gst/elements/gstclelements.h"
#include "opencl/ops/harris.h"
#include "opencl/ops/subpixel.h"

typedef struct {
  OclScore method;
  int gradient_size, block_size;
  OclBorder border;
  int border_value;
  double sensitivity, threshold, quality, min_distance;
  int max_corners, cell_corners, levels;
  GstClList roi, grid;
  gboolean subpixel, post_messages;
} Settings;

G_DECLARE_FINAL_TYPE (GstClHarris, gst_cl_harris, GST, CL_HARRIS, GstClFilter)

struct _GstClHarris {
  GstClFilter parent;
  Settings settings;
  OclHarris *harris;
};

G_DEFINE_TYPE (GstClHarris, gst_cl_harris, GST_TYPE_CL_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clharris, "clharris", GST_RANK_NONE, gst_cl_harris_get_type ())

static GST_CL_DEFINE_ENUM (get_method_type, "GstClHarrisMethod",
                           { OCL_SCORE_HARRIS, "Harris and Stephens", "harris" },
                           { OCL_SCORE_MIN_EIGEN, "The smaller eigenvalue (Shi and Tomasi)",
                             "min-eigen" });

#define FIELD(name) .offset = offsetof (Settings, name)

static const GstClSetting settings_table[] = {
  { "method", "How a pixel is scored", GST_CL_SETTING_ENUM, FIELD (method),
    .enum_type = get_method_type },
  { "gradient-size", "The side of the Sobel filter: 3, 5 or 7", GST_CL_SETTING_INT,
    FIELD (gradient_size), .initial = 3, .lowest = 3, .highest = 7, .odd = TRUE },
  { "block-size", "The side of the window that gradients are summed over: 3, 5 or 7",
    GST_CL_SETTING_INT, FIELD (block_size), .initial = 3, .lowest = 3, .highest = 7, .odd = TRUE },
  { "sensitivity", "k in Harris's score, 0 to 1; 0.04 to 0.15 is usual", GST_CL_SETTING_DOUBLE,
    FIELD (sensitivity), .initial = 0.04, .highest = 1 },
  { "threshold", "A corner's score is above this", GST_CL_SETTING_DOUBLE, FIELD (threshold),
    .lowest = -G_MAXFLOAT, .highest = G_MAXFLOAT },
  { "quality", "A corner's score is above this share of the best in roi, 0 to 1; 0 is off",
    GST_CL_SETTING_DOUBLE, FIELD (quality), .initial = 0.01, .highest = 1 },
  { "min-distance", "Pixels between corners, 0 or more", GST_CL_SETTING_DOUBLE,
    FIELD (min_distance), .initial = 10, .highest = G_MAXFLOAT },
  { "max-corners", "Keep the strongest so many of each level; 0 is all", GST_CL_SETTING_INT,
    FIELD (max_corners), .highest = G_MAXINT },
  { "roi", "<x,y,width,height> to search; empty is the whole frame", GST_CL_SETTING_INTEGERS,
    FIELD (roi), GST_CL_ROI_SETTING },
  { "grid", "<columns,rows> to cut the frame into, for cell-corners; empty is off",
    GST_CL_SETTING_INTEGERS, FIELD (grid), .lowest = 1, .highest = OCL_MAX_SIDE, .length = 2 },
  { "cell-corners", "The most corners that a cell of the grid keeps; 0 is all", GST_CL_SETTING_INT,
    FIELD (cell_corners), .highest = G_MAXINT },
  { "subpixel", "Refine positions to a fraction of a pixel", GST_CL_SETTING_BOOLEAN,
    FIELD (subpixel) },
  { "levels", "Search so many levels of the pyramid that clpyramid attached, 1 to 16",
    GST_CL_SETTING_INT, FIELD (levels), .initial = 1, .lowest = 1, .highest = OCL_MAX_LEVELS },
  { "border", "What lies outside the picture", GST_CL_SETTING_ENUM, FIELD (border),
    .enum_type = gst_cl_border_get_type },
  { "border-value", "For border=constant, 0 to 255", GST_CL_SETTING_INT, FIELD (border_value),
    .highest = G_MAXUINT8 },
  { "post-messages", "Post an element message with each frame's keypoints", GST_CL_SETTING_BOOLEAN,
    FIELD (post_messages) },
  { 0 },
};

static OclHarrisParams
get_params (const Settings *s, OclRect area)
{
  return (OclHarrisParams){
    .method = s->method,
    .gradient_size = s->gradient_size,
    .block_size = s->block_size,
    .border = s->border,
    .border_value = s->border_value,
    .sensitivity = (float) s->sensitivity,
    .threshold = (float) s->threshold,
    .quality = (float) s->quality,
    .area = area,
    .selection = { s->min_distance, s->max_corners, (int) s->grid.items[0], (int) s->grid.items[1],
                   s->cell_corners },
  };
}

static gboolean
search (GstClHarris *self, const OclImage *gray, const Settings *settings, OclRect area,
        GArray *keypoints, GError **error)
{
  OclQueue *queue = gst_cl_element_get_queue (self);
  OclHarrisParams params = get_params (settings, area);
  guint first = keypoints->len;

  if (!self->harris)
    self->harris = ocl_harris_new (queue);
  if (!ocl_harris_find (self->harris, gray, &params, keypoints, error))
    return FALSE;
  return !settings->subpixel || keypoints->len == first ||
         ocl_subpixel_refine (queue, gray, &g_array_index (keypoints, OclKeypoint, first),
                              keypoints->len - first, error);
}

/* The level's pixels that lie in @roi, and far enough from those that an undefined border spoiled.
 */
static OclRect
get_level_area (const OclLevel *level, int n, OclRect roi, const Settings *settings)
{
  int left = ocl_divide_up (roi.x - level->origin_x, 1 << n),
      right = ocl_divide_up (roi.x + roi.width - level->origin_x, 1 << n);
  int top = ocl_divide_up (roi.y - level->origin_y, 1 << n),
      bottom = ocl_divide_up (roi.y + roi.height - level->origin_y, 1 << n);
  OclRect valid = level->valid;
  int margin = ocl_rect_equal (valid, ocl_image_get_rect (&level->image))
                   ? 0
                   : ocl_harris_get_reach (settings->gradient_size, settings->block_size);

  return ocl_rect_intersect ((OclRect){ left, top, right - left, bottom - top },
                             (OclRect){ valid.x + margin, valid.y + margin,
                                        valid.width - 2 * margin, valid.height - 2 * margin });
}

static gboolean
search_level (GstClHarris *self, const GstClLevels *attached, int n, const Settings *settings,
              OclRect roi, GArray *keypoints, GError **error)
{
  const OclLevel *level = &attached->pyramid.levels[n];
  g_auto (OclImage) gray = { 0 };
  guint first = keypoints->len;

  if (!gst_cl_get_luma (gst_cl_element_get_queue (self), &self->parent.in_info, &level->image,
                        &gray, error) ||
      !search (self, &gray, settings, get_level_area (level, n, roi, settings), keypoints, error))
    return FALSE;

  for (guint i = first; i < keypoints->len; i++) {
    OclKeypoint *point = &g_array_index (keypoints, OclKeypoint, i);
    point->x = point->x * (float) (1 << n) + (float) level->origin_x;
    point->y = point->y * (float) (1 << n) + (float) level->origin_y;
    point->level = n;
  }
  return TRUE;
}

static int
compare_strength (gconstpointer first, gconstpointer second)
{
  const OclKeypoint *a = first, *b = second;
  return (a->strength < b->strength) - (a->strength > b->strength);
}

static gboolean
find_corners (GstClHarris *self, GstClFrame *in, const Settings *settings, GArray *keypoints,
              GError **error)
{
  const GstClLevels *attached = gst_cl_pyramid_meta_find (in);
  int n_levels = attached ? attached->pyramid.n_levels : 1;
  OclRect roi;

  if (settings->levels > n_levels) {
    g_set_error (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
                 "The property levels is %d, but the frame has %d. Put \"clpyramid levels=%d\" "
                 "first, with nothing after it that changes the frame.",
                 settings->levels, n_levels, settings->levels);
    return FALSE;
  }
  if (!gst_cl_list_get_roi (&settings->roi, &in->layout, &roi, error))
    return FALSE;

  const OclImage *gray = gst_cl_levels_are_gray (attached) ? &attached->pyramid.levels[0].image
                                                           : gst_cl_frame_read_luma (in, error);
  gboolean ok = gray && search (self, gray, settings, roi, keypoints, error);
  for (int n = 1; ok && n < settings->levels; n++)
    ok = search_level (self, attached, n, settings, roi, keypoints, error);

  /* The sort is stable, so of equal scores the finer level stays first. */
  if (settings->levels > 1)
    g_array_sort (keypoints, compare_strength);
  return ok;
}

static gboolean
gst_cl_harris_process (GstClFilter *filter, GstClFrame *in, GstBuffer **out, GError **error)
{
  GstClHarris *self = GST_CL_HARRIS (filter);
  g_autoptr (GArray) keypoints = g_array_new (FALSE, FALSE, sizeof (OclKeypoint));
  Settings settings;

  if (!gst_cl_settings_read (self, &settings, sizeof settings, error) ||
      !find_corners (self, in, &settings, keypoints, error))
    return FALSE;

  g_autoptr (OclKeypoints) corners = ocl_keypoints_new (
      (OclKeypoint *) keypoints->data, keypoints->len, in->layout.width, in->layout.height);
  if (!gst_cl_frame_set_keypoints (in, corners, error))
    return FALSE;
  if (settings.post_messages)
    gst_cl_post_meta (self, &filter->parent.segment, in->buffer,
                      gst_cl_keypoint_meta_peek (in->buffer));
  return TRUE;
}

static gboolean
gst_cl_harris_stop (GstBaseTransform *trans)
{
  g_clear_pointer (&GST_CL_HARRIS (trans)->harris, ocl_harris_free);
  return TRUE;
}

static void
gst_cl_harris_class_init (GstClHarrisClass *klass)
{
  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "OpenCL corner detector", "Filter/Analyzer/Video",
      "Finds Harris or Shi-Tomasi corners and attaches them to the frame", GST_CL_AUTHORS);
  gst_cl_filter_class_add_pads (klass, GST_CL_VIDEO_CAPS);
  gst_cl_settings_install (klass, settings_table, offsetof (GstClHarris, settings));
  GST_BASE_TRANSFORM_CLASS (klass)->stop = gst_cl_harris_stop;
  GST_CL_FILTER_CLASS (klass)->annotates = TRUE;
  GST_CL_FILTER_CLASS (klass)->process = gst_cl_harris_process;
}

static void
gst_cl_harris_init (GstClHarris *self)
{
}
