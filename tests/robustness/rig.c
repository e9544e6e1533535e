#include "tests/robustness/rig.h"

#include "tests/robustness/result.h"
#include "tests/robustness/shim.h"

#include <gst/cl/cl.h>
#include <gst/video/video.h>

#define MAX_SINKS 2
#define N_PICTURES (RIG_N_FORMATS * RIG_PERIOD)
/* In a buffer's offset, in place of the number of its picture. */
#define UNKNOWN_HISTORY N_PICTURES
#define BLOCK_SIZE 9
/* An error does not wake a thread that waits for frames, so it looks this often. */
#define ERROR_POLL (20 * G_TIME_SPAN_MILLISECOND)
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

struct Rig {
  const Scenario *scenario;
  SupportPipeline *pipeline;
  RigHook hook;
  gpointer hook_data;
  _Atomic RigFormat wanted_format;

  /* The source's thread has these. */
  RigFormat asked_format, format;
  guint64 n_painted, n_in_a_row;
  guint8 *pictures[N_PICTURES];

  /* Since the start: the texts of our elements' errors, and the first of another element's. */
  GPtrArray *errors;
  char *foreign_error;

  /* The lock guards what the sinks count. */
  GMutex lock;
  GCond frame_judged;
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
  g_object_set (support_element (rig->pipeline, "format"), "caps", caps, NULL);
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
  if (GST_BUFFER_IS_DISCONT (buffer))
    rig->n_in_a_row = 0;
  else if (format != rig->format)
    rig->n_in_a_row = rig->scenario->history_outlasts_caps ? RIG_PERIOD : 0;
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

static GstPadProbeReturn
judge (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Sink *sink = data;
  Rig *rig = sink->rig;
  guint64 picture = GST_BUFFER_OFFSET (probe->data);
  g_autoptr (GBytes) result = result_read (pad, probe->data);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&rig->lock);

  if (result && rig->is_learning && picture < N_PICTURES) {
    g_ptr_array_add (sink->accepted[picture], g_bytes_ref (result));
    rig->has_seen_field |= result_has_field (probe->data, rig->scenario->attaches);
  }

  if (!result)
    rig->n_unreadable++;
  else if (picture == UNKNOWN_HISTORY ||
           (picture < N_PICTURES && g_ptr_array_find_with_equal_func (sink->accepted[picture],
                                                                      result, g_bytes_equal, NULL)))
    sink->n_right++;
  else
    rig->n_wrong++;
  g_cond_broadcast (&rig->frame_judged);
  return GST_PAD_PROBE_OK;
}

/* Running */

Rig *
rig_new (const Scenario *scenario, RigMemory memory)
{
  Rig *rig = g_new0 (Rig, 1);

  rig->scenario = scenario;
  rig->errors = g_ptr_array_new_with_free_func (g_free);
  rig->pipeline = support_pipeline_new (
      "videotestsrc name=source pattern=black ! capsfilter name=format ! %s%s",
      memory == RIG_SYSTEM_MEMORY ? "identity drop-allocation=true ! " : "", scenario->pipeline);
  scenario_supply_regions (scenario, support_element (rig->pipeline, "it"));
  gst_pipeline_use_clock (GST_PIPELINE (support_element (rig->pipeline, NULL)), NULL);
  gst_pad_add_probe (support_pad (rig->pipeline, "format", "src"), GST_PAD_PROBE_TYPE_BUFFER, paint,
                     rig, NULL);

  for (; rig->n_sinks < MAX_SINKS; rig->n_sinks++) {
    g_autofree char *name = g_strdup_printf ("out%d", rig->n_sinks);
    GstPad *pad = support_pad (rig->pipeline, name, "sink");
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
  support_pipeline_free (rig->pipeline);
  g_ptr_array_unref (rig->errors);
  g_free (rig->foreign_error);
  for (int i = 0; i < N_PICTURES; i++) {
    g_free (rig->pictures[i]);
    for (int s = 0; s < rig->n_sinks; s++)
      g_ptr_array_unref (rig->sinks[s].accepted[i]);
  }
  g_free (rig);
}

SupportPipeline *
rig_get_pipeline (Rig *rig)
{
  return rig->pipeline;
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
  g_object_set (support_element (rig->pipeline, "source"), "num-buffers", n_frames, NULL);
  g_ptr_array_set_size (rig->errors, 0);
  g_clear_pointer (&rig->foreign_error, g_free);
  support_set_state (rig->pipeline, GST_STATE_PLAYING);
}

static void
collect_errors (Rig *rig, gboolean only_ours)
{
  for (GstMessage *message; (message = support_pop_message (rig->pipeline));
       gst_message_unref (message)) {
    g_autoptr (GError) error = NULL;
    g_autofree char *debug = NULL;

    if (GST_MESSAGE_TYPE (message) != GST_MESSAGE_ERROR)
      continue;
    gst_message_parse_error (message, &error, &debug);
    if (support_is_our_message (message))
      g_ptr_array_add (rig->errors, g_strdup (error->message));
    else if (!only_ours && !rig->foreign_error)
      rig->foreign_error = g_strdup_printf ("%s %s", error->message, debug ? debug : "");
  }
}

void
rig_set_state (Rig *rig, GstState state)
{
  gboolean stops = state <= GST_STATE_READY;

  if (stops)
    collect_errors (rig, FALSE);
  fail_if (gst_element_set_state (support_element (rig->pipeline, NULL), state) ==
           GST_STATE_CHANGE_FAILURE);
  /* A source reports a flow error if its first event meets a capsfilter that is half stopped. */
  if (stops)
    collect_errors (rig, TRUE);
}

void
rig_stop (Rig *rig)
{
  rig_set_state (rig, GST_STATE_NULL);
}

void
rig_run (Rig *rig, int n_frames)
{
  rig_start (rig, n_frames);
  fail_unless (support_has_ended (rig->pipeline, SUPPORT_PATIENCE), "%s hangs",
               rig->scenario->name);
  rig_stop (rig);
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
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&rig->lock);
  return count_frames_locked (rig);
}

void
rig_wait_for_frames (Rig *rig, guint n_frames)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&rig->lock);
  guint64 goal = count_frames_locked (rig) + n_frames;
  gint64 deadline = g_get_monotonic_time () + SUPPORT_PATIENCE;

  while (count_frames_locked (rig) < goal && !support_has_ended (rig->pipeline, 0) &&
         rig->n_wrong == 0) {
    fail_unless (g_get_monotonic_time () < deadline, "%s hangs", rig->scenario->name);
    g_cond_wait_until (&rig->frame_judged, &rig->lock, g_get_monotonic_time () + ERROR_POLL);
  }
}

gboolean
rig_has_failed (Rig *rig)
{
  return rig->errors->len > 0 || rig->foreign_error;
}

const char *
rig_assert_one_error (Rig *rig, const char *words, const char *what)
{
  char **errors = (char **) rig->errors->pdata;

  fail_if (rig->errors->len == 0, "%s: no error of ours; others say: %s", what,
           GST_STR_NULL (rig->foreign_error));
  fail_if (rig->errors->len > 1, "%s: two errors:\n%s\n%s", what, errors[0], errors[1]);
  fail_unless (strstr (errors[0], words), "%s: \"%s\" is missing from: %.1000s", what, words,
               errors[0]);
  return errors[0];
}

void
rig_assert_no_wrong_frame (Rig *rig, const char *what)
{
  fail_if (rig->n_wrong > 0, "%s: %u frames are wrong", what, rig->n_wrong);
}

void
rig_assert_all_right (Rig *rig, guint64 n_frames, const char *what)
{
  fail_if (rig->errors->len > 0, "%s: %s", what, (char *) rig->errors->pdata[0]);
  fail_if (rig->foreign_error, "%s: %s", what, rig->foreign_error);
  rig_assert_no_wrong_frame (rig, what);
  fail_if (rig->n_unreadable > 0, "%s: %u frames cannot be mapped", what, rig->n_unreadable);
  fail_if (rig_count_frames (rig) < n_frames,
           "%s: %" G_GUINT64_FORMAT " frames of %" G_GUINT64_FORMAT " came out", what,
           rig_count_frames (rig), n_frames);
}
