/* How to run each element. The common, context and robustness tests all work from this one table,
 * and fail if the plugin registers an element that it lacks.
 *
 * In every description, the element under test is named "it". */
#pragma once

#include "tests/support/pipeline.h"

typedef enum {
  SCENARIO_MAKES_FRAMES,
  SCENARIO_PASSES_FRAMES_ON,
  /* It passes frames on, but to a pad that the chain leaves unlinked. */
  SCENARIO_PASSES_TO_UNLINKED_PAD,
  SCENARIO_WRITES_TEXT,
} ScenarioOutput;

/* An element needs a chain and a pipeline. A further scenario for it may have just one of them. */
typedef struct {
  const char *name;

  /* The element by itself, between a source and a sink of GRAY8 frames. It holds no frame back.
   * SIZE stands for the frames' width and height, in the caps of another source. */
  const char *chain;
  /* The same, but with the source linked to another input of the element. */
  const char *side_chains[2];
  ScenarioOutput output;
  /* Otherwise the chain leaves a frame as it is, provided that its first pixel is 0. */
  gboolean changes_pixels;
  gboolean needs_keypoints;
  /* Those must be tracks with depths, on a frame with a camera meta. */
  gboolean needs_depths;
  /* It makes frames, but asks upstream for what downstream takes, in case it has to pass one on. */
  gboolean may_pass_frames_on;
  /* What the chain makes of a frame depends on the frame before. */
  gboolean chain_has_history;
  /* Each frame gets a region of interest that covers it. */
  gboolean needs_region;
  /* The chain relabels gray as Bayer, which has its own rules for rows, pools and small sizes. */
  gboolean takes_bayer;
  /* It never reads pixels, so it need not notice a buffer that is too short. */
  gboolean ignores_pixels;

  /* The element at work, after a source of moving NV12 video. The sinks whose frames matter are
   * "out0" and "out1". */
  const char *pipeline;
  /* A field of one of our metas that must reach "out0" on a frame with keypoints. This shows that
   * the pictures give the element something to do. */
  const char *attaches;
  /* One of its properties, and a second value for it. */
  const char *property, *other_value;
  /* A request pad of its that is not in use. */
  const char *spare_pad;
  /* An input that it waits for before it gives any frame. */
  const char *awaited_pad;
  /* A frame's result depends on the frames before it, and on this many after it. */
  gboolean has_history;
  int lookahead;
  /* The frames before it count even if they had another size. */
  gboolean history_outlasts_caps;
  gboolean needs_large_frames;
  /* Its intrinsics describe the first frame, so a frame of another shape would be an error. */
  gboolean keeps_size;
  /* It makes too many calls to fail each in turn. */
  gboolean has_many_launches;
  /* The pipeline shows many elements together, and makes too many calls to fail each in turn. */
  gboolean is_whole_job;
} Scenario;

extern const Scenario scenarios[];
extern const int n_scenarios;

/* Fails the test if there is none of this name. */
const Scenario *scenario_find (const char *name);
/* False if GST_CL_TEST_SCENARIOS lists names, and not this one. */
gboolean scenario_is_selected (const Scenario *scenario);

/* Adds @test once for each selected `scenario` that meets @condition. Its index is __i__. */
#define scenarios_add_test(tcase, test, condition)                                                 \
  for (int index = 0; index < n_scenarios; index++) {                                              \
    const Scenario *scenario = &scenarios[index];                                                  \
    if (scenario_is_selected (scenario) && (condition))                                            \
      tcase_add_loop_test (tcase, test, index, index + 1);                                         \
  }

/* Adds the test that every registered element has a scenario. */
void scenarios_add_registry_test (TCase *tcase);
/* The factories of the plugin's elements. Free them with gst_plugin_feature_list_free(). */
GList *scenarios_list_elements (void);

/* @chain for frames of this size. The string is never freed. */
const char *scenario_fit_chain (const char *chain, int width, int height);
/* Attaches one keypoint with a descriptor, at (0, 0). */
void scenario_attach_keypoints (GstBuffer *buffer, int width, int height);
/* If the scenario needs keypoints, attaches them to each frame that reaches @element without any.
 */
void scenario_supply_keypoints (const Scenario *scenario, GstElement *element);
void scenario_supply_regions (const Scenario *scenario, GstElement *element);
/* "@before ! chain ! @after", not yet started, with keypoints supplied. */
SupportPipeline *scenario_new_chain (const Scenario *scenario, const char *before,
                                     const char *after, int width, int height);
/* What the chain must make of @frame: itself, or else what it makes of it in a plain buffer. That
 * this is right is for the element's own tests to show. */
RefImage *scenario_expect (const Scenario *scenario, const RefImage *frame);
