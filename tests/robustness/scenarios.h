/* A short pipeline around each element, and one with all of them. */
#pragma once

#include <glib.h>

typedef struct {
  const char *name;
  /* What follows a source of video. The element under test is "it", and the sinks whose frames
   * matter are "out0" and "out1". */
  const char *pipeline;
  /* One of its properties, and a second value for it. */
  const char *property, *other_value;
  /* A request pad of its that is not in use. */
  const char *spare_pad;
  /* A frame's result depends on the frames before. */
  gboolean has_history;
} Scenario;

extern const Scenario scenarios[];
extern const int n_scenarios;

/* Fails the test if there is none of this name. */
const Scenario *scenario_find (const char *name);
