/* What the tests of the library share. Like an application, they use the public API alone. */
#pragma once

#include <gst/check/gstcheck.h>
#include <gst/check/gstharness.h>
#include <gst/cl/cl.h>

#define GRAY_CAPS(width, height)                                                                   \
  "video/x-raw,format=GRAY8,framerate=30/1,width=" #width ",height=" #height
#define TENSOR_CAPS(type, width, height)                                                           \
  "other/tensors,format=static,num_tensors=1,framerate=30/1,layout=interleaved,channels=1,"        \
  "types=" #type ",width=" #width ",height=" #height

/* Fails the test unless @call, which is given `&error`, returns something true. */
#define assert_ok(call)                                                                            \
  G_STMT_START                                                                                     \
  {                                                                                                \
    GError *error = NULL;                                                                          \
    if (!(call))                                                                                   \
      ck_abort_msg ("%s: %s", #call, error ? error->message : "failed without an error");          \
  }                                                                                                \
  G_STMT_END

/* Fails the test unless @call fails with an `&error` whose message has @words. */
#define assert_refused(call, words)                                                                \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autoptr (GError) error = NULL;                                                               \
    fail_if (call, "%s succeeded", #call);                                                         \
    fail_unless (error &&strstr (error->message, words), "%s: %s", #call,                          \
                 error ? error->message : "no error");                                             \
  }                                                                                                \
  G_STMT_END

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstHarness, gst_harness_teardown)

/* Also registers the elements, so that no plugin has to be found. */
TCase *app_add_tcase (Suite *suite, const char *name);

GstClContext *app_open_context (void);
/* Fails the test if something else keeps a reference. */
void app_close_context (GstClContext *context);

/* A cl_context and a queue that the library did not make, on the device that it would choose. */
typedef struct {
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;
} AppHandles;

AppHandles app_handles_new (void);
void app_handles_clear (AppHandles *handles);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (AppHandles, app_handles_clear)
GstClContext *app_wrap_handles (const AppHandles *handles);

/* Holds back all later work of @context, until app_let_go() is given the result. */
cl_event app_hold_back (GstClContext *context);
void app_let_go (cl_event gate);

/* Elements on @context that run in the caller's thread. app_process() takes @frame. */
GstHarness *app_chain_new (GstClContext *context, const char *caps, const char *elements);
GstBuffer *app_process (GstHarness *chain, GstBuffer *frame);
/* A field of `stats`. */
guint64 app_get_count (GstHarness *chain, const char *name);

GstBufferPool *app_pool_new (GstClContext *context, const char *caps);
void app_pool_free (GstBufferPool *pool);
GstBuffer *app_acquire (GstBufferPool *pool);

/* These return their frame. The first is in system memory. */
GstBuffer *app_frame_new (gsize size, guint8 value);
GstBuffer *app_fill (GstBuffer *frame, guint8 value);

void app_assert_bytes (GstBuffer *frame, gsize count, guint8 value);
void app_assert_int32s (GstBuffer *frame, gsize count, gint32 value);
