#include "gst/base/gstcldetector.h"
#include "gst/cl/gstclpyramidmeta-private.h"
#include "gst/elements/gstclelements.h"
#include "opencl/ops/corners/harris.h"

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

G_DECLARE_FINAL_TYPE (GstClHarris, gst_cl_harris, GST, CL_HARRIS, GstClDetector)

struct _GstClHarris {
  GstClDetector parent;
  Settings settings;
  OclHarris *harris;
};

G_DEFINE_TYPE (GstClHarris, gst_cl_harris, GST_TYPE_CL_DETECTOR)
GST_ELEMENT_REGISTER_DEFINE (clharris, "clharris", GST_RANK_NONE, gst_cl_harris_get_type ())

static GST_CL_DEFINE_ENUM (get_method_type, "GstClHarrisMethod",
                           { OCL_SCORE_HARRIS, "Harris and Stephens", "harris" },
                           { OCL_SCORE_MIN_EIGEN, "The smaller eigenvalue (Shi and Tomasi)",
                             "min-eigen" });

#define FIELD(name) .offset = offsetof (Settings, name)

static const GstClSetting settings_table[] = {
  { "method", "The score that corners are chosen by", GST_CL_SETTING_ENUM, FIELD (method),
    .enum_type = get_method_type },
  { "gradient-size", "The side of the Sobel filter", GST_CL_SETTING_INT, FIELD (gradient_size),
    .initial = 3, .lowest = 3, .highest = 7, .odd = TRUE },
  { "block-size", "The side of the window that gradients are summed over", GST_CL_SETTING_INT,
    FIELD (block_size), .initial = 3, .lowest = 3, .highest = 7, .odd = TRUE },
  { "sensitivity", "The constant k in Harris's score, usually 0.04 to 0.15", GST_CL_SETTING_DOUBLE,
    FIELD (sensitivity), .initial = 0.04, .highest = 1 },
  { "threshold", "A corner's score must be above this", GST_CL_SETTING_DOUBLE, FIELD (threshold),
    .lowest = -G_MAXFLOAT, .highest = G_MAXFLOAT },
  { "quality", "A corner's score must be above this fraction of the best score; 0 is off",
    GST_CL_SETTING_DOUBLE, FIELD (quality), .initial = 0.01, .highest = 1 },
  { "min-distance", "The least distance between two corners, in pixels", GST_CL_SETTING_DOUBLE,
    FIELD (min_distance), .initial = 10, .highest = G_MAXFLOAT },
  { "max-corners", "The most corners to keep of each level; 0 keeps all", GST_CL_SETTING_INT,
    FIELD (max_corners), .highest = G_MAXINT },
  { "roi", "The area to search, as <x,y,width,height>; empty is the whole frame",
    GST_CL_SETTING_INTEGERS, FIELD (roi), GST_CL_ROI_SETTING },
  { "grid", "Cut the frame into <columns,rows> cells for cell-corners; empty is off",
    GST_CL_SETTING_INTEGERS, FIELD (grid), .lowest = 1, .highest = OCL_MAX_SIDE, .length = 2 },
  { "cell-corners", "The most corners that a cell of the grid keeps; 0 keeps all",
    GST_CL_SETTING_INT, FIELD (cell_corners), .highest = G_MAXINT },
  { "subpixel", "Refine positions to a fraction of a pixel", GST_CL_SETTING_BOOLEAN,
    FIELD (subpixel) },
  { "levels", "The number of levels to search, of the pyramid that clpyramid attached",
    GST_CL_SETTING_INT, FIELD (levels), .initial = 1, .lowest = 1, .highest = OCL_MAX_LEVELS },
  { "border", "How pixels outside the picture are made up", GST_CL_SETTING_ENUM, FIELD (border),
    .enum_type = gst_cl_border_get_type },
  { "border-value", "The gray level outside the picture, for border=constant", GST_CL_SETTING_INT,
    FIELD (border_value), .highest = G_MAXUINT8 },
  { "post-messages", "Post an element message with each frame's keypoints", GST_CL_SETTING_BOOLEAN,
    FIELD (post_messages) },
  { 0 },
};

static OclHarrisParams
get_params (const Settings *s, OclRect area, OclCornerMask mask)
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
    .mask = mask,
    .subpixel = s->subpixel,
  };
}

/* The level's pixels that lie in @roi. If the pyramid was made with border=undefined, the pixels
 * whose scores would read its invalid edge are left out. */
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
              OclRect roi, const OclImage *mask, GArray *keypoints, GError **error)
{
  const OclLevel *level = &attached->pyramid.levels[n];
  g_auto (OclImage) gray = { 0 };
  guint first = keypoints->len;
  OclRect area = get_level_area (level, n, roi, settings);
  OclImage level_mask;

  if (area.width == 0)
    return TRUE;
  if (mask)
    level_mask = ocl_image_crop (mask, (OclRect){ level->origin_x, level->origin_y,
                                                  mask->width - level->origin_x,
                                                  mask->height - level->origin_y });

  OclHarrisParams params =
      get_params (settings, area, (OclCornerMask){ mask ? &level_mask : NULL, n });
  if (!gst_cl_get_luma (gst_cl_element_get_queue (self), &GST_CL_FILTER (self)->in_info,
                        &level->image, &gray, error) ||
      !ocl_harris_find (self->harris, &gray, &params, keypoints, error))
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
find_corners (GstClHarris *self, GstClFrame *in, const OclImage *mask, const Settings *settings,
              GArray *keypoints, GError **error)
{
  const GstClLevels *attached = gst_cl_pyramid_meta_find (in);
  int n_levels = attached ? attached->pyramid.n_levels : 1;
  OclRect roi;

  if (settings->cell_corners > 0 && settings->grid.length == 0)
    return GST_CL_SETTINGS_ERROR (error,
                                  "The property cell-corners needs grid, which is empty. Set "
                                  "it to <columns,rows>, such as grid=\"<8,6>\".");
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
  OclHarrisParams params = get_params (settings, roi, (OclCornerMask){ mask, 0 });
  gboolean ok = gray && ocl_harris_find (self->harris, gray, &params, keypoints, error);
  for (int n = 1; ok && n < settings->levels; n++)
    ok = search_level (self, attached, n, settings, roi, mask, keypoints, error);

  /* The sort is stable, so of equal scores the finer level stays first. */
  if (settings->levels > 1)
    g_array_sort (keypoints, compare_strength);
  return ok;
}

static OclKeypoints *
gst_cl_harris_detect (GstClDetector *detector, GstClFrame *frame, const OclImage *mask,
                      gboolean *post, GError **error)
{
  GstClHarris *self = GST_CL_HARRIS (detector);
  g_autoptr (GArray) corners = g_array_new (FALSE, FALSE, sizeof (OclKeypoint));
  Settings settings;

  if (!self->harris)
    self->harris = ocl_harris_new (gst_cl_element_get_queue (self));
  if (!gst_cl_settings_read (self, &settings, sizeof settings, error) ||
      !find_corners (self, frame, mask, &settings, corners, error))
    return NULL;

  *post = settings.post_messages;
  return ocl_keypoints_new ((OclKeypoint *) corners->data, corners->len, frame->layout.width,
                            frame->layout.height);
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
  gst_cl_settings_install (klass, settings_table, offsetof (GstClHarris, settings));
  GST_BASE_TRANSFORM_CLASS (klass)->stop = gst_cl_harris_stop;
  GST_CL_DETECTOR_CLASS (klass)->detect = gst_cl_harris_detect;
}

static void
gst_cl_harris_init (GstClHarris *self)
{
}
