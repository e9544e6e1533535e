#include "gst/base/gstclelement.h"
#include "gst/base/gstclmetas.h"
#include "gst/elements/gstclelements.h"
#include "gst/elements/output/gstclkeypointtext.h"

#include <gst/base/gstbasetransform.h>

typedef enum { CONTENT_KEYPOINTS, CONTENT_MOTION } Content;

enum { PROP_CONTENT = 1 };

G_DECLARE_FINAL_TYPE (GstClKeypointEnc, gst_cl_keypoint_enc, GST, CL_KEYPOINT_ENC, GstBaseTransform)

struct _GstClKeypointEnc {
  GstBaseTransform parent;

  Content content;
  gboolean is_csv, has_header;
  /* The columns that the CSV header names, and those that came too late for it. */
  guint columns, late_columns;
  guint64 frame;
};

G_DEFINE_TYPE (GstClKeypointEnc, gst_cl_keypoint_enc, GST_TYPE_BASE_TRANSFORM)
GST_ELEMENT_REGISTER_DEFINE (clkeypointenc, "clkeypointenc", GST_RANK_NONE,
                             gst_cl_keypoint_enc_get_type ())

/* System memory first, for a source that takes the first that it is offered. */
static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE (
    "sink", GST_PAD_SINK, GST_PAD_ALWAYS,
    GST_STATIC_CAPS ("video/x-raw; other/tensors; video/x-raw(ANY); other/tensors(ANY)"));
static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE (
    "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS ("application/x-ndjson; text/csv"));

static GST_CL_DEFINE_ENUM (
    get_content_type, "GstClKeypointEncContent",
    { CONTENT_KEYPOINTS, "The keypoints; JSON also has the motion, if there is one", "keypoints" },
    { CONTENT_MOTION, "Only the motion, one line for each frame", "motion" });

static void
gst_cl_keypoint_enc_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  g_atomic_int_set (&GST_CL_KEYPOINT_ENC (object)->content, g_value_get_enum (value));
}

static void
gst_cl_keypoint_enc_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_enum (value, g_atomic_int_get (&GST_CL_KEYPOINT_ENC (object)->content));
}

/* A second header would break most readers, so the first frame decides the columns. */
static void
append_keypoint_csv (GstClKeypointEnc *self, GString *text, const GstClTextFrame *frame)
{
  guint columns = gst_cl_text_get_columns (frame->keypoints);

  if (!self->has_header) {
    self->columns = columns;
    self->late_columns = 0;
    gst_cl_text_append_keypoint_header (text, columns);
  }

  guint late = columns & ~self->columns & ~self->late_columns;
  self->late_columns |= late;
  if (late)
    GST_ELEMENT_WARNING (self, STREAM, ENCODE,
                         ("The column %s is left out of the CSV, because the first frame did not "
                          "have it. Attach it to every frame, or write JSON lines.",
                          gst_cl_text_name_column (late)),
                         (NULL));
  gst_cl_text_append_keypoint_rows (text, frame, self->columns);
}

static gboolean
encode (GstClKeypointEnc *self, GstBuffer *buffer, GString *text, GError **error)
{
  gboolean is_motion_only = g_atomic_int_get (&self->content) == CONTENT_MOTION;
  GstClTextFrame frame = { .number = self->frame,
                           .pts = GST_BUFFER_PTS (buffer),
                           .stream_time =
                               gst_cl_buffer_get_stream_time (buffer, &self->parent.segment) };
  g_autoptr (OclKeypoints) keypoints = NULL;
  OclMotion motion;

  if (is_motion_only || gst_cl_motion_meta_peek (buffer)) {
    if (!gst_cl_motion_meta_read (buffer, &motion, &frame.width, &frame.height, error))
      return FALSE;
    frame.motion = &motion;
  }
  if (!is_motion_only) {
    frame.keypoints = keypoints = gst_cl_keypoint_meta_read (buffer, error);
    if (!keypoints)
      return FALSE;
    frame.width = keypoints->width;
    frame.height = keypoints->height;
  }

  if (!self->is_csv) {
    gst_cl_text_append_json (text, &frame);
  } else if (keypoints) {
    append_keypoint_csv (self, text, &frame);
  } else {
    if (!self->has_header)
      gst_cl_text_append_motion_header (text);
    gst_cl_text_append_motion_row (text, &frame);
  }
  GST_CL_LOG (self, "frame %" G_GUINT64_FORMAT ": %u keypoints, %" G_GSIZE_FORMAT " bytes",
              self->frame, keypoints ? keypoints->count : 0, text->len);
  self->has_header = self->is_csv;
  self->frame++;
  return TRUE;
}

static GstFlowReturn
gst_cl_keypoint_enc_generate_output (GstBaseTransform *trans, GstBuffer **out)
{
  g_autoptr (GstBuffer) in = g_steal_pointer (&trans->queued_buf);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  if (!in)
    return GST_FLOW_OK;
  if (!encode (GST_CL_KEYPOINT_ENC (trans), in, text, &error)) {
    gst_cl_post_error (GST_ELEMENT (trans), error);
    return GST_FLOW_ERROR;
  }

  /* A frame with no rows gives an empty buffer, which a sink needs to preroll and to keep time. */
  g_autoptr (GBytes) bytes = g_string_free_to_bytes (g_steal_pointer (&text));
  *out = gst_buffer_new_wrapped_bytes (bytes);
  gst_buffer_copy_into (*out, in, GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  return GST_FLOW_OK;
}

static GstCaps *
gst_cl_keypoint_enc_transform_caps (GstBaseTransform *trans, GstPadDirection direction,
                                    GstCaps *caps, GstCaps *filter)
{
  g_autoptr (GstCaps) other = gst_caps_is_empty (caps)
                                  ? gst_caps_new_empty ()
                                  : gst_pad_get_pad_template_caps (
                                        direction == GST_PAD_SINK ? trans->srcpad : trans->sinkpad);
  return filter ? gst_caps_intersect_full (filter, other, GST_CAPS_INTERSECT_FIRST)
                : g_steal_pointer (&other);
}

static gboolean
gst_cl_keypoint_enc_set_caps (GstBaseTransform *trans, GstCaps *in, GstCaps *out)
{
  GST_CL_KEYPOINT_ENC (trans)->is_csv =
      gst_structure_has_name (gst_caps_get_structure (out, 0), "text/csv");
  return TRUE;
}

/* It never looks at the pixels, so any layout will do. */
static gboolean
gst_cl_keypoint_enc_propose_allocation (GstBaseTransform *trans, GstQuery *decide_query,
                                        GstQuery *query)
{
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  gst_query_add_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL);
  return TRUE;
}

/* filesink empties its file on a flush. */
static gboolean
gst_cl_keypoint_enc_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    GST_CL_KEYPOINT_ENC (trans)->has_header = FALSE;
  return GST_BASE_TRANSFORM_CLASS (gst_cl_keypoint_enc_parent_class)->sink_event (trans, event);
}

static gboolean
gst_cl_keypoint_enc_start (GstBaseTransform *trans)
{
  GST_CL_KEYPOINT_ENC (trans)->has_header = FALSE;
  GST_CL_KEYPOINT_ENC (trans)->frame = 0;
  return TRUE;
}

static void
gst_cl_keypoint_enc_class_init (GstClKeypointEncClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);

  gst_element_class_set_static_metadata (
      element_class, "Keypoint encoder", "Encoder/Metadata",
      "Writes each frame's keypoints and motion as a JSON line or as CSV rows", GST_CL_AUTHORS);
  G_OBJECT_CLASS (klass)->set_property = gst_cl_keypoint_enc_set_property;
  G_OBJECT_CLASS (klass)->get_property = gst_cl_keypoint_enc_get_property;
  g_object_class_install_property (
      G_OBJECT_CLASS (klass), PROP_CONTENT,
      g_param_spec_enum ("content", "Content", "What to write", get_content_type (),
                         CONTENT_KEYPOINTS,
                         G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY));
  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);
  transform_class->transform_caps = gst_cl_keypoint_enc_transform_caps;
  transform_class->set_caps = gst_cl_keypoint_enc_set_caps;
  transform_class->propose_allocation = gst_cl_keypoint_enc_propose_allocation;
  transform_class->sink_event = gst_cl_keypoint_enc_sink_event;
  transform_class->start = gst_cl_keypoint_enc_start;
  transform_class->generate_output = gst_cl_keypoint_enc_generate_output;
}

static void
gst_cl_keypoint_enc_init (GstClKeypointEnc *self)
{
}
