#include "opencl/ops/matching/orb.h"

#include "gst/base/gstcldetector.h"
#include "gst/base/gstclmetas.h"
#include "gst/elements/gstclelements.h"

typedef struct {
  int max_features, levels, fast_threshold, cell_features;
  double scale_factor;
  GstClList roi, grid;
  gboolean detect, post_messages;
} Settings;

G_DECLARE_FINAL_TYPE (GstClOrb, gst_cl_orb, GST, CL_ORB, GstClDetector)

struct _GstClOrb {
  GstClDetector parent;
  Settings settings;
  OclOrb *orb;
};

G_DEFINE_TYPE (GstClOrb, gst_cl_orb, GST_TYPE_CL_DETECTOR)
GST_ELEMENT_REGISTER_DEFINE (clorb, "clorb", GST_RANK_NONE, gst_cl_orb_get_type ())

#define FIELD(name) .offset = offsetof (Settings, name)

static const GstClSetting settings_table[] = {
  { "max-features", "The most features to keep of a frame; 0 keeps all", GST_CL_SETTING_INT,
    FIELD (max_features), .initial = 500, .highest = G_MAXINT },
  { "levels", "The number of scales to search", GST_CL_SETTING_INT, FIELD (levels), .initial = 8,
    .lowest = 1, .highest = OCL_ORB_MAX_LEVELS },
  { "scale-factor", "The size of each level divided by that of the next", GST_CL_SETTING_DOUBLE,
    FIELD (scale_factor), .initial = 1.2, .lowest = 1.01, .highest = 4 },
  { "fast-threshold", "A corner differs from its surroundings by more than this many gray levels",
    GST_CL_SETTING_INT, FIELD (fast_threshold), .initial = 20, .highest = G_MAXUINT8 - 1 },
  { "roi", "The area to search, as <x,y,width,height>; empty is the whole frame",
    GST_CL_SETTING_INTEGERS, FIELD (roi), GST_CL_ROI_SETTING },
  { "grid", "Cut the frame into <columns,rows> cells for cell-features; empty is off",
    GST_CL_SETTING_INTEGERS, FIELD (grid), .lowest = 1, .highest = OCL_ORB_MAX_GRID, .length = 2 },
  { "cell-features", "The most features that a cell of the grid keeps; 0 keeps all",
    GST_CL_SETTING_INT, FIELD (cell_features), .highest = G_MAXINT },
  { "detect", "Find new features; if false, describe the keypoints that are already attached",
    GST_CL_SETTING_BOOLEAN, FIELD (detect), .initial = TRUE },
  { "post-messages", "Post an element message with each frame's keypoints", GST_CL_SETTING_BOOLEAN,
    FIELD (post_messages) },
  { 0 },
};

static OclKeypoints *
gst_cl_orb_detect (GstClDetector *detector, GstClFrame *frame, const OclImage *mask, gboolean *post,
                   GError **error)
{
  GstClOrb *self = GST_CL_ORB (detector);
  Settings settings;

  if (!gst_cl_settings_read (self, &settings, sizeof settings, error))
    return NULL;
  if (settings.cell_features > 0 && settings.grid.length == 0) {
    g_set_error (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
                 "The property cell-features needs grid, which is empty. Set it to "
                 "<columns,rows>, such as grid=\"<8,6>\".");
    return NULL;
  }
  *post = settings.post_messages;

  OclOrbParams params = { .levels = settings.levels,
                          .scale_factor = settings.scale_factor,
                          .max_features = settings.max_features,
                          .fast_threshold = settings.fast_threshold,
                          .mask = mask,
                          .grid_columns = (int) settings.grid.items[0],
                          .grid_rows = (int) settings.grid.items[1],
                          .cell_features = settings.cell_features };
  const OclImage *gray = gst_cl_frame_read_luma (frame, error);
  if (!gray)
    return NULL;
  if (!self->orb)
    self->orb = ocl_orb_new (gst_cl_element_get_queue (self));

  if (!settings.detect) {
    g_autoptr (OclKeypoints) attached = gst_cl_frame_get_keypoints (frame, error);
    return attached ? ocl_orb_describe (self->orb, gray, &params, attached, error) : NULL;
  }
  return gst_cl_list_get_roi (&settings.roi, gray, &params.area, error)
             ? ocl_orb_find (self->orb, gray, &params, error)
             : NULL;
}

static gboolean
gst_cl_orb_stop (GstBaseTransform *trans)
{
  g_clear_pointer (&GST_CL_ORB (trans)->orb, ocl_orb_free);
  return TRUE;
}

static void
gst_cl_orb_class_init (GstClOrbClass *klass)
{
  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "OpenCL ORB feature detector", "Filter/Analyzer/Video",
      "Finds ORB features, which can be matched between pictures, and attaches them to the frame",
      GST_CL_AUTHORS);
  gst_cl_settings_install (klass, settings_table, offsetof (GstClOrb, settings));
  GST_BASE_TRANSFORM_CLASS (klass)->stop = gst_cl_orb_stop;
  GST_CL_DETECTOR_CLASS (klass)->detect = gst_cl_orb_detect;
}

static void
gst_cl_orb_init (GstClOrb *self)
{
}
