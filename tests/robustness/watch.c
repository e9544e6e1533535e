#include "tests/robustness/watch.h"

/* Only a hang takes this long. */
#define PATIENCE (200 * G_TIME_SPAN_SECOND)

static gboolean
is_ours (GstObject *source)
{
  return g_str_has_prefix (G_OBJECT_TYPE_NAME (source), "GstCl");
}

static GstBusSyncReply
take_message (GstBus *bus, GstMessage *posted, gpointer data)
{
  g_autoptr (GstMessage) message = posted;
  Watch *watch = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&watch->lock);

  /* A source reports a flow error if its first event meets a capsfilter that is half stopped. */
  if (watch->is_stopping && !is_ours (message->src))
    return GST_BUS_DROP;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
    g_autoptr (GError) error = NULL;
    g_autofree char *debug = NULL;
    gst_message_parse_error (message, &error, &debug);
    if (is_ours (message->src))
      g_ptr_array_add (watch->errors, g_strdup (error->message));
    else if (!watch->foreign_error)
      watch->foreign_error = g_strdup_printf ("%s %s", error->message, debug ? debug : "");
  }
  if (GST_MESSAGE_TYPE (message) & (GST_MESSAGE_ERROR | GST_MESSAGE_EOS) &&
      !GST_MESSAGE_TYPE_IS_EXTENDED (message)) {
    watch->has_ended = TRUE;
    g_cond_broadcast (&watch->changed);
  }
  return GST_BUS_DROP;
}

Watch *
watch_new (const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  g_autofree char *description = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_autoptr (GError) error = NULL;
  Watch *watch = g_new0 (Watch, 1);
  watch->pipeline = gst_object_ref_sink (gst_parse_launch (description, &error));
  fail_if (error, "%s: %s", description, error->message);
  watch->errors = g_ptr_array_new_with_free_func (g_free);
  gst_pipeline_use_clock (GST_PIPELINE (watch->pipeline), NULL);

  g_autoptr (GstBus) bus = gst_element_get_bus (watch->pipeline);
  gst_bus_set_sync_handler (bus, take_message, watch, NULL);
  return watch;
}

void
watch_free (Watch *watch)
{
  watch_stop (watch);
  gst_object_unref (watch->pipeline);
  g_ptr_array_unref (watch->errors);
  g_free (watch->foreign_error);
  g_free (watch);
}

GstElement *
watch_get_element (Watch *watch, const char *name)
{
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (watch->pipeline), name);
  return element;
}

GstPad *
watch_get_pad (Watch *watch, const char *element, const char *pad)
{
  GstElement *owner = watch_get_element (watch, element);
  g_autoptr (GstPad) found = owner ? gst_element_get_static_pad (owner, pad) : NULL;
  return found;
}

void
watch_start (Watch *watch)
{
  watch->has_ended = FALSE;
  g_ptr_array_set_size (watch->errors, 0);
  g_clear_pointer (&watch->foreign_error, g_free);
  gst_element_set_state (watch->pipeline, GST_STATE_PLAYING);
}

void
watch_wait (Watch *watch)
{
  if (!g_cond_wait_until (&watch->changed, &watch->lock, g_get_monotonic_time () + PATIENCE))
    ck_abort_msg ("The pipeline hangs");
}

void
watch_finish (Watch *watch)
{
  g_mutex_lock (&watch->lock);
  while (!watch->has_ended)
    watch_wait (watch);
  g_mutex_unlock (&watch->lock);
  watch_stop (watch);
}

void
watch_set_state (Watch *watch, GstState state)
{
  watch->is_stopping = state <= GST_STATE_READY;
  fail_if (gst_element_set_state (watch->pipeline, state) == GST_STATE_CHANGE_FAILURE);
  watch->is_stopping = FALSE;
}

void
watch_stop (Watch *watch)
{
  watch_set_state (watch, GST_STATE_NULL);
}

void
watch_assert_no_error (Watch *watch, const char *what)
{
  fail_if (watch->errors->len > 0, "%s: %s", what, (char *) watch->errors->pdata[0]);
  fail_if (watch->foreign_error, "%s: %s", what, watch->foreign_error);
}

void
watch_assert_one_error (Watch *watch, const char *words, const char *what)
{
  char **errors = (char **) watch->errors->pdata;

  fail_if (watch->errors->len == 0, "%s: no error of ours; others say: %s", what,
           GST_STR_NULL (watch->foreign_error));
  fail_if (watch->errors->len > 1, "%s: two errors:\n%s\n%s", what, errors[0], errors[1]);
  fail_unless (strstr (errors[0], words), "%s: \"%s\" is missing from: %.1000s", what, words,
               errors[0]);
}

gboolean
watch_has_ended (Watch *watch)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&watch->lock);
  return watch->has_ended;
}
