#include "gst/base/gstclelement.h"
#include "gst/cl/gstclkeypointmeta.h"
#include "gst/elements/gstclelements.h"

#include <gst/base/gstbasetransform.h>
#include <math.h>

#define CSV_HEADER "frame,pts,x,y,strength,level,id,age,dx,dy\n"

G_DECLARE_FINAL_TYPE (GstClKeypointEnc, gst_cl_keypoint_enc, GST, CL_KEYPOINT_ENC, GstBaseTransform)

struct _GstClKeypointEnc {
  GstBaseTransform parent;

  gboolean is_csv, has_header;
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

static void
append_text (GString *text, const char *prefix, const char *words)
{
  g_string_append (text, prefix);
  g_string_append (text, words);
}

/* Nearly all numbers are whole, and printf would take longer over them than the search for corners.
 */
static void
append_integer (GString *text, const char *prefix, guint64 number)
{
  char digits[20];
  gsize first = sizeof digits;

  do {
    digits[--first] = (char) ('0' + number % 10);
    number /= 10;
  } while (number > 0);
  g_string_append (text, prefix);
  g_string_append_len (text, digits + first, (gssize) (sizeof digits - first));
}

/* Nine digits read back to the same float. */
static void
append_float (GString *text, const char *prefix, float number, const char *missing)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  if (!signbit (number) && number < 1e9F && number == (float) (guint) number)
    append_integer (text, prefix, (guint) number);
  else
    append_text (text, prefix,
                 isfinite (number) ? g_ascii_formatd (digits, sizeof digits, "%.9g", number)
                                   : missing);
}

static void
append_time (GString *text, const char *prefix, GstClockTime time, const char *missing)
{
  if (GST_CLOCK_TIME_IS_VALID (time))
    append_integer (text, prefix, time);
  else
    append_text (text, prefix, missing);
}

static void
append_point (GString *text, const GstClKeypoint *point, const char *const prefixes[8],
              const char *missing)
{
  append_float (text, prefixes[0], point->x, missing);
  append_float (text, prefixes[1], point->y, missing);
  append_float (text, prefixes[2], point->strength, missing);
  append_integer (text, prefixes[3], point->level);
  append_integer (text, prefixes[4], point->id);
  append_integer (text, prefixes[5], point->age);
  append_float (text, prefixes[6], point->dx, missing);
  append_float (text, prefixes[7], point->dy, missing);
}

static void
append_json (GString *text, guint64 frame, GstClockTime pts, guint width, guint height,
             GArray *keypoints)
{
  static const char *const keys[] = { "{\"x\":",  ",\"y\":",   ",\"strength\":", ",\"level\":",
                                      ",\"id\":", ",\"age\":", ",\"dx\":",       ",\"dy\":" };

  append_integer (text, "{\"frame\":", frame);
  append_time (text, ",\"pts\":", pts, "null");
  append_integer (text, ",\"width\":", width);
  append_integer (text, ",\"height\":", height);
  g_string_append (text, ",\"keypoints\":[");
  for (guint i = 0; i < keypoints->len; i++) {
    append_point (text, &g_array_index (keypoints, GstClKeypoint, i), keys, "null");
    g_string_append (text, i + 1 < keypoints->len ? "}," : "}");
  }
  g_string_append (text, "]}\n");
}

static void
append_csv (GString *text, guint64 frame, GstClockTime pts, GArray *keypoints)
{
  static const char *const commas[] = { ",", ",", ",", ",", ",", ",", ",", "," };

  for (guint i = 0; i < keypoints->len; i++) {
    append_integer (text, "", frame);
    append_time (text, ",", pts, "");
    append_point (text, &g_array_index (keypoints, GstClKeypoint, i), commas, "");
    g_string_append_c (text, '\n');
  }
}

static GstFlowReturn
gst_cl_keypoint_enc_generate_output (GstBaseTransform *trans, GstBuffer **out)
{
  GstClKeypointEnc *self = GST_CL_KEYPOINT_ENC (trans);
  g_autoptr (GstBuffer) in = g_steal_pointer (&trans->queued_buf);
  g_autoptr (GError) error = NULL;
  guint width, height;

  if (!in)
    return GST_FLOW_OK;
  g_autoptr (GArray) keypoints = gst_cl_buffer_get_keypoints (in, &width, &height, &error);
  if (!keypoints) {
    gst_cl_post_error (GST_ELEMENT (self), error);
    return GST_FLOW_ERROR;
  }

  GString *text = g_string_new (self->is_csv && !self->has_header ? CSV_HEADER : "");
  if (self->is_csv)
    append_csv (text, self->frame, GST_BUFFER_PTS (in), keypoints);
  else
    append_json (text, self->frame, GST_BUFFER_PTS (in), width, height, keypoints);
  self->has_header = self->is_csv;
  self->frame++;

  /* An empty one too, for a frame with no rows: a sink needs it to preroll and to keep time. */
  g_autoptr (GBytes) bytes = g_string_free_to_bytes (text);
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
      "Writes each frame's keypoints as a JSON line or as CSV rows", GST_CL_AUTHORS);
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
