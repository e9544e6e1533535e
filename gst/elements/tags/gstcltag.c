#include "gst/base/gstcldetector.h"
#include "gst/base/gstclmetas.h"
#include "gst/elements/gstclelements.h"
#include "opencl/ops/tags/tagsearch.h"

typedef struct {
  OclTagFamilyId family;
  int max_id, max_hamming;
  double size;
  GstClList roi;
  gboolean post_messages;
} Settings;

G_DECLARE_FINAL_TYPE (GstClTagDetector, gst_cl_tag_detector, GST, CL_TAG_DETECTOR, GstClDetector)

struct _GstClTagDetector {
  GstClDetector parent;
  Settings settings;
};

G_DEFINE_TYPE (GstClTagDetector, gst_cl_tag_detector, GST_TYPE_CL_DETECTOR)
GST_ELEMENT_REGISTER_DEFINE (cltag, "cltag", GST_RANK_NONE, gst_cl_tag_detector_get_type ())

static GST_CL_DEFINE_ENUM (get_family_type, "GstClTagFamily",
                           { OCL_TAG_36H11, "AprilTag with 6x6 bits and 587 ids", "tag36h11" },
                           { OCL_TAG_25H9, "AprilTag with 5x5 bits and 35 ids", "tag25h9" },
                           { OCL_TAG_16H5, "AprilTag with 4x4 bits and 30 ids", "tag16h5" },
                           { OCL_TAG_ARUCO_4X4, "OpenCV's DICT_4X4, up to 1000 ids", "aruco-4x4" },
                           { OCL_TAG_ARUCO_5X5, "OpenCV's DICT_5X5, up to 1000 ids", "aruco-5x5" },
                           { OCL_TAG_ARUCO_6X6, "OpenCV's DICT_6X6, up to 1000 ids", "aruco-6x6" },
                           { OCL_TAG_ARUCO_7X7, "OpenCV's DICT_7X7, up to 1000 ids", "aruco-7x7" });

#define FIELD(name) .offset = offsetof (Settings, name)

static const GstClSetting settings_table[] = {
  { "family", "The kind of marker to find", GST_CL_SETTING_ENUM, FIELD (family),
    .enum_type = get_family_type },
  { "max-id", "The highest id to find, such as 49 for a dictionary of 50; -1 finds all",
    GST_CL_SETTING_INT, FIELD (max_id), .initial = -1, .lowest = -1, .highest = G_MAXINT },
  { "max-hamming", "The most wrong bits to correct; -1 chooses by the family", GST_CL_SETTING_INT,
    FIELD (max_hamming), .initial = -1, .lowest = -1, .highest = 9 },
  { "size", "The side of the black square in metres, which gives each tag's pose; 0 gives none",
    GST_CL_SETTING_DOUBLE, FIELD (size), .highest = 1e6 },
  { "roi", "The area to search, as <x,y,width,height>; empty is the whole frame",
    GST_CL_SETTING_INTEGERS, FIELD (roi), GST_CL_ROI_SETTING },
  { "post-messages", "Post an element message with each frame's tags", GST_CL_SETTING_BOOLEAN,
    FIELD (post_messages) },
  { 0 },
};

static gboolean
get_params (const Settings *settings, OclTagParams *params, GError **error)
{
  const OclTagFamily *family = ocl_tag_family_get (settings->family);
  int last = family->n_codes - 1;

  params->family = family;
  params->n_ids = (settings->max_id < 0 ? last : MIN (settings->max_id, last)) + 1;
  params->max_hamming = settings->max_hamming < 0 ? family->usual_hamming : settings->max_hamming;

  int correctable = ocl_tag_family_get_correctable (family, params->n_ids);
  if (params->max_hamming > correctable)
    return GST_CL_SETTINGS_ERROR (error,
                                  "max-hamming is %d, but with more than %d the ids 0 to %d of %s "
                                  "could be taken for one another.",
                                  params->max_hamming, correctable, params->n_ids - 1,
                                  family->name);
  return TRUE;
}

static gboolean
get_camera (const GstClFrame *frame, OclCamera *camera, GError **error)
{
  if (!gst_cl_camera_meta_peek (frame->buffer))
    return GST_CL_SETTINGS_ERROR (
        error, "size is set, but a pose also needs the camera's calibration. Put clundistort "
               "first; with remap=false it leaves the pixels alone.");
  if (!gst_cl_frame_get_camera (frame, camera, error))
    return FALSE;

  /* No rotation takes a tag that can be read into the axes of its mirror image. */
  if (ocl_matrix_determinant (camera->matrix) * camera->matrix.m[8] < 0)
    return GST_CL_SETTINGS_ERROR (
        error, "size is set, but the picture is a mirror image of the calibrated one, so poses "
               "would be mirrored. Flip the picture first, and then use clundistort picture=frame "
               "with a calibration of the flipped picture.");
  return TRUE;
}

static GArray *
find_tags (GstClFrame *frame, const Settings *settings, const OclTagParams *params, GError **error)
{
  OclCamera camera;
  OclRect roi;

  if (settings->size > 0 && !get_camera (frame, &camera, error))
    return NULL;
  const OclImage *gray = gst_cl_frame_read_luma (frame, error);
  if (!gray || !gst_cl_list_get_roi (&settings->roi, gray, &roi, error))
    return NULL;

  OclImage part = ocl_image_crop (gray, roi);
  GArray *tags = ocl_tag_search (frame->context->queue, &part, params, error);
  for (guint i = 0; tags && i < tags->len; i++) {
    OclTag *tag = &g_array_index (tags, OclTag, i);
    for (int c = 0; c < 4; c++)
      tag->corners[c] = (OclPoint){ tag->corners[c].x + roi.x, tag->corners[c].y + roi.y };
    if (settings->size > 0)
      ocl_tag_find_pose (tag, &camera, settings->size);
  }
  return tags;
}

/* The tags of an earlier cltag stay, unless this one has looked for their family and id too. */
static gboolean
keep_other_tags (const GstClFrame *frame, const OclTagParams *params, GArray *tags, GError **error)
{
  if (!gst_cl_tag_meta_peek (frame->buffer))
    return TRUE;

  g_autoptr (GArray) earlier = gst_cl_frame_get_tags (frame, error);
  if (!earlier)
    return FALSE;
  for (guint i = 0; i < earlier->len; i++) {
    const OclTag *tag = &g_array_index (earlier, OclTag, i);
    if (tag->family != params->family || tag->id >= (guint) params->n_ids)
      g_array_append_vals (tags, tag, 1);
  }
  return TRUE;
}

static gboolean
gst_cl_tag_detector_process (GstClFilter *filter, GstClFrame *in, GstBuffer **out, GError **error)
{
  Settings settings;
  OclTagParams params;

  if (!gst_cl_settings_read (filter, &settings, sizeof settings, error) ||
      !get_params (&settings, &params, error))
    return FALSE;

  g_autoptr (GArray) tags = find_tags (in, &settings, &params, error);
  if (!tags || !keep_other_tags (in, &params, tags, error))
    return FALSE;
  if (!gst_cl_range_check_frame (&GST_CL_DETECTOR (filter)->range, filter, in, error))
    return FALSE;

  gst_cl_tag_meta_write (in->buffer, tags, in->layout.width, in->layout.height);
  GST_CL_LOG (filter, "Attached %u tags", tags->len);
  if (settings.post_messages)
    gst_cl_post_meta (filter, &filter->parent.segment, in->buffer,
                      gst_cl_tag_meta_peek (in->buffer));
  return TRUE;
}

static void
gst_cl_tag_detector_class_init (GstClTagDetectorClass *klass)
{
  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "OpenCL tag detector", "Filter/Analyzer/Video",
      "Finds AprilTag and ArUco markers and their poses, and attaches them to the frame",
      GST_CL_AUTHORS);
  gst_cl_settings_install (klass, settings_table, offsetof (GstClTagDetector, settings));
  GST_CL_FILTER_CLASS (klass)->process = gst_cl_tag_detector_process;
}

static void
gst_cl_tag_detector_init (GstClTagDetector *self)
{
}
