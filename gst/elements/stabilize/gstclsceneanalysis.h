/* The first half of clstabilize: finds how each frame has moved, from what is attached to it or
 * from tracks of its own. */
#pragma once

#include "gst/base/gstclfilter.h"
#include "opencl/ops/stabilize/scenetracker.h"
#include "opencl/ops/stabilize/viewlock.h"

/* All zeros has seen no frame. */
typedef struct {
  OclSceneTracker *tracker; /* NULL while the frames bring their own tracks or motion. */
  OclViewLock *lock;
  OclBackground background;
  OclBuffer *limits; /* Those of the stretch of 16-bit gray. */

  /* Of the previous frame. */
  OclKeypoints *attached; /* Its tracks, if it brought any. */
  guint64 sequence;       /* That of its attached motion. */
  GstClockTime pts;
  int width, height;

  double interval; /* The usual seconds between frames. */
  guint n_lost;    /* Frames in a row that had points but no motion. */
} GstClSceneAnalysis;

typedef struct {
  gboolean rolling_shutter, locks;
} GstClSceneParams;

/* Describes @in, the next frame of @filter, in @frame. */
gboolean gst_cl_scene_analyze (GstClSceneAnalysis *self, GstClFilter *filter, GstClFrame *in,
                               const GstClSceneParams *params, OclPathFrame *frame, GError **error);

void gst_cl_scene_analysis_clear (GstClSceneAnalysis *self);
