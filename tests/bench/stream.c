#include "tests/bench/stream.h"

#include "tests/bench/frames.h"

#include <gst/app/gstappsrc.h>
#include <gst/cl/cl.h>

#define FRAME_RATE 30

typedef struct {
  BenchStream *stream;
  RefImage *const *lumas;
  GstBufferPool *pool;
  guint64 pushed;
} Source;

struct BenchStream {
  BenchStreamParams params;
  GstElement *pipeline;
  GstClContext *context;
  Source sources[2];
  int n_sources;

  GMutex lock;
  GCond changed;
  guint64 requested, received;
  gboolean stopping, capturing;
  GstBuffer *captured;
};

static G_DEFINE_QUARK (bench_stream_luma, luma)

static void
paint (const BenchStream *stream, const RefImage *luma, guint8 *bytes)
{
  const RefImage *nv12 = stream->params.scene->nv12;
  OclImage layout = { .format = support_nv12, .width = nv12->width, .height = nv12->height };

  ocl_image_pack (&layout, BENCH_ROW_ALIGNMENT);
  bench_picture_pack (nv12, &layout, bytes);
  bench_picture_pack (luma, &layout, bytes);
}

/* The map makes the frame new to the device, as a decoder's would, without a decoder's time. */
static GstBuffer *
produce (Source *source)
{
  const BenchStream *stream = source->stream;
  RefImage *luma = source->lumas[source->pushed % BENCH_N_FRAMES];
  GstBuffer *buffer;
  GstMapInfo map;

  if (gst_buffer_pool_acquire_buffer (source->pool, &buffer, NULL) != GST_FLOW_OK ||
      !gst_buffer_map (buffer, &map, GST_MAP_WRITE))
    bench_die ("The pool gave no frame to write to.");
  if (gst_mini_object_get_qdata (GST_MINI_OBJECT (map.memory), luma_quark ()) != luma) {
    if (source->pushed >= (guint64) stream->params.n_buffers)
      bench_die ("A frame did not return to its pool in turn after \"%s\".",
                 stream->params.elements);
    paint (stream, luma, map.data);
    gst_mini_object_set_qdata (GST_MINI_OBJECT (map.memory), luma_quark (), luma, NULL);
  }
  gst_buffer_unmap (buffer, &map);

  GST_BUFFER_PTS (buffer) = gst_util_uint64_scale (source->pushed++, GST_SECOND, FRAME_RATE);
  return buffer;
}

static void
on_need_data (GstAppSrc *element, guint length, gpointer data)
{
  Source *source = data;
  BenchStream *stream = source->stream;

  g_mutex_lock (&stream->lock);
  while (source->pushed == stream->requested + stream->params.delay && !stream->stopping)
    g_cond_wait (&stream->changed, &stream->lock);
  gboolean stopping = stream->stopping;
  g_mutex_unlock (&stream->lock);

  if (!stopping)
    gst_app_src_push_buffer (element, produce (source));
}

static void
consume (const BenchStream *stream, GstBuffer *buffer)
{
  if (stream->params.reads_pixels) {
    GstMapInfo map;
    BENCH_TRY (gst_buffer_map (buffer, &map, GST_MAP_READ));
    gst_buffer_unmap (buffer, &map);
  } else {
    g_autoptr (GArray) keypoints = NULL;
    BENCH_TRY (keypoints = gst_cl_buffer_get_keypoints (buffer, NULL, NULL, &error));
  }
}

/* A probe, since appsink holds on to the last frame, which would upset the pool's order. */
static GstPadProbeReturn
on_result (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  BenchStream *stream = data;
  GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER (info);

  consume (stream, buffer);

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&stream->lock);
  if (++stream->received == stream->requested) {
    if (stream->capturing)
      stream->captured = gst_buffer_copy_deep (buffer);
    g_cond_broadcast (&stream->changed);
  }
  return GST_PAD_PROBE_OK;
}

static GstBusSyncReply
on_message (GstBus *bus, GstMessage *message, gpointer data)
{
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
    GError *error;
    gst_message_parse_error (message, &error, NULL);
    bench_die ("%s: %s", GST_MESSAGE_SRC_NAME (message), error->message);
  }
  gst_message_unref (message);
  return GST_BUS_DROP;
}

static GstBufferPool *
make_pool (const BenchStream *stream, GstCaps *caps)
{
  const BenchScene *scene = stream->params.scene;
  GstBufferPool *pool =
      stream->context ? gst_cl_buffer_pool_new (stream->context) : gst_video_buffer_pool_new ();

  GstStructure *config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_params (config, caps,
                                     bench_frame_size (&support_nv12, scene->width, scene->height),
                                     stream->params.n_buffers, 0);
  BENCH_TRY (gst_buffer_pool_set_config (pool, config) && gst_buffer_pool_set_active (pool, TRUE));
  return pool;
}

static void
add_source (BenchStream *stream, const char *name, RefImage *const *lumas, GstCaps *caps)
{
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (stream->pipeline), name);
  GstAppSrcCallbacks callbacks = { .need_data = on_need_data };
  Source *source = &stream->sources[stream->n_sources++];

  *source = (Source){ stream, lumas, make_pool (stream, caps), 0 };
  gst_app_src_set_caps (GST_APP_SRC (element), caps);
  gst_app_src_set_max_bytes (GST_APP_SRC (element), 0);
  gst_app_src_set_callbacks (GST_APP_SRC (element), &callbacks, source, NULL);
}

BenchStream *
bench_stream_new (const BenchStreamParams *params)
{
  BenchStream *stream = g_new0 (BenchStream, 1);
  g_autofree char *description = g_strdup_printf (
      "appsrc name=source format=time ! %s ! "
      "fakesink name=sink sync=false async=false enable-last-sample=false %s%s",
      params->elements, params->right_lumas ? "appsrc name=right format=time ! " : "",
      params->right_lumas ? params->right_elements : "");
  g_autoptr (GstCaps) caps = gst_caps_new_simple (
      "video/x-raw", "format", G_TYPE_STRING, "NV12", "width", G_TYPE_INT, params->scene->width,
      "height", G_TYPE_INT, params->scene->height, "colorimetry", G_TYPE_STRING, "bt601",
      "framerate", GST_TYPE_FRACTION, FRAME_RATE, 1, NULL);

  stream->params = *params;
  g_mutex_init (&stream->lock);
  g_cond_init (&stream->changed);
  BENCH_TRY (stream->pipeline =
                 gst_parse_launch_full (description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error));
  if (!params->foreign) {
    BENCH_TRY (stream->context = gst_cl_context_new (NULL, &error));
    g_autoptr (GstContext) context = gst_cl_context_to_gst_context (stream->context);
    gst_element_set_context (stream->pipeline, context);
  }
  add_source (stream, "source", params->lumas, caps);
  if (params->right_lumas)
    add_source (stream, "right", params->right_lumas, caps);

  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (stream->pipeline), "sink");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (sink, "sink");
  g_autoptr (GstBus) bus = gst_element_get_bus (stream->pipeline);

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, on_result, stream, NULL);
  gst_bus_set_sync_handler (bus, on_message, NULL, NULL);
  BENCH_TRY (gst_element_set_state (stream->pipeline, GST_STATE_PLAYING));
  return stream;
}

void
bench_stream_free (BenchStream *stream)
{
  g_mutex_lock (&stream->lock);
  stream->stopping = TRUE;
  g_cond_broadcast (&stream->changed);
  g_mutex_unlock (&stream->lock);

  gst_element_set_state (stream->pipeline, GST_STATE_NULL);
  gst_object_unref (stream->pipeline);
  for (int i = 0; i < stream->n_sources; i++) {
    gst_buffer_pool_set_active (stream->sources[i].pool, FALSE);
    gst_object_unref (stream->sources[i].pool);
  }
  gst_clear_object (&stream->context);
  g_mutex_clear (&stream->lock);
  g_cond_clear (&stream->changed);
  g_free (stream);
}

void
bench_stream_request (BenchStream *stream, int count)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&stream->lock);

  stream->requested += count;
  g_cond_broadcast (&stream->changed);
}

void
bench_stream_wait (BenchStream *stream)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&stream->lock);

  while (stream->received < stream->requested)
    g_cond_wait (&stream->changed, &stream->lock);
}

guint64
bench_stream_count_frames (const BenchStream *stream)
{
  return stream->received;
}

guint64
bench_stream_get_stat (const BenchStream *stream, const char *name)
{
  g_autoptr (GstElement) first = gst_bin_get_by_name (GST_BIN (stream->pipeline), "first");
  g_autoptr (GstStructure) stats = NULL;
  guint64 value;

  g_object_get (first, "stats", &stats, NULL);
  BENCH_TRY (gst_structure_get_uint64 (stats, name, &value));
  return value;
}

GstBuffer *
bench_stream_capture (BenchStream *stream, int index)
{
  int next = (int) (stream->received % BENCH_N_FRAMES);

  stream->capturing = TRUE;
  bench_stream_request (stream, (index - next + BENCH_N_FRAMES) % BENCH_N_FRAMES + 1);
  bench_stream_wait (stream);
  stream->capturing = FALSE;
  return g_steal_pointer (&stream->captured);
}
