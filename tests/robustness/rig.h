/* Runs a scenario on known pictures, and tells whether each frame that comes out is the same as in
 * an undisturbed run. That those are right is for the tests against the references to show. */
#pragma once

#include "tests/support/scenarios.h"

/* The pictures repeat after so many frames. */
#define RIG_PERIOD 4
#define RIG_ENDLESS (-1)

typedef enum { RIG_TINY, RIG_SMALL, RIG_VGA, RIG_ODD_RGB, RIG_N_FORMATS } RigFormat;

typedef enum {
  RIG_OUR_POOL,
  RIG_SYSTEM_MEMORY,
} RigMemory;

typedef struct Rig Rig;

/* Called on the source's thread, with the count of frames since the start, this one included. */
typedef void (*RigHook) (Rig *rig, guint64 count, gpointer data);

/* A fixture that keeps the device open, and so its programs built, and then checks that no OpenCL
 * object is left. */
void rig_hold_device (void);
void rig_release_device (void);

/* It starts with RIG_TINY. */
Rig *rig_new (const Scenario *scenario, RigMemory memory);
void rig_free (Rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Rig, rig_free)

/* Its sinks do not wait for the clock. */
SupportPipeline *rig_get_pipeline (Rig *rig);
void rig_set_hook (Rig *rig, RigHook hook, gpointer data);
/* At any time, from any thread. From a hook, it holds for the next frame. */
void rig_set_format (Rig *rig, RigFormat format);

/* Runs undisturbed, and accepts these results from now on, besides any learned before. */
void rig_learn (Rig *rig, RigFormat format);

/* Forgets the frames and errors of the run before, and sets the pipeline playing. */
void rig_start (Rig *rig, int n_frames);
void rig_set_state (Rig *rig, GstState state);
void rig_stop (Rig *rig);
/* Runs to the end or the first error, and back to NULL. */
void rig_run (Rig *rig, int n_frames);

/* The right frames since the start, at the sink that has had the fewest. */
guint64 rig_count_frames (Rig *rig);
/* Until every sink has had so many more, or the run has ended. */
void rig_wait_for_frames (Rig *rig, guint n_frames);

/* The rest are for a rig that has stopped, and name the case by @what. */
gboolean rig_has_failed (Rig *rig);
/* Our elements posted exactly one error, which has @words. Returns its text. */
const char *rig_assert_one_error (Rig *rig, const char *words, const char *what);
/* A frame that refuses to be mapped is not a wrong one. */
void rig_assert_no_wrong_frame (Rig *rig, const char *what);
/* No error either, and at least @n_frames. */
void rig_assert_all_right (Rig *rig, guint64 n_frames, const char *what);
