#include "gst/base/gstclaggregator.h"
#include "gst/base/gstclmetas.h"
#include "gst/elements/gstclelements.h"
#include "opencl/ops/matching/match.h"

enum { INPUT_SINK, INPUT_REFERENCE };

G_DECLARE_FINAL_TYPE (GstClMatch, gst_cl_match, GST, CL_MATCH, GstClAggregator)

struct _GstClMatch {
  GstClAggregator parent;
  OclMatchParams settings;
  OclDescriptors *previous; /* Of the frame before, while there is no reference pad. */
  guint64 sequence;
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

/* The previous frame needs no size of its own, unless the stream's size has changed. */
static void
set_match_size (OclKeypoints *keypoints, const OclDescriptors *other, gboolean is_previous)
{
  const OclKeypoints *there = other ? ocl_descriptors_get_keypoints (other) : NULL;
  gboolean has_size = there && (!is_previous || there->width != keypoints->width ||
                                there->height != keypoints->height);

  keypoints->match_width = has_size ? there->width : 0;
  keypoints->match_height = has_size ? there->height : 0;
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
  OclMatch *matches = ocl_keypoints_add_column (matched, OCL_COLUMN_MATCH);
  if (other && !ocl_match (queue, own, other, &settings, matches, error))
    return FALSE;

  GST_CL_LOG (self, "%u of %u keypoints have a match", ocl_count_matches (matches, matched->count),
              matched->count);
  set_match_size (matched, other, !reference);
  matched->match_is_stereo = FALSE;
  matched->match_sequence = reference ? 0 : ++self->sequence;
  gst_cl_keypoint_meta_write (inputs[INPUT_SINK]->frame.buffer, matched);

  g_clear_pointer (&self->previous, ocl_descriptors_free);
  if (!reference)
    self->previous = g_steal_pointer (&own);
  return TRUE;
}

static GstFlowReturn
gst_cl_match_flush (GstAggregator *aggregator)
{
  g_clear_pointer (&GST_CL_MATCH (aggregator)->previous, ocl_descriptors_free);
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
  aggregator_class->annotates = gst_cl_aggregator_always_annotates;
  aggregator_class->process = gst_cl_match_process;
}

static void
gst_cl_match_init (GstClMatch *self)
{
  gst_cl_aggregator_add_input (&self->parent, "sink");
}
