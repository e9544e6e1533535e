/* Plays a job's pipeline: its progress, its messages and the user's signals. */
#include "gst/tools/job.h"
#include "gst/tools/pipeline.h"
#include "gst/tools/report.h"

#include <errno.h>
#include <glib-unix.h>

#define TICK_MS 200

static const int stop_signals[] = { SIGINT, SIGTERM, SIGHUP };

typedef struct {
  Job *job;
  GstElement *pipeline;
  const char *activity;
  GMainLoop *loop;
  GError *error;
  gboolean is_ending;

  /* For the count of frames in @job, and for what follows. */
  GMutex lock;
  gint64 first_frame_time;
  GstClockTime first_pts, last_pts;
} Player;

static GstPadProbeReturn
count_frame (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Player *player = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&player->lock);

  player->last_pts = GST_BUFFER_PTS (info->data);
  if (player->job->frames++ == 0) {
    player->first_frame_time = g_get_monotonic_time ();
    player->first_pts = player->last_pts;
  }
  return GST_PAD_PROBE_OK;
}

/* The sources stop as if the input ended here, so the files are completed. */
static void
end_early (Player *player)
{
  if (!player->is_ending)
    gst_element_send_event (player->pipeline, gst_event_new_eos ());
  player->is_ending = TRUE;
}

static gboolean
tick (gpointer data)
{
  Player *player = data;
  const Job *job = player->job;
  double fraction = -1;

  g_mutex_lock (&player->lock);
  guint frames = job->frames;
  double seconds = (double) (g_get_monotonic_time () - player->first_frame_time) / G_USEC_PER_SEC;
  if (job->frame_limit > 0)
    fraction = (double) frames / job->frame_limit;
  else if (GST_CLOCK_TIME_IS_VALID (job->input->duration))
    fraction = (double) GST_CLOCK_DIFF (player->first_pts, player->last_pts) / job->input->duration;
  g_mutex_unlock (&player->lock);

  report_progress (player->activity, frames, MIN (fraction, 1), MAX (seconds, TICK_MS / 1000.0));
  if (job->frame_limit > 0 && frames >= job->frame_limit)
    end_early (player);
  return G_SOURCE_CONTINUE;
}

static gboolean
interrupt (gpointer data)
{
  Player *player = data;

  if (!player->job->was_interrupted) {
    player->job->was_interrupted = TRUE;
    end_early (player);
  } else if (!player->error) {
    g_set_error_literal (&player->error, REPORT_ERROR, 0, "Interrupted twice, so it gives up.");
    g_main_loop_quit (player->loop);
  }
  return G_SOURCE_CONTINUE;
}

static gboolean
explain_input_error (const Input *input, Decoder *decoder, GstMessage *message, GError **error)
{
  if (!decoder || !gst_object_has_as_ancestor (message->src, GST_OBJECT (decoder->bin)))
    return FALSE;
  decoder_explain (decoder, message, error);
  g_prefix_error (error, "%s: ", input->name);
  return TRUE;
}

static void
explain_error (const Job *job, GstElement *pipeline, GstMessage *message, GError **error)
{
  if (explain_input_error (job->input, input_get_decoder (pipeline, "in"), message, error) ||
      explain_input_error (job->other, input_get_decoder (pipeline, "other"), message, error))
    return;

  g_autoptr (GError) cause = NULL;
  g_autofree char *debug = NULL, *text = report_explain (message);
  gst_message_parse_error (message, &cause, &debug);
  if (cause->domain != GST_RESOURCE_ERROR ||
      !g_str_equal (GST_MESSAGE_SRC_NAME (message), "sink")) {
    g_set_error_literal (error, REPORT_ERROR, 0, text);
    return;
  }

  /* The sink's debug text ends with the system's reason. */
  const char *colon = debug ? g_strrstr (debug, ": ") : NULL;
  const char *reason = colon ? colon + 2 : text;
  if (cause->code == GST_RESOURCE_ERROR_NO_SPACE_LEFT)
    reason = g_strerror (ENOSPC);

  g_set_error (error, REPORT_ERROR, 0, "Cannot write %s: %s.", job->output->name, reason);
}

static void
report_warning (GstMessage *message)
{
  g_autoptr (GError) warning = NULL;

  /* A track without a decoder is named among those that were left out. */
  gst_message_parse_warning (message, &warning, NULL);
  if (!g_error_matches (warning, GST_STREAM_ERROR, GST_STREAM_ERROR_CODEC_NOT_FOUND))
    report_line ("%s", warning->message);
}

static gboolean
handle_message (GstBus *bus, GstMessage *message, gpointer data)
{
  Player *player = data;

  if (player->error)
    return G_SOURCE_CONTINUE;
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING)
    report_warning (message);
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    explain_error (player->job, player->pipeline, message, &player->error);
  if (player->error || GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
    g_main_loop_quit (player->loop);
  return G_SOURCE_CONTINUE;
}

static void
run_loop (Player *player)
{
  GstBus *bus = GST_ELEMENT_BUS (player->pipeline);
  guint sources[G_N_ELEMENTS (stop_signals) + 1] = { g_timeout_add (TICK_MS, tick, player) };

  for (gsize i = 0; i < G_N_ELEMENTS (stop_signals); i++)
    sources[i + 1] = g_unix_signal_add (stop_signals[i], interrupt, player);
  gst_bus_add_watch (bus, handle_message, player);

  /* If this fails, the reason is on the bus. */
  gst_element_set_state (player->pipeline, GST_STATE_PLAYING);
  g_main_loop_run (player->loop);

  gst_bus_remove_watch (bus);
  for (gsize i = 0; i < G_N_ELEMENTS (sources); i++)
    g_source_remove (sources[i]);
  gst_element_set_state (player->pipeline, GST_STATE_NULL);
}

gboolean
job_play (Job *job, GstElement *pipeline, const char *activity, GError **error)
{
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  Player player = { job, pipeline, activity, loop };

  job->frames = 0;
  g_mutex_init (&player.lock);
  pipeline_probe (pipeline, "out", count_frame, &player);
  run_loop (&player);
  g_mutex_clear (&player.lock);
  report_clear_progress ();

  if (job->frames == 0 && job->was_interrupted) {
    g_clear_error (&player.error);
    return FAIL (error, "Interrupted before the first frame, so nothing was written.");
  }
  if (player.error) {
    g_propagate_error (error, player.error);
    return FALSE;
  }
  if (job->frames == 0)
    return FAIL (error, "%s: It has too few frames for this.", job->input->name);
  if (player.is_ending)
    return TRUE;

  input_check_complete (job->input, input_get_decoder (pipeline, "in"));
  input_check_complete (job->other, input_get_decoder (pipeline, "other"));
  return TRUE;
}
