#include "tests/robustness/rig.h"

#include "tests/robustness/shim.h"
#include "tests/support/metas.h"

#include <gst/cl/cl.h>
#include <gst/video/video.h>

#define MAX_SINKS 2
#define N_PICTURES (RIG_N_FORMATS * RIG_PERIOD)
/* In a buffer's offset, in place of the number of its picture. */
#define UNKNOWN_HISTORY N_PICTURES
#define BLOCK_SIZE 9
/* For a scenario that needs large frames, the two smallest formats grow by this factor. */
#define ENLARGEMENT 3

/* The sizes differ, so that a tracker starts afresh with each. */
static const struct {
  const char *name;
  int width, height;
} formats[] = {
  [RIG_TINY] = { "NV12", 48, 40 },
  [RIG_SMALL] = { "NV12", 64, 48 },
  [RIG_VGA] = { "NV12", 640, 480 },
  [RIG_ODD_RGB] = { "RGB", 1281, 721 },
};

typedef struct {
  Rig *rig;
  GPtrArray *accepted[N_PICTURES];
  guint64 n_right;
} Sink;

/* The watch's lock guards what the sinks count. */
struct Rig {
  const Scenario *scenario;
  Watch *watch;
  RigHook hook;
  gpointer hook_data;
  _Atomic RigFormat wanted_format;

  /* The source's thread has these. */
  RigFormat asked_format, format;
  guint64 n_painted, n_in_a_row;
  guint8 *pictures[N_PICTURES];

  Sink sinks[MAX_SINKS];
  int n_sinks;
  gboolean is_learning;
  gboolean has_seen_field;
  guint n_wrong, n_unreadable;
};

static GstClContext *holder;

void
rig_hold_device (void)
{
  assert_ok (holder = gst_cl_context_new (NULL, &error));
}

void
rig_release_device (void)
{
  gst_clear_object (&holder);
  fail_unless_equals_int (shim_get_census ().objects, 0);
}

/* The source */

/* Blocks of random bytes that drift to the left, for corners to find and to follow. */
static guint8 *
make_picture (const GstVideoInfo *info, guint phase)
{
  guint8 *bytes = g_malloc (info->size);

  for (gsize i = 0; i < info->size; i++) {
    guint32 column = (i % info->stride[0] + phase) / BLOCK_SIZE,
            row = i / info->stride[0] / BLOCK_SIZE;
    bytes[i] = (column * 7919 + row * 104729 + column * row * 31) * 2654435761U >> 24;
  }
  return bytes;
}

static SupportSize
get_size (const Rig *rig, RigFormat format)
{
  int factor = rig->scenario->needs_large_frames && format <= RIG_SMALL ? ENLARGEMENT : 1;

  return (SupportSize){ factor * formats[format].width, factor * formats[format].height };
}

static void
ask_for_format (Rig *rig, RigFormat format)
{
  SupportSize size = get_size (rig, format);
  g_autoptr (GstCaps) caps = gst_caps_new_simple (
      "video/x-raw", "format", G_TYPE_STRING, formats[format].name, "width", G_TYPE_INT, size.width,
      "height", G_TYPE_INT, size.height, "pixel-aspect-ratio", GST_TYPE_FRACTION, 1, 1, NULL);

  rig->asked_format = format;
  g_object_set (watch_get_element (rig->watch, "format"), "caps", caps, NULL);
}

static GstPadProbeReturn
paint (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Rig *rig = data;
  GstBuffer *buffer = probe->data = gst_buffer_make_writable (probe->data);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstVideoInfo info;
  RigFormat format = 0;

  if (!caps || !gst_video_info_from_caps (&info, caps))
    return GST_PAD_PROBE_OK;
  while (get_size (rig, format).width != info.width)
    format++;
  if (format != rig->format || GST_BUFFER_IS_DISCONT (buffer))
    rig->n_in_a_row = 0;
  rig->format = format;

  guint phase = rig->n_in_a_row % RIG_PERIOD, picture = format * RIG_PERIOD + phase;
  if (!rig->pictures[picture])
    rig->pictures[picture] = make_picture (&info, phase);
  /* Like videotestsrc, this sends the frame on even if it could not be written. */
  GstMapInfo map;
  if (gst_buffer_map (buffer, &map, GST_MAP_WRITE)) {
    memcpy (map.data, rig->pictures[picture], info.size);
    gst_buffer_unmap (buffer, &map);
  }
  GST_BUFFER_OFFSET (buffer) =
      rig->n_in_a_row++ >= RIG_PERIOD && rig->scenario->has_history ? UNKNOWN_HISTORY : picture;

  rig->n_painted++;
  if (rig->hook)
    rig->hook (rig, rig->n_painted, rig->hook_data);
  if (rig->wanted_format != rig->asked_format)
    ask_for_format (rig, rig->wanted_format);
  return GST_PAD_PROBE_OK;
}

/* The sinks */

static const char *const meta_names[] = { GST_CL_KEYPOINT_META_NAME, "GstClMotionMeta",
                                          "GstClCameraMeta", "GstClTransformMeta" };

/* Whether @buffer has keypoints, and one of our metas has @field and is no motion without a model.
 */
static gboolean
has_field (GstBuffer *buffer, const char *field)
{
  g_autoptr (GArray) keypoints = gst_cl_buffer_get_keypoints (buffer, NULL, NULL, NULL);

  for (gsize i = 0; field && keypoints && keypoints->len > 0 && i < G_N_ELEMENTS (meta_names);
       i++) {
    const GstStructure *fields = support_meta_fields (buffer, meta_names[i]);
    gboolean found = TRUE;
    if (fields && gst_structure_has_field (fields, field)) {
      gst_structure_get_boolean (fields, "found", &found);
      return found;
    }
  }
  return FALSE;
}

static gboolean
append_bytes (GByteArray *result, GstBuffer *buffer, gboolean is_json)
{
  GstMapInfo map;

  if (!gst_buffer_map (buffer, &map, GST_MAP_READ))
    return FALSE;

  /* A line's number and times depend on the run. They stand before and after these. */
  const char *start = (char *) map.data, *end = start + map.size;
  if (is_json) {
    end = g_strrstr_len (start, (gssize) map.size, "]");
    start = g_strstr_len (start, (gssize) map.size, "\"width\"");
  }
  g_byte_array_append (result, (guint8 *) start, end - start);
  gst_buffer_unmap (buffer, &map);
  return TRUE;
}

static void
append_fields (GByteArray *result, const GstStructure *fields)
{
  for (int i = 0; fields && i < gst_structure_n_fields (fields); i++) {
    const char *name = gst_structure_nth_field_name (fields, i);
    const GValue *value = gst_structure_get_value (fields, name);

    if (!G_VALUE_HOLDS (value, G_TYPE_BYTES)) {
      g_autofree char *text = gst_value_serialize (value);
      g_byte_array_append (result, (guint8 *) text, text ? strlen (text) : 0);
    } else if (!g_str_equal (name, "points")) {
      gsize size;
      gconstpointer items = g_bytes_get_data (g_value_get_boxed (value), &size);
      g_byte_array_append (result, items, size);
    }
  }
}

/* All that an application could read from the frame, or NULL if it cannot be mapped. */
static GBytes *
read_result (GstPad *pad, GstBuffer *buffer)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  const GstStructure *format = gst_caps_get_structure (caps, 0);
  int width = 0;
  g_autoptr (GByteArray) result = g_byte_array_new ();
  g_autoptr (GArray) keypoints = gst_cl_buffer_get_keypoints (buffer, NULL, NULL, NULL);

  if (!append_bytes (result, buffer, gst_structure_has_name (format, "application/x-ndjson")))
    return NULL;
  gst_structure_get_int (format, "width", &width);
  g_byte_array_append (result, (guint8 *) &width, sizeof width);
  for (guint i = 0; keypoints && i < keypoints->len; i++) {
    GstClKeypoint point = g_array_index (keypoints, GstClKeypoint, i);
    point.id = 0; /* No id is used twice, even in another run. */
    g_byte_array_append (result, (guint8 *) &point, sizeof point);
  }
  for (gsize i = 0; i < G_N_ELEMENTS (meta_names); i++)
    append_fields (result, support_meta_fields (buffer, meta_names[i]));
  return g_byte_array_free_to_bytes (g_steal_pointer (&result));
}

static GstPadProbeReturn
judge (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Sink *sink = data;
  Rig *rig = sink->rig;
  guint64 picture = GST_BUFFER_OFFSET (probe->data);
  g_autoptr (GBytes) result = read_result (pad, probe->data);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&rig->watch->lock);

  if (result && rig->is_learning && picture < N_PICTURES) {
    g_ptr_array_add (sink->accepted[picture], g_bytes_ref (result));
    rig->has_seen_field |= has_field (probe->data, rig->scenario->attaches);
  }

  if (!result)
    rig->n_unreadable++;
  else if (picture == UNKNOWN_HISTORY ||
           (picture < N_PICTURES && g_ptr_array_find_with_equal_func (sink->accepted[picture],
                                                                      result, g_bytes_equal, NULL)))
    sink->n_right++;
  else
    rig->n_wrong++;
  g_cond_broadcast (&rig->watch->changed);
  return GST_PAD_PROBE_OK;
}

/* Running */

Rig *
rig_new (const Scenario *scenario, RigMemory memory)
{
  Rig *rig = g_new0 (Rig, 1);

  rig->scenario = scenario;
  rig->watch = watch_new ("videotestsrc name=source pattern=black ! capsfilter name=format ! %s%s",
                          memory == RIG_SYSTEM_MEMORY ? "identity drop-allocation=true ! " : "",
                          scenario->pipeline);
  gst_pad_add_probe (watch_get_pad (rig->watch, "format", "src"), GST_PAD_PROBE_TYPE_BUFFER, paint,
                     rig, NULL);

  for (; rig->n_sinks < MAX_SINKS; rig->n_sinks++) {
    g_autofree char *name = g_strdup_printf ("out%d", rig->n_sinks);
    GstPad *pad = watch_get_pad (rig->watch, name, "sink");
    Sink *sink = &rig->sinks[rig->n_sinks];
    if (!pad)
      break;
    sink->rig = rig;
    for (int i = 0; i < N_PICTURES; i++)
      sink->accepted[i] = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, judge, sink, NULL);
  }
  return rig;
}

void
rig_free (Rig *rig)
{
  watch_free (rig->watch);
  for (int i = 0; i < N_PICTURES; i++) {
    g_free (rig->pictures[i]);
    for (int s = 0; s < rig->n_sinks; s++)
      g_ptr_array_unref (rig->sinks[s].accepted[i]);
  }
  g_free (rig);
}

Watch *
rig_get_watch (Rig *rig)
{
  return rig->watch;
}

void
rig_set_hook (Rig *rig, RigHook hook, gpointer data)
{
  rig->hook = hook;
  rig->hook_data = data;
}

void
rig_set_format (Rig *rig, RigFormat format)
{
  rig->wanted_format = format;
}

void
rig_learn (Rig *rig, RigFormat format)
{
  const Scenario *scenario = rig->scenario;
  int lookahead = scenario->lookahead;

  rig_set_format (rig, format);
  rig->is_learning = TRUE;
  /* With look-ahead, a frame's result depends on how many frames follow it. */
  for (int n = lookahead ? 1 : RIG_PERIOD; n <= RIG_PERIOD + lookahead; n++) {
    rig_run (rig, n);
    rig_assert_all_right (rig, n, scenario->name);
  }
  rig->is_learning = FALSE;
  fail_if (scenario->attaches && !rig->has_seen_field, "%s: no frame with keypoints had %s",
           scenario->name, scenario->attaches);
}

void
rig_start (Rig *rig, int n_frames)
{
  rig->n_painted = rig->n_wrong = rig->n_unreadable = 0;
  for (int s = 0; s < rig->n_sinks; s++)
    rig->sinks[s].n_right = 0;
  ask_for_format (rig, rig->wanted_format);
  g_object_set (watch_get_element (rig->watch, "source"), "num-buffers", n_frames, NULL);
  watch_start (rig->watch);
}

void
rig_run (Rig *rig, int n_frames)
{
  rig_start (rig, n_frames);
  watch_finish (rig->watch);
}

static guint64
count_frames_locked (Rig *rig)
{
  guint64 fewest = G_MAXUINT64;

  for (int s = 0; s < rig->n_sinks; s++)
    fewest = MIN (fewest, rig->sinks[s].n_right);
  return fewest;
}

guint64
rig_count_frames (Rig *rig)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&rig->watch->lock);
  return count_frames_locked (rig);
}

void
rig_wait_for_frames (Rig *rig, guint n_frames)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&rig->watch->lock);
  guint64 goal = count_frames_locked (rig) + n_frames;

  while (count_frames_locked (rig) < goal && !rig->watch->has_ended && rig->n_wrong == 0)
    watch_wait (rig->watch);
}

void
rig_assert_no_wrong_frame (Rig *rig, const char *what)
{
  fail_if (rig->n_wrong > 0, "%s: %u frames are wrong", what, rig->n_wrong);
}

void
rig_assert_all_right (Rig *rig, guint64 n_frames, const char *what)
{
  watch_assert_no_error (rig->watch, what);
  rig_assert_no_wrong_frame (rig, what);
  fail_if (rig->n_unreadable > 0, "%s: %u frames cannot be mapped", what, rig->n_unreadable);
  fail_if (rig_count_frames (rig) < n_frames,
           "%s: %" G_GUINT64_FORMAT " frames of %" G_GUINT64_FORMAT " came out", what,
           rig_count_frames (rig), n_frames);
}
