#include "gst/elements/tracking/gstcltrackrequests.h"

/* Over a minute of a gyroscope's samples at 1 kHz. */
#define MAX_STEPS 65536

typedef struct {
  GstClockTime pts;
  OclPrediction motion;
} Step;

void
gst_cl_track_requests_init (GstClTrackRequests *requests)
{
  g_mutex_init (&requests->lock);
  requests->ended = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  requests->steps = g_array_new (FALSE, FALSE, sizeof (Step));
}

void
gst_cl_track_requests_reset (GstClTrackRequests *requests)
{
  g_mutex_lock (&requests->lock);
  g_array_set_size (requests->steps, 0);
  g_mutex_unlock (&requests->lock);
}

void
gst_cl_track_requests_clear (GstClTrackRequests *requests)
{
  g_array_unref (requests->steps);
  g_hash_table_unref (requests->ended);
  g_mutex_clear (&requests->lock);
}

void
gst_cl_track_requests_add_end (GstClTrackRequests *requests, guint64 id)
{
  g_mutex_lock (&requests->lock);
  g_hash_table_add (requests->ended, g_memdup2 (&id, sizeof id));
  g_mutex_unlock (&requests->lock);
}

static Step *
nth_step (const GstClTrackRequests *requests, guint index)
{
  return &g_array_index (requests->steps, Step, index);
}

/* Steps without a timestamp come last, since GST_CLOCK_TIME_NONE is the greatest value. */
gboolean
gst_cl_track_requests_add_step (GstClTrackRequests *requests, GstClockTime pts,
                                const OclPrediction *step)
{
  Step added = { pts, *step };
  gboolean ok = TRUE;

  g_mutex_lock (&requests->lock);
  guint index = requests->steps->len;
  while (index > 0 && nth_step (requests, index - 1)->pts > pts)
    index--;
  if (GST_CLOCK_TIME_IS_VALID (pts) && index > 0 && nth_step (requests, index - 1)->pts == pts)
    *nth_step (requests, index - 1) = added;
  else if (requests->steps->len < MAX_STEPS)
    g_array_insert_val (requests->steps, index, added);
  else
    ok = FALSE;
  g_mutex_unlock (&requests->lock);
  return ok;
}

void
gst_cl_track_requests_end_tracks (GstClTrackRequests *requests, OclTracker *tracker)
{
  const OclKeypoints *tracks = tracker->tracks;

  g_mutex_lock (&requests->lock);
  if (tracks && g_hash_table_size (requests->ended) > 0) {
    g_autofree guint *rows = g_new (guint, tracks->count);
    guint count = 0;
    for (guint i = 0; i < tracks->count; i++) {
      if (!g_hash_table_contains (requests->ended, &tracks->points[i].id))
        rows[count++] = i;
    }
    ocl_tracker_keep (tracker, ocl_keypoints_select (tracks, rows, count));
  }
  g_hash_table_remove_all (requests->ended);
  g_mutex_unlock (&requests->lock);
}

void
gst_cl_track_requests_take_steps (GstClTrackRequests *requests, GstClockTime last_pts,
                                  GstClockTime pts, OclPrediction *prediction)
{
  GArray *steps = requests->steps;

  g_mutex_lock (&requests->lock);
  guint due = 0, timed = steps->len;
  while (timed > 0 && !GST_CLOCK_TIME_IS_VALID (nth_step (requests, timed - 1)->pts))
    timed--;
  for (; due < timed && nth_step (requests, due)->pts <= pts; due++) {
    if (nth_step (requests, due)->pts > last_pts)
      ocl_prediction_append (prediction, &nth_step (requests, due)->motion);
  }
  for (guint i = timed; i < steps->len; i++)
    ocl_prediction_append (prediction, &nth_step (requests, i)->motion);
  g_array_set_size (steps, timed);
  g_array_remove_range (steps, 0, due);
  g_mutex_unlock (&requests->lock);
}
