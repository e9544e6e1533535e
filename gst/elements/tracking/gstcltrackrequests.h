/* What an application has told cltrack for the coming frames: tracks to end, and the motion to
 * expect. Any thread may add to it. */
#pragma once

#include "opencl/ops/tracking/tracker.h"

#include <gst/gst.h>

typedef struct {
  GMutex lock;
  GHashTable *ended; /* Of guint64 ids. */
  GArray *steps;     /* In the order of their timestamps. */
} GstClTrackRequests;

void gst_cl_track_requests_init (GstClTrackRequests *requests);
/* Forgets the steps. Ids are never used twice, so they cannot go stale. */
void gst_cl_track_requests_reset (GstClTrackRequests *requests);
void gst_cl_track_requests_clear (GstClTrackRequests *requests);

void gst_cl_track_requests_add_end (GstClTrackRequests *requests, guint64 id);
/* The step of the motion that ends at @pts, or in the next frame if that is not valid. It replaces
 * one with the same @pts. Fails if too many are waiting. */
gboolean gst_cl_track_requests_add_step (GstClTrackRequests *requests, GstClockTime pts,
                                         const OclPrediction *step);

/* Ends the tracks that were named since the last call. */
void gst_cl_track_requests_end_tracks (GstClTrackRequests *requests, OclTracker *tracker);
/* Removes the steps up to @pts, and adds to @prediction those that came after @last_pts. */
void gst_cl_track_requests_take_steps (GstClTrackRequests *requests, GstClockTime last_pts,
                                       GstClockTime pts, OclPrediction *prediction);
