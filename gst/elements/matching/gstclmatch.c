#include "gst/base/gstclaggregator.h"
#include "gst/base/gstclmetas.h"
#include "gst/elements/gstclelements.h"
#include "opencl/ops/matching/match.h"

/* About half of a reference's features match at best, and a fit needs ten. */
#define FEW_FEATURES 20

enum { INPUT_SINK, INPUT_REFERENCE };

G_DECLARE_FINAL_TYPE (GstClMatch, gst_cl_match, GST, CL_MATCH, GstClAggregator)

struct _GstClMatch {
  GstClAggregator parent;
  OclMatchParams settings;
  OclDescriptors *previous; /* Of the frame before, while there is no reference pad. */
  guint64 sequence;
  gboolean has_warned; /* Of a poor reference, since the last flush or start. */
};

G_DEFINE_TYPE (GstClMatch, gst_cl_match, GST_TYPE_CL_AGGREGATOR)
GST_ELEMENT_REGISTER_DEFINE (clmatch, "clmatch", GST_RANK_NONE, gst_cl_match_get_type ())

#define FIELD(name) .offset = offsetof (OclMatchParams, name)

static const GstClSetting settings_table[] = {
  { "ratio",
    "A match must be nearer than this share of the distance to the second nearest; 1 turns the "
    "test off",
    GST_CL_SETTING_DOUBLE, FIELD (ratio), .initial = 0.8, .lowest = 0, .highest = 1 },
  { "cross-check", "Keep a match only if the two points are each other's nearest",
    GST_CL_SETTING_BOOLEAN, FIELD (cross_check) },
  { "max-distance", "The most bits in which matching descriptors may differ", GST_CL_SETTING_INT,
    FIELD (max_distance), .initial = 256, .lowest = 0, .highest = 256 },
  { 0 },
};

static OclKeypoints *
read_described_keypoints (GstClAggregatorPad *pad, GError **error)
{
  g_autoptr (OclKeypoints) keypoints = NULL;

  if (gst_cl_keypoint_meta_peek (pad->frame.buffer)) {
    keypoints = gst_cl_frame_get_keypoints (&pad->frame, error);
    if (!keypoints || keypoints->count == 0 ||
        ocl_keypoints_find_column (keypoints, OCL_COLUMN_DESCRIPTOR))
      return g_steal_pointer (&keypoints);
  }
  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
               "The frame on the pad %s has no descriptors. Put %s before the pad.",
               GST_PAD_NAME (pad), keypoints ? "clorb detect=false" : "clorb");
  return NULL;
}

/* They stay with the pad's frame, so a still picture's are uploaded once. */
static gboolean
upload_reference (GstClAggregatorPad *pad, GError **error)
{
  if (pad->derived || !pad->frame.buffer)
    return TRUE;

  g_autoptr (OclKeypoints) keypoints = read_described_keypoints (pad, error);
  pad->derived =
      keypoints ? ocl_descriptors_new (pad->frame.context->queue, keypoints, error) : NULL;
  pad->destroy_derived = (GDestroyNotify) ocl_descriptors_free;
  return pad->derived != NULL;
}

static void
describe_reference (GstClMatch *self, const GstClAggregatorPad *pad, OclKeypoints *matched)
{
  const OclKeypoints *there = ocl_descriptors_get_keypoints (pad->derived);
  const GstVideoInfo *video = &pad->frame.info->video;

  matched->match_width = there->width;
  matched->match_height = there->height;
  if (video->par_n != video->par_d && video->par_n > 0)
    matched->match_aspect = (double) video->par_n / video->par_d;
  if (there->count >= FEW_FEATURES || self->has_warned)
    return;

  GST_ELEMENT_WARNING (self, STREAM, FAILED,
                       ("The %dx%d reference has only %u features, so it will hardly be found. "
                        "Enlarge a small picture with clconvert before clorb, or lower clorb's "
                        "fast-threshold for a dim one.",
                        there->width, there->height, there->count),
                       (NULL));
  self->has_warned = TRUE;
}

/* The previous frame counts as having this one's size, as it does for every later element. */
static void
stretch_matches (OclKeypoints *matched, const OclKeypoints *previous)
{
  OclMatch *matches = ocl_keypoints_get_column (matched, OCL_COLUMN_MATCH);
  int width = matched->width, height = matched->height;

  if (previous->width == width && previous->height == height)
    return;

  OclMapping stretch = ocl_mapping_stretch (previous->width, previous->height,
                                            (OclRect){ 0, 0, width, height }, width, height);
  for (guint i = 0; i < matched->count; i++) {
    OclPoint moved = ocl_mapping_apply (&stretch, (OclPoint){ matches[i].x, matches[i].y });
    matches[i] = (OclMatch){ (float) moved.x, (float) moved.y, matches[i].distance };
  }
}

static gboolean
gst_cl_match_process (GstClAggregator *aggregator, GstClAggregatorPad *const *inputs, int n_inputs,
                      GstBuffer **out, GError **error)
{
  GstClMatch *self = GST_CL_MATCH (aggregator);
  OclQueue *queue = gst_cl_element_get_queue (self);
  GstClAggregatorPad *reference = n_inputs > INPUT_REFERENCE ? inputs[INPUT_REFERENCE] : NULL;
  OclMatchParams settings;

  if (!gst_cl_settings_read (self, &settings, sizeof settings, error) ||
      (reference && !upload_reference (reference, error)))
    return FALSE;

  g_autoptr (OclKeypoints) given = read_described_keypoints (inputs[INPUT_SINK], error);
  g_autoptr (OclDescriptors) own = given ? ocl_descriptors_new (queue, given, error) : NULL;
  if (!own)
    return FALSE;

  const OclDescriptors *other = reference ? reference->derived : self->previous;
  g_autoptr (OclKeypoints) matched = ocl_keypoints_copy (given);
  OclMatch *matches = ocl_keypoints_add_matches (matched);
  if (other && !ocl_match (queue, own, other, &settings, matches, error))
    return FALSE;

  GST_CL_LOG (self, "%u of %u keypoints have a match", ocl_count_matches (matches, matched->count),
              matched->count);
  if (other && reference)
    describe_reference (self, reference, matched);
  else if (other)
    stretch_matches (matched, ocl_descriptors_get_keypoints (other));
  if (!reference)
    matched->match_sequence = ++self->sequence;
  gst_cl_keypoint_meta_write (inputs[INPUT_SINK]->frame.buffer, matched);

  g_clear_pointer (&self->previous, ocl_descriptors_free);
  if (!reference)
    self->previous = g_steal_pointer (&own);
  return TRUE;
}

static GstFlowReturn
gst_cl_match_flush (GstAggregator *aggregator)
{
  GstClMatch *self = GST_CL_MATCH (aggregator);

  g_clear_pointer (&self->previous, ocl_descriptors_free);
  self->has_warned = FALSE;
  return GST_AGGREGATOR_CLASS (gst_cl_match_parent_class)->flush (aggregator);
}

static void
gst_cl_match_class_init (GstClMatchClass *klass)
{
  GstClAggregatorClass *aggregator_class = GST_CL_AGGREGATOR_CLASS (klass);

  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "OpenCL descriptor matcher", "Filter/Analyzer/Video",
      "Matches keypoints with those of a reference picture or of the previous frame",
      GST_CL_AUTHORS);
  gst_cl_class_add_pad (klass, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_CL_VIDEO_CAPS,
                        GST_TYPE_CL_AGGREGATOR_PAD);
  gst_cl_class_add_pad (klass, "reference", GST_PAD_SINK, GST_PAD_REQUEST, GST_CL_VIDEO_CAPS,
                        GST_TYPE_CL_AGGREGATOR_PAD);
  gst_cl_class_add_pad (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_CL_VIDEO_CAPS,
                        GST_TYPE_AGGREGATOR_PAD);
  gst_cl_settings_install (klass, settings_table, offsetof (GstClMatch, settings));
  GST_AGGREGATOR_CLASS (klass)->flush = gst_cl_match_flush;
  aggregator_class->pairing = GST_CL_PAIRING_LATEST;
  aggregator_class->process = gst_cl_match_process;
}

static void
gst_cl_match_init (GstClMatch *self)
{
  gst_cl_aggregator_add_input (&self->parent, "sink");
}
