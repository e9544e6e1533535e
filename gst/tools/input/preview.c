#include "gst/tools/input/preview.h"

#include "gst/tools/pipeline.h"
#include "gst/tools/report.h"

#include <gst/app/app.h>
#include <gst/video/video.h>

#define ERROR_CHECK_INTERVAL (50 * GST_MSECOND)

/* All elements take the formats that this one does. */
static GstCaps *
get_supported_caps (void)
{
  g_autoptr (GstElement) element = gst_element_factory_make ("clinvert", NULL);

  gst_object_ref_sink (element);
  return gst_pad_get_pad_template_caps (element->sinkpads->data);
}

static GstSample *
wait_for_frame (GstAppSink *sink, GstBus *bus, Decoder *decoder, GError **error)
{
  for (;;) {
    GstSample *frame = gst_app_sink_try_pull_sample (sink, ERROR_CHECK_INTERVAL);
    if (frame)
      return frame;

    g_autoptr (GstMessage) message =
        gst_bus_timed_pop_filtered (bus, GST_MSECOND, GST_MESSAGE_ERROR | GST_MESSAGE_EOS);
    if (!message)
      continue;
    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
      decoder_explain (decoder, message, error);
      return NULL;
    }

    frame = gst_app_sink_try_pull_sample (sink, 0);
    if (!frame)
      g_set_error_literal (error, REPORT_ERROR, 0, "It has no frame that can be decoded.");
    return frame;
  }
}

static GstTagList *
collect_tags (GstPad *pad)
{
  GstTagList *all = gst_tag_list_new_empty (), *tags;
  GstEvent *event;

  for (guint i = 0; (event = gst_pad_get_sticky_event (pad, GST_EVENT_TAG, i)); i++) {
    gst_event_parse_tag (event, &tags);
    gst_tag_list_insert (all, tags, GST_TAG_MERGE_APPEND);
    gst_event_unref (event);
  }
  return all;
}

/* The pngdec of GStreamer 1.22.0 writes each pixel of 16-bit RGB one sample late, which puts its
 * opaque alpha in the place of red. The last pixel has lost its blue, and takes its neighbour's. */
static void
mend_deep_png (GstSample **frame)
{
  GstVideoInfo info;
  GstMapInfo map;

  if (!gst_video_info_from_caps (&info, gst_sample_get_caps (*frame)) ||
      GST_VIDEO_INFO_FORMAT (&info) != GST_VIDEO_FORMAT_ARGB64)
    return;
  g_autoptr (GstBuffer) buffer = gst_buffer_copy (gst_sample_get_buffer (*frame));
  if (!gst_buffer_map (buffer, &map, GST_MAP_READWRITE))
    return;

  guint16 *samples = (guint16 *) map.data;
  guint16 alpha = G_MAXUINT16, red = G_MAXUINT16;
  for (gsize i = 0; i < map.size / sizeof *samples; i += 4) {
    alpha &= samples[i];
    red &= samples[i + 1];
  }
  if (red == G_MAXUINT16 && alpha != G_MAXUINT16) {
    gsize last = map.size / sizeof *samples - 1;

    memmove (samples, samples + 1, last * sizeof *samples);
    samples[last] = samples[last >= 4 ? last - 4 : last];
  }
  gst_buffer_unmap (buffer, &map);

  *frame = gst_sample_make_writable (*frame);
  gst_sample_set_buffer (*frame, buffer);
}

gboolean
preview_take (Preview *preview, const char *uri, GError **error)
{
  g_autoptr (GstElement) pipeline =
      pipeline_parse ("videoconvert name=decoded ! " APP_SINK " name=sink max-buffers=1", error);
  if (!pipeline)
    return FALSE;
  preview->decoder = decoder_new (pipeline, uri, "decoded", error);
  if (!preview->decoder)
    return FALSE;

  GstElement *sink = pipeline_get (pipeline, "sink");
  g_autoptr (GstCaps) caps = get_supported_caps ();
  gint64 duration = -1;

  gst_app_sink_set_caps (GST_APP_SINK (sink), caps);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  preview->frame =
      wait_for_frame (GST_APP_SINK (sink), GST_ELEMENT_BUS (pipeline), preview->decoder, error);
  preview->tags = collect_tags (sink->sinkpads->data);
  gst_element_query_duration (preview->decoder->bin, GST_FORMAT_TIME, &duration);
  preview->duration = duration > 0 ? (GstClockTime) duration : GST_CLOCK_TIME_NONE;
  gst_element_set_state (pipeline, GST_STATE_NULL);

  if (!preview->frame)
    return FALSE;
  if (preview->decoder->is_picture)
    mend_deep_png (&preview->frame);
  return TRUE;
}

void
preview_clear (Preview *preview)
{
  g_clear_pointer (&preview->frame, gst_sample_unref);
  g_clear_pointer (&preview->tags, gst_tag_list_unref);
  g_clear_pointer (&preview->decoder, decoder_free);
}
