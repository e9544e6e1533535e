#include "tests/support/pipeline.h"

#include <gst/app/app.h>

/* An appsink does not wake its reader for an error, so the reader looks this often. */
#define ERROR_POLL (20 * GST_MSECOND)

#define KEPT_MESSAGES                                                                              \
  (GST_MESSAGE_ERROR | GST_MESSAGE_WARNING | GST_MESSAGE_EOS | GST_MESSAGE_ELEMENT |               \
   GST_MESSAGE_ASYNC_DONE | GST_MESSAGE_SEGMENT_DONE | GST_MESSAGE_HAVE_CONTEXT)

struct SupportPipeline {
  GstElement *bin;
  char *description;

  GMutex lock;
  GCond changed;
  GQueue messages;
};

static GstBusSyncReply
keep_message (GstBus *bus, GstMessage *message, gpointer data)
{
  SupportPipeline *self = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (!(GST_MESSAGE_TYPE (message) & GST_MESSAGE_EXTENDED) &&
      GST_MESSAGE_TYPE (message) & KEPT_MESSAGES)
    g_queue_push_tail (&self->messages, gst_message_ref (message));
  g_cond_broadcast (&self->changed);
  gst_message_unref (message);
  return GST_BUS_DROP;
}

static const char *
get_factory_name (gpointer element)
{
  GstElementFactory *factory = gst_element_get_factory (element);
  return factory ? GST_OBJECT_NAME (factory) : "";
}

static void
configure_app_element (const GValue *item, gpointer unused)
{
  GObject *element = g_value_get_object (item);

  if (g_str_equal (get_factory_name (element), "appsrc"))
    g_object_set (element, "format", GST_FORMAT_TIME, NULL);
  if (g_str_equal (get_factory_name (element), "appsink"))
    g_object_set (element, "sync", FALSE, "async", FALSE, "enable-last-sample", FALSE,
                  "wait-on-eos", FALSE, NULL);
}

static SupportPipeline *
parse (char *description)
{
  SupportPipeline *self = g_new0 (SupportPipeline, 1);
  g_autoptr (GError) error = NULL;

  self->description = description;
  self->bin = gst_parse_launch_full (description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  fail_unless (self->bin != NULL, "%s: %s", description, error ? error->message : "");
  gst_object_ref_sink (self->bin);
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);

  g_autoptr (GstBus) bus = gst_element_get_bus (self->bin);
  g_autoptr (GstIterator) elements = gst_bin_iterate_recurse (GST_BIN (self->bin));
  gst_bus_set_sync_handler (bus, keep_message, self, NULL);
  gst_iterator_foreach (elements, configure_app_element, NULL);
  /* Errors on the way down count too. */
  gst_pipeline_set_auto_flush_bus (GST_PIPELINE (self->bin), FALSE);
  return self;
}

SupportPipeline *
support_pipeline_new (const char *description, ...)
{
  va_list args;

  va_start (args, description);
  SupportPipeline *self = parse (g_strdup_vprintf (description, args));
  va_end (args);
  return self;
}

SupportPipeline *
support_launch (const char *description, ...)
{
  va_list args;

  va_start (args, description);
  SupportPipeline *self = parse (g_strdup_vprintf (description, args));
  va_end (args);
  support_set_state (self, GST_STATE_PLAYING);
  return self;
}

void
support_pipeline_free (SupportPipeline *self)
{
  support_set_state (self, GST_STATE_NULL);
  g_queue_clear_full (&self->messages, (GDestroyNotify) gst_message_unref);
  gst_object_unref (self->bin);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
  g_free (self->description);
  g_free (self);
}

/* With the lock. */
static GstMessage *
find_message (SupportPipeline *self, GstMessageType type)
{
  for (GList *link = self->messages.head; link; link = link->next) {
    if (GST_MESSAGE_TYPE (link->data) == type)
      return link->data;
  }
  return NULL;
}

guint
support_count_messages (SupportPipeline *self, GstMessageType type)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  guint count = 0;

  for (GList *link = self->messages.head; link; link = link->next)
    count += GST_MESSAGE_TYPE (link->data) == type;
  return count;
}

GstMessage *
support_pop_message (SupportPipeline *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  return g_queue_pop_head (&self->messages);
}

gboolean
support_is_our_message (GstMessage *message)
{
  return g_str_has_prefix (G_OBJECT_TYPE_NAME (GST_MESSAGE_SRC (message)), "GstCl");
}

gboolean
support_has_ended (SupportPipeline *self, gint64 timeout)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gint64 deadline = g_get_monotonic_time () + timeout;

  while (!find_message (self, GST_MESSAGE_ERROR) && !find_message (self, GST_MESSAGE_EOS)) {
    if (!g_cond_wait_until (&self->changed, &self->lock, deadline))
      return FALSE;
  }
  return TRUE;
}

/* With the lock. */
static void
assert_no_error (SupportPipeline *self)
{
  GstMessage *message = find_message (self, GST_MESSAGE_ERROR);
  g_autoptr (GError) error = NULL;
  g_autofree char *debug = NULL;

  if (!message)
    return;
  gst_message_parse_error (message, &error, &debug);
  ck_abort_msg ("%s: %s posted: %.1000s\n%.500s", self->description, GST_MESSAGE_SRC_NAME (message),
                error->message, debug ? debug : "");
}

GstMessage *
support_wait_for (SupportPipeline *self, GstMessageType type)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gint64 deadline = g_get_monotonic_time () + SUPPORT_PATIENCE;
  GstMessage *message;

  while (!(message = find_message (self, type))) {
    assert_no_error (self);
    fail_unless (g_cond_wait_until (&self->changed, &self->lock, deadline), "%s: no %s came",
                 self->description, gst_message_type_get_name (type));
  }
  g_queue_remove (&self->messages, message);
  return message;
}

void
support_wait_for_eos (SupportPipeline *self)
{
  gst_message_unref (support_wait_for (self, GST_MESSAGE_EOS));

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  assert_no_error (self);
}

void
support_set_state (SupportPipeline *self, GstState state)
{
  gst_element_set_state (self->bin, state);
  while (state <= GST_STATE_READY && support_count_messages (self, GST_MESSAGE_EOS) > 0)
    gst_message_unref (support_wait_for (self, GST_MESSAGE_EOS));
}

GstElement *
support_element (SupportPipeline *self, const char *name)
{
  if (!name)
    return self->bin;

  GstElement *element = gst_bin_get_by_name (GST_BIN (self->bin), name);
  fail_unless (element != NULL, "%s has no %s", self->description, name);
  gst_object_unref (element);
  return element;
}

GstPad *
support_pad (SupportPipeline *self, const char *name, const char *pad)
{
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (self->bin), name);
  g_autoptr (GstPad) found = element ? gst_element_get_static_pad (element, pad) : NULL;

  return found;
}

void
support_set (SupportPipeline *self, const char *name, const char *property, const char *value)
{
  GObject *element = G_OBJECT (support_element (self, name));

  fail_unless (g_object_class_find_property (G_OBJECT_GET_CLASS (element), property) != NULL,
               "%s has no property %s", name, property);
  gst_util_set_object_arg (element, property, value);
}

void
support_push (SupportPipeline *self, const char *source, const char *caps, GstBuffer *buffer)
{
  GstFlowReturn flow;

  support_set (self, source, "caps", caps);
  /* The signal would keep a reference while the pipeline already works on the buffer. */
  flow = gst_app_src_push_buffer (GST_APP_SRC (support_element (self, source)), buffer);
  fail_unless_equals_int (flow, GST_FLOW_OK);
}

void
support_push_frame (SupportPipeline *self, const char *source, const char *caps,
                    const RefImage *image, int index)
{
  support_push (self, source, caps,
                support_stamp (support_pack (image, caps, SUPPORT_WHOLE), index));
}

void
support_push_eos (SupportPipeline *self, const char *source)
{
  gst_app_src_end_of_stream (GST_APP_SRC (support_element (self, source)));
}

GstSample *
support_pull_or_eos (SupportPipeline *self, const char *sink)
{
  GstAppSink *element = GST_APP_SINK (support_element (self, sink));
  gint64 deadline = g_get_monotonic_time () + SUPPORT_PATIENCE;

  for (;;) {
    GstSample *sample = gst_app_sink_try_pull_sample (element, ERROR_POLL);
    if (sample)
      return sample;

    gboolean has_ended = gst_app_sink_is_eos (element);
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
    assert_no_error (self);
    if (has_ended)
      return NULL;
    fail_unless (g_get_monotonic_time () < deadline, "%s: nothing came to %s", self->description,
                 sink);
  }
}

GstSample *
support_pull (SupportPipeline *self, const char *sink)
{
  GstSample *sample = support_pull_or_eos (self, sink);

  fail_unless (sample != NULL, "%s: %s ended early", self->description, sink);
  return sample;
}

GstClockTime
support_expect_frame (SupportPipeline *self, const char *sink, const RefImage *expected,
                      const char *what)
{
  g_autoptr (GstSample) sample = support_pull (self, sink);

  support_assert_frame (sample, expected, what);
  return GST_BUFFER_PTS (gst_sample_get_buffer (sample));
}

void
support_expect_eos (SupportPipeline *self, const char *sink)
{
  fail_unless (support_pull_or_eos (self, sink) == NULL, "%s: a frame too many came to %s",
               self->description, sink);
}

GstSample *
support_process (const char *chain, const char *caps, GstBuffer *buffer)
{
  g_autoptr (SupportPipeline) self =
      support_launch ("appsrc name=in ! %s ! appsink name=out", chain);

  support_push (self, "in", caps, buffer);
  return support_pull (self, "out");
}

/* Sources add an error of their own when their flow stops. */
static GstMessage *
take_our_error (SupportPipeline *self)
{
  GstMessage *message = support_wait_for (self, GST_MESSAGE_ERROR), *ours = NULL;

  support_set_state (self, GST_STATE_NULL);
  for (;;) {
    if (support_is_our_message (message)) {
      fail_unless (ours == NULL, "%s: more than one error", self->description);
      ours = gst_message_ref (message);
    }
    gst_message_unref (message);
    if (support_count_messages (self, GST_MESSAGE_ERROR) == 0)
      break;
    message = support_wait_for (self, GST_MESSAGE_ERROR);
  }
  fail_unless (ours != NULL, "%s: the error is not from one of our elements", self->description);
  return ours;
}

void
support_expect_error (SupportPipeline *self, const char *text, ...)
{
  g_autoptr (GstMessage) message = take_our_error (self);
  g_autoptr (GError) error = NULL;
  va_list args;

  gst_message_parse_error (message, &error, NULL);
  va_start (args, text);
  for (; text; text = va_arg (args, const char *))
    fail_unless (strstr (error->message, text) != NULL, "%s: no \"%s\" in the error: %.1000s",
                 self->description, text, error->message);
  va_end (args);
}

void
support_expect_warning (SupportPipeline *self, const char *text)
{
  g_autoptr (GstMessage) message = support_wait_for (self, GST_MESSAGE_WARNING);
  g_autoptr (GError) error = NULL;

  gst_message_parse_warning (message, &error, NULL);
  fail_unless (strstr (error->message, text) != NULL, "%s: no \"%s\" in the warning: %.1000s",
               self->description, text, error->message);
}

void
support_expect_not_negotiated (SupportPipeline *self)
{
  g_autoptr (GstMessage) message = support_wait_for (self, GST_MESSAGE_ERROR);
  g_autoptr (GError) error = NULL;
  g_autofree char *debug = NULL;

  gst_message_parse_error (message, &error, &debug);
  fail_unless (g_error_matches (error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION) ||
                   (debug && strstr (debug, "not-negotiated")),
               "%s: another error came: %.1000s", self->description, error->message);
}

SupportStats
support_stats (SupportPipeline *self, const char *name)
{
  g_autoptr (GstStructure) structure = NULL;
  SupportStats stats;

  g_object_get (support_element (self, name), "stats", &structure, NULL);
  fail_unless (gst_structure_get (structure, "uploaded-bytes", G_TYPE_UINT64, &stats.uploaded_bytes,
                                  "downloaded-bytes", G_TYPE_UINT64, &stats.downloaded_bytes,
                                  "allocations", G_TYPE_UINT64, &stats.allocations, "launches",
                                  G_TYPE_UINT64, &stats.launches, NULL));
  return stats;
}

void
support_push_gap (SupportPipeline *self, const char *source, int index)
{
  GstClockTime start = support_frame_time (index), end = support_frame_time (index + 1);
  fail_unless (gst_element_send_event (support_element (self, source),
                                       gst_event_new_gap (start, end - start)));
}

void
support_seek (SupportPipeline *self, int index)
{
  fail_unless (gst_element_seek_simple (self->bin, GST_FORMAT_TIME,
                                        GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE,
                                        (gint64) support_frame_time (index)),
               "%s: the seek failed", self->description);
}
