/* A pipeline, and what it has said on its bus. Unlike a bus, a watch keeps errors past NULL. */
#pragma once

#include <gst/check/gstcheck.h>

typedef struct {
  GstElement *pipeline;

  /* A probe may use these for state of its own. */
  GMutex lock;
  GCond changed;

  _Atomic gboolean is_stopping;
  gboolean has_ended;
  GPtrArray *errors; /* The texts of our elements' errors. */
  char *foreign_error;
} Watch;

/* Sinks do not wait for the clock. */
Watch *watch_new (const char *format, ...) G_GNUC_PRINTF (1, 2);
void watch_free (Watch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Watch, watch_free)

/* Borrows the element, or its pad; NULL where there is no such element. */
GstElement *watch_get_element (Watch *watch, const char *name);
GstPad *watch_get_pad (Watch *watch, const char *element, const char *pad);

/* Forgets the run before, and sets the pipeline playing. */
void watch_start (Watch *watch);
/* Waits for the end of the stream or an error, and then goes to NULL. */
void watch_finish (Watch *watch);
void watch_set_state (Watch *watch, GstState state);
void watch_stop (Watch *watch);
gboolean watch_has_ended (Watch *watch);
/* Waits for a change, with the lock held. Fails the test if the pipeline hangs. */
void watch_wait (Watch *watch);

/* These are for a pipeline that has stopped, and name the case by @what. */
void watch_assert_no_error (Watch *watch, const char *what);
void watch_assert_one_error (Watch *watch, const char *words, const char *what);
