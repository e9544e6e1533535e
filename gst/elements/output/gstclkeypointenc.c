#include "gst/base/gstclelement.h"
#include "gst/base/gstclmetas.h"
#include "gst/elements/gstclelements.h"
#include "gst/elements/output/gstclkeypointtext.h"
#include "gst/elements/output/gstclmotiontext.h"
#include "gst/elements/output/gstclposetext.h"
#include "gst/elements/output/gstcltagtext.h"

#include <gst/base/gstbasetransform.h>

typedef enum { CONTENT_KEYPOINTS, CONTENT_MOTION, CONTENT_TRAJECTORY, CONTENT_TAGS } Content;
typedef enum { FORMAT_JSON, FORMAT_CSV, FORMAT_TUM } Format;

/* The meta of each content, in the order of their JSON keys. */
static const GstClTextMeta *const metas[] = {
  [CONTENT_KEYPOINTS] = &gst_cl_keypoint_text,
  [CONTENT_MOTION] = &gst_cl_motion_text,
  [CONTENT_TRAJECTORY] = &gst_cl_pose_text,
  [CONTENT_TAGS] = &gst_cl_tag_text,
};

enum { PROP_CONTENT = 1 };

G_DECLARE_FINAL_TYPE (GstClKeypointEnc, gst_cl_keypoint_enc, GST, CL_KEYPOINT_ENC, GstBaseTransform)

struct _GstClKeypointEnc {
  GstBaseTransform parent;

  Content content;
  Format format;
  gboolean has_header, header_has_capture_time, warned_of_capture_time;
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
#define TABLE_CAPS "application/x-ndjson; text/csv"
static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE (
    "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (TABLE_CAPS "; text/plain"));

static GST_CL_DEFINE_ENUM (
    get_content_type, "GstClKeypointEncContent",
    { CONTENT_KEYPOINTS, "The keypoints; JSON has all the results that a frame has", "keypoints" },
    { CONTENT_MOTION, "Only the motion, one line for each frame", "motion" },
    { CONTENT_TRAJECTORY, "Only the camera's pose, by default in TUM's format", "trajectory" },
    { CONTENT_TAGS, "Only the tags; CSV has a row for each", "tags" });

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

/* The size comes before the metas that tell it, so it is inserted afterwards. */
static gboolean
append_json (GString *text, const GstClTextFrame *frame, Content content, GError **error)
{
  GstClTextWriter line = { text, TRUE, TRUE };
  gboolean has_results = FALSE;
  int width = 0, height = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (metas); i++)
    has_results |= metas[i]->peek (frame->buffer) != NULL;
  gboolean writes_all = content == CONTENT_KEYPOINTS && has_results;

  g_string_append_c (text, '{');
  gst_cl_text_write_integer (&line, "frame", frame->number);
  gst_cl_text_write_time (&line, "pts", GST_BUFFER_PTS (frame->buffer));
  gsize size_place = text->len;
  for (gsize i = 0; i < G_N_ELEMENTS (metas); i++) {
    gboolean is_wanted = writes_all ? metas[i]->peek (frame->buffer) != NULL : i == content;
    int own_width = 0, own_height = 0;

    if (is_wanted && !metas[i]->write_json (&line, frame->buffer, &own_width, &own_height, error))
      return FALSE;
    if (width == 0)
      width = own_width, height = own_height;
    if (i == CONTENT_KEYPOINTS)
      gst_cl_text_write_time (&line, "time", frame->stream_time);
  }
  if (GST_CLOCK_TIME_IS_VALID (frame->capture_time))
    gst_cl_text_write_time (&line, "capture_time", frame->capture_time);
  g_string_append (text, "}\n");

  g_autofree char *size = g_strdup_printf (",\"width\":%d,\"height\":%d", width, height);
  g_string_insert (text, (gssize) size_place, size);
  return TRUE;
}

/* A second header would break most readers, so the first frame decides the columns. */
static void
append_header (GstClKeypointEnc *self, GString *text, const GstClTextFrame *frame, Content content,
               guint columns)
{
  self->columns = columns;
  self->late_columns = 0;
  self->header_has_capture_time = GST_CLOCK_TIME_IS_VALID (frame->capture_time);
  self->warned_of_capture_time = FALSE;
  self->has_header = TRUE;

  g_string_append (text, "frame,pts,");
  if (content == CONTENT_KEYPOINTS)
    gst_cl_text_append_keypoint_header (text, columns);
  else
    g_string_append (text, metas[content]->header);
  g_string_append (text, self->header_has_capture_time ? ",capture_time\n" : "\n");
}

static void
warn_of_late_column (GstClKeypointEnc *self, const char *name)
{
  GST_ELEMENT_WARNING (self, STREAM, ENCODE,
                       ("The column %s is left out of the CSV, because the first frame did not "
                        "have it. Attach it to every frame, or write JSON lines.",
                        name),
                       (NULL));
}

static gboolean
append_csv (GstClKeypointEnc *self, GString *text, GstClTextFrame *frame, Content content,
            GError **error)
{
  g_autoptr (OclKeypoints) keypoints = NULL;

  if (content == CONTENT_KEYPOINTS) {
    keypoints = gst_cl_keypoint_meta_read (frame->buffer, error);
    if (!keypoints)
      return FALSE;
  }

  guint columns = keypoints ? gst_cl_text_get_columns (keypoints) : 0;
  if (!self->has_header)
    append_header (self, text, frame, content, columns);

  guint late = columns & ~self->columns & ~self->late_columns;
  self->late_columns |= late;
  if (late)
    warn_of_late_column (self, gst_cl_text_name_column (late));
  if (GST_CLOCK_TIME_IS_VALID (frame->capture_time) && !self->header_has_capture_time &&
      !self->warned_of_capture_time) {
    self->warned_of_capture_time = TRUE;
    warn_of_late_column (self, "capture_time");
  }

  frame->rows_have_capture_time = self->header_has_capture_time;
  if (!keypoints)
    return metas[content]->write_csv (text, frame, error);
  gst_cl_text_append_keypoint_rows (text, frame, keypoints, self->columns);
  return TRUE;
}

static gboolean
encode (GstClKeypointEnc *self, GstBuffer *buffer, GString *text, GError **error)
{
  const GstReferenceTimestampMeta *captured =
      gst_buffer_get_reference_timestamp_meta (buffer, NULL);
  Content content = g_atomic_int_get (&self->content);
  GstClTextFrame frame = {
    .buffer = buffer,
    .number = self->frame++,
    .stream_time = gst_cl_buffer_get_stream_time (buffer, &self->parent.segment),
    .capture_time = captured ? captured->timestamp : GST_CLOCK_TIME_NONE,
  };

  GST_CL_LOG (self, "Writing frame %" G_GUINT64_FORMAT, frame.number);
  if (self->format == FORMAT_TUM)
    return gst_cl_text_append_tum (text, &frame, error);
  if (self->format == FORMAT_CSV)
    return append_csv (self, text, &frame, content, error);
  return append_json (text, &frame, content, error);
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
  Content content = g_atomic_int_get (&GST_CL_KEYPOINT_ENC (trans)->content);

  if (gst_caps_is_empty (caps))
    return gst_caps_new_empty ();

  const char *formats = content == CONTENT_TRAJECTORY ? "text/plain; " TABLE_CAPS : TABLE_CAPS;
  g_autoptr (GstCaps) other = direction == GST_PAD_SINK
                                  ? gst_caps_from_string (formats)
                                  : gst_pad_get_pad_template_caps (trans->sinkpad);
  return filter ? gst_caps_intersect_full (filter, other, GST_CAPS_INTERSECT_FIRST)
                : g_steal_pointer (&other);
}

static gboolean
gst_cl_keypoint_enc_set_caps (GstBaseTransform *trans, GstCaps *in, GstCaps *out)
{
  const GstStructure *format = gst_caps_get_structure (out, 0);

  GST_CL_KEYPOINT_ENC (trans)->format = gst_structure_has_name (format, "text/csv") ? FORMAT_CSV
                                        : gst_structure_has_name (format, "text/plain")
                                            ? FORMAT_TUM
                                            : FORMAT_JSON;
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
      "Writes each frame's results as a JSON line, as CSV rows or as a trajectory", GST_CL_AUTHORS);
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
