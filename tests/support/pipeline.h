/* A pipeline under test, fed by appsrc and read by appsink. Elements are found by name.
 *
 * Whatever waits here fails the test on an error that it did not expect. */
#pragma once

#include "tests/support/fixture.h"
#include "tests/support/frames.h"

/* Only a hang takes this long. */
#define SUPPORT_PATIENCE (180 * G_TIME_SPAN_SECOND)

typedef struct SupportPipeline SupportPipeline;

/* Each appsrc is in time format. No appsink waits for the clock or a preroll, or keeps a frame. */
SupportPipeline *support_pipeline_new (const char *description, ...) G_GNUC_PRINTF (1, 2);
/* The same, and started. */
SupportPipeline *support_launch (const char *description, ...) G_GNUC_PRINTF (1, 2);
void support_pipeline_free (SupportPipeline *pipeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SupportPipeline, support_pipeline_free)

/* A failure shows when the test next waits. Going to READY or NULL forgets the end of stream. */
void support_set_state (SupportPipeline *pipeline, GstState state);

/* Borrowed. NULL names the GstPipeline itself. */
GstElement *support_element (SupportPipeline *pipeline, const char *name);
/* Borrowed. NULL if there is no such element or pad. */
GstPad *support_pad (SupportPipeline *pipeline, const char *name, const char *pad);
/* Sets a property as gst-launch-1.0 would. */
void support_set (SupportPipeline *pipeline, const char *name, const char *property,
                  const char *value);

/* Takes @buffer. */
void support_push (SupportPipeline *pipeline, const char *source, const char *caps,
                   GstBuffer *buffer);
/* Packs @image whole, as frame number @index. */
void support_push_frame (SupportPipeline *pipeline, const char *source, const char *caps,
                         const RefImage *image, int index);
/* A gap event in place of frame number @index. */
void support_push_gap (SupportPipeline *pipeline, const char *source, int index);
void support_push_eos (SupportPipeline *pipeline, const char *source);
/* A flushing seek to frame number @index. */
void support_seek (SupportPipeline *pipeline, int index);

GstSample *support_pull (SupportPipeline *pipeline, const char *sink);
/* The same, but NULL at the end of the stream. */
GstSample *support_pull_or_eos (SupportPipeline *pipeline, const char *sink);
/* Pulls a frame, which must hold the bits of @expected. Returns its timestamp. */
GstClockTime support_expect_frame (SupportPipeline *pipeline, const char *sink,
                                   const RefImage *expected, const char *what);
/* No more frames come. */
void support_expect_eos (SupportPipeline *pipeline, const char *sink);

/* Takes @buffer through "appsrc ! @chain ! appsink", in a pipeline of its own. */
GstSample *support_process (const char *chain, const char *caps, GstBuffer *buffer);

/* Waits for the oldest message of @type that no earlier call returned. */
GstMessage *support_wait_for (SupportPipeline *pipeline, GstMessageType type);
void support_wait_for_eos (SupportPipeline *pipeline);
/* How many that support_wait_for() has not returned are there now. */
guint support_count_messages (SupportPipeline *pipeline, GstMessageType type);

/* Removes the oldest kept message and returns it, or NULL if there is none. */
GstMessage *support_pop_message (SupportPipeline *pipeline);
gboolean support_is_our_message (GstMessage *message);
/* Whether an error or the end of the stream has come. It waits up to @timeout microseconds. */
gboolean support_has_ended (SupportPipeline *pipeline, gint64 timeout);

/* Waits for an error and stops the pipeline. Our elements must have posted exactly one, whose
 * message (not its debug text) has all the given texts. */
void support_expect_error (SupportPipeline *pipeline, const char *text, ...) G_GNUC_NULL_TERMINATED;
/* Waits for a warning whose message has @text. */
void support_expect_warning (SupportPipeline *pipeline, const char *text);
/* Waits for an error, which must be that caps could not be agreed on. */
void support_expect_not_negotiated (SupportPipeline *pipeline);

typedef struct {
  guint64 uploaded_bytes, downloaded_bytes, allocations, launches;
} SupportStats;

SupportStats support_stats (SupportPipeline *pipeline, const char *name);
