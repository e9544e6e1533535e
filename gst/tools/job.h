/* One run of a subcommand: its inputs, its output and the pipeline between them. */
#pragma once

#include "gst/tools/input/input.h"
#include "gst/tools/output/output.h"

#define JOB_MAX_SETTING_LISTS 3

/* An option that sets a property, which then checks its value. */
typedef struct {
  const char *option;
  /* In --help. A "FILE" is an input, and so is never replaced. */
  const char *placeholder, *help;
  /* Elements of the pipeline, with spaces between them. Those that it lacks are passed over. */
  const char *elements;
  /* It is the option's name if this is NULL. */
  const char *property;
  char *value;
} Setting;

typedef struct {
  /* @other is the right view or the picture to find, if there is one. */
  Input *input, *other;
  Output *output;
  Setting *const *settings;
  /* The paths of all inputs. */
  GPtrArray *protected;
  /* See input_describe(). */
  gboolean stretches;

  /* If not 0, a run ends soon after this many frames. */
  guint frame_limit;
  /* For the last line. */
  char *summary;

  GstElement *pipeline;
  /* Of the last run. */
  guint frames;
  gboolean was_interrupted;
} Job;

void job_clear (Job *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Job, job_clear)

/* Makes the pipeline, and opens the output. The description leads from "in." and "other." to
 * "out.", and the user's settings override its properties. */
gboolean job_build (Job *job, GError **error, const char *format, ...) G_GNUC_PRINTF (3, 4);

/* The same for a pipeline that writes nothing. */
GstElement *job_build_trial (Job *job, const char *description, GError **error);

/* Plays @pipeline to its end, or to a Ctrl-C. @activity labels the progress bar. */
gboolean job_play (Job *job, GstElement *pipeline, const char *activity, GError **error);
