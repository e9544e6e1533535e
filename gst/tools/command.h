/* A subcommand. Each is one file in commands/, and is listed in main.c. */
#pragma once

#include "gst/tools/job.h"
#include "gst/tools/pipeline.h"
#include "gst/tools/report.h"

typedef enum {
  TAKES_NOTHING,
  TAKES_ONE,     /* IN OUT */
  TAKES_PICTURE, /* PICTURE IN OUT */
  TAKES_STEREO,  /* LEFT RIGHT OUT, or IN OUT with --side-by-side */
} Arguments;

typedef struct {
  const char *name, *summary;
  /* Lines for --help, each indented by two spaces. */
  const char *examples;
  Arguments arguments;
  OutputKind outputs;
  /* Lists that end with an empty entry. Any may be NULL. */
  Setting *settings[JOB_MAX_SETTING_LISTS];
  const GOptionEntry *options;
  /* The setting that must be given, if any. */
  const char *required;
  /* Whether it looks at the frames, and does not keep them as they are. */
  gboolean analyses;

  /* Builds the job's pipeline and runs it. The inputs are open. */
  gboolean (*run) (Job *job, GError **error);
} Command;

extern const Command command_depth, command_devices, command_find, command_flow, command_odometry,
    command_stabilize, command_tags, command_track, command_undistort;
