#include "gst/tools/input/decoder.h"

#include "gst/tools/mp4.h"
#include "gst/tools/pipeline.h"
#include "gst/tools/report.h"

#include <gst/pbutils/pbutils.h>
#include <gst/video/video.h>

/* GStreamer installs no header with GstAutoplugSelectResult. */
enum { AUTOPLUG_TRY, AUTOPLUG_EXPOSE };

static const char *
get_media_type (const GstCaps *caps)
{
  return gst_structure_get_name (gst_caps_get_structure (caps, 0));
}

/* Looks at the type of the whole file, which is the first that is seen. */
static gboolean
note_file_type (GstElement *bin, GstPad *pad, GstCaps *caps, Decoder *decoder)
{
  const char *type = get_media_type (caps);
  g_autofree char *uri = NULL;

  g_signal_handlers_disconnect_by_func (bin, note_file_type, decoder);
  g_object_get (bin, "uri", &uri, NULL);

  /* Motion JPEG looks like a picture, in a file of its own and from a camera. */
  if (g_regex_match_simple ("^v4l2:|\\.mjpe?g$", uri, G_REGEX_CASELESS, 0))
    return TRUE;
  decoder->is_picture = g_str_has_prefix (type, "image/");
  return TRUE;
}

static int
keep_sound_encoded (GstElement *bin, GstPad *pad, GstCaps *caps, GstElementFactory *factory)
{
  GstElementFactoryListType sound_decoder =
      GST_ELEMENT_FACTORY_TYPE_DECODER | GST_ELEMENT_FACTORY_TYPE_MEDIA_AUDIO;

  return gst_element_factory_list_is_type (factory, sound_decoder) ? AUTOPLUG_EXPOSE : AUTOPLUG_TRY;
}

/* In GStreamer 1.22, FFmpeg's demuxers may never return from the end of a file. */
static void
refuse_demuxer (GstBin *bin)
{
  g_autoptr (GError) error = g_error_new_literal (
      REPORT_ERROR, 0, "This type of file cannot be an input. Convert it to MP4 or MKV first.");

  pipeline_post_error (GST_ELEMENT (bin), error);
}

static void
note_unknown_type (GstElement *bin, GstPad *pad, GstCaps *caps, Decoder *decoder)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&decoder->lock);

  if (gst_caps_get_size (caps) > 0)
    g_ptr_array_add (decoder->unknown, gst_caps_ref (caps));
}

/* A container's colour tag often has no field for the range. The demuxer then states the limited
 * one, which overrides what the video itself says. The decoder fills in a range that is unknown. */
static GstPadProbeReturn
forget_limited_range (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstEvent *event = gst_pad_probe_info_get_event (info);
  GstVideoColorimetry colorimetry;
  GstCaps *caps;

  if (GST_EVENT_TYPE (event) != GST_EVENT_CAPS)
    return GST_PAD_PROBE_OK;
  gst_event_parse_caps (event, &caps);
  const char *tag = gst_structure_get_string (gst_caps_get_structure (caps, 0), "colorimetry");
  if (!tag || !gst_video_colorimetry_from_string (&colorimetry, tag))
    return GST_PAD_PROBE_OK;
  if (colorimetry.range != GST_VIDEO_COLOR_RANGE_16_235)
    return GST_PAD_PROBE_OK;

  colorimetry.range = GST_VIDEO_COLOR_RANGE_UNKNOWN;
  g_autofree char *open_tag = gst_video_colorimetry_to_string (&colorimetry);
  g_autoptr (GstCaps) open_caps = gst_caps_copy (caps);
  gst_caps_set_simple (open_caps, "colorimetry", G_TYPE_STRING, open_tag, NULL);
  gst_event_take ((GstEvent **) &info->data, gst_event_new_caps (open_caps));
  return GST_PAD_PROBE_OK;
}

/* FFmpeg's decoders of pictures need the whole file at once, and these types have no parser. */
static GstPadProbeReturn
gather_file (GstPad *pad, GstPadProbeInfo *info, gpointer pieces)
{
  if (GST_IS_BUFFER (info->data)) {
    gst_adapter_push (pieces, info->data);
    return GST_PAD_PROBE_HANDLED;
  }
  if (GST_EVENT_TYPE (info->data) != GST_EVENT_EOS || gst_adapter_available (pieces) == 0)
    return GST_PAD_PROBE_OK;

  GstBuffer *file = gst_adapter_take_buffer (pieces, gst_adapter_available (pieces));
  GST_PAD_CHAINFUNC (pad) (pad, GST_OBJECT_PARENT (pad), file);
  return GST_PAD_PROBE_OK;
}

static void
prepare_element (GstBin *bin, GstBin *parent, GstElement *element)
{
  const char *name = GST_OBJECT_NAME (element);

  if (g_str_has_prefix (name, "avdemux_"))
    refuse_demuxer (bin);
  if (g_str_has_prefix (name, "avdec_h26"))
    gst_pad_add_probe (element->sinkpads->data, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
                       forget_limited_range, NULL, NULL);
  if (g_str_has_prefix (name, "avdec_bmp") || g_str_has_prefix (name, "avdec_tiff"))
    gst_pad_add_probe (element->sinkpads->data,
                       GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, gather_file,
                       gst_adapter_new (), g_object_unref);
}

static GstPadProbeReturn
note_position (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Decoder *decoder = data;
  GstBuffer *buffer = gst_pad_probe_info_get_buffer (info);
  g_autoptr (GstEvent) event = gst_pad_get_sticky_event (pad, GST_EVENT_SEGMENT, 0);
  const GstSegment *segment;

  if (!event)
    return GST_PAD_PROBE_OK;
  gst_event_parse_segment (event, &segment);
  GstClockTime end = gst_segment_to_stream_time (segment, segment->format, GST_BUFFER_PTS (buffer));
  if (!GST_CLOCK_TIME_IS_VALID (end))
    return GST_PAD_PROBE_OK;
  if (GST_BUFFER_DURATION_IS_VALID (buffer))
    end += GST_BUFFER_DURATION (buffer);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&decoder->lock);
  decoder->position = MAX (decoder->position, end);
  return GST_PAD_PROBE_OK;
}

/* What comes before the slash stands for the source, and may be random. */
static char *
get_track_id (GstPad *pad)
{
  g_autofree char *id = gst_pad_get_stream_id (pad);
  const char *slash = id ? strchr (id, '/') : NULL;

  return g_strdup (slash ? slash : "/");
}

static GstPad *
find_sink (Decoder *decoder, GstPad *pad, GstCaps *caps)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&decoder->lock);
  const char *type = get_media_type (caps);

  if (!decoder->has_video && g_str_equal (type, "video/x-raw")) {
    decoder->has_video = TRUE;
    return decoder->video_sink;
  }

  g_autofree char *id = get_track_id (pad);
  g_ptr_array_add (decoder->tracks, gst_stream_new (id, caps, GST_STREAM_TYPE_UNKNOWN, 0));

  GstPad *sink = g_hash_table_lookup (decoder->routes, id);
  g_hash_table_remove (decoder->routes, id);
  return sink;
}

static void
link_track (GstElement *bin, GstPad *pad, Decoder *decoder)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  if (!caps)
    caps = gst_pad_query_caps (pad, NULL);
  GstPad *sink = gst_caps_get_size (caps) > 0 ? find_sink (decoder, pad, caps) : NULL;

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, note_position, decoder, NULL);
  if (sink) {
    gst_pad_link_full (pad, sink, GST_PAD_LINK_CHECK_NOTHING);
    return;
  }

  GstElement *drain = gst_element_factory_make_full ("fakesink", "async", FALSE, NULL);
  gst_bin_add (GST_BIN (GST_OBJECT_PARENT (bin)), drain);
  gst_element_set_state (drain, GST_STATE_PLAYING);
  gst_pad_link (pad, drain->sinkpads->data);
}

static void
check_tracks (GstElement *bin, Decoder *decoder)
{
  if (decoder->has_video && g_hash_table_size (decoder->routes) == 0)
    return;

  g_autoptr (GError) error = g_error_new_literal (
      REPORT_ERROR, 0,
      decoder->has_video ? "Its tracks have changed since it was opened." : "It has no video.");
  pipeline_post_error (bin, error);
}

static gboolean
check_protocol (const char *uri, GError **error)
{
  g_autofree char *protocol = gst_uri_get_protocol (uri);

  if (gst_uri_protocol_is_supported (GST_URI_SRC, protocol))
    return TRUE;

  g_autofree char *what = g_strdup_printf ("source for %s:// addresses", protocol);
  report_set_missing (error, what, protocol);
  return FALSE;
}

Decoder *
decoder_new (GstElement *pipeline, const char *uri, const char *next, GError **error)
{
  if (!check_protocol (uri, error))
    return NULL;
  g_autoptr (GstElement) bin = pipeline_parse ("uridecodebin", error);
  if (!bin)
    return NULL;

  GstElement *consumer = pipeline_get (pipeline, next);
  Decoder *decoder = g_new0 (Decoder, 1);
  decoder->bin = bin;
  decoder->video_sink = consumer->sinkpads->data;
  decoder->tracks = g_ptr_array_new_with_free_func (gst_object_unref);
  decoder->unknown = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_mini_object_unref);
  decoder->routes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_mutex_init (&decoder->lock);

  g_object_set (bin, "uri", uri, NULL);
  g_signal_connect (bin, "autoplug-continue", G_CALLBACK (note_file_type), decoder);
  g_signal_connect (bin, "autoplug-select", G_CALLBACK (keep_sound_encoded), NULL);
  g_signal_connect (bin, "unknown-type", G_CALLBACK (note_unknown_type), decoder);
  g_signal_connect (bin, "deep-element-added", G_CALLBACK (prepare_element), NULL);
  g_signal_connect (bin, "pad-added", G_CALLBACK (link_track), decoder);
  g_signal_connect (bin, "no-more-pads", G_CALLBACK (check_tracks), decoder);
  gst_bin_add (GST_BIN (pipeline), bin);
  return decoder;
}

void
decoder_free (Decoder *decoder)
{
  g_ptr_array_unref (decoder->tracks);
  g_ptr_array_unref (decoder->unknown);
  g_hash_table_unref (decoder->routes);
  g_mutex_clear (&decoder->lock);
  g_free (decoder);
}

static GstPadProbeReturn
hide_duration (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstMapInfo map;

  if (gst_buffer_memcmp (info->data, 4, "moov", 4) != 0)
    return GST_PAD_PROBE_OK;
  info->data = gst_buffer_make_writable (info->data);
  if (gst_buffer_map (info->data, &map, GST_MAP_READWRITE)) {
    mp4_erase_duration (map.data, map.size);
    gst_buffer_unmap (info->data, &map);
  }
  return GST_PAD_PROBE_OK;
}

/* A clip that was trimmed without encoding starts some way into its tracks. The qtdemux of
 * GStreamer 1.22 overlooks that when it compares their times with the duration, and so ends them
 * early. */
static void
prepare_demuxer (GstBin *bin, GstBin *parent, GstElement *element)
{
  if (g_str_has_prefix (GST_OBJECT_NAME (element), "qtdemux"))
    gst_pad_add_probe (element->sinkpads->data, GST_PAD_PROBE_TYPE_PULL | GST_PAD_PROBE_TYPE_BUFFER,
                       hide_duration, NULL, NULL);
}

void
decoder_read_to_end (Decoder *decoder)
{
  g_signal_connect (decoder->bin, "deep-element-added", G_CALLBACK (prepare_demuxer), NULL);
}

void
decoder_route (Decoder *decoder, const char *id, GstPad *sink)
{
  g_hash_table_insert (decoder->routes, g_strdup (id), sink);
}

void
decoder_explain (Decoder *decoder, GstMessage *message, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&decoder->lock);
  g_autoptr (GError) cause = NULL;

  for (guint i = 0; !decoder->has_video && i < decoder->unknown->len; i++) {
    const char *type = get_media_type (decoder->unknown->pdata[i]);
    if (!g_str_has_prefix (type, "video/") && !g_str_has_prefix (type, "image/"))
      continue;

    g_autoptr (GstCaps) caps = gst_caps_fixate (gst_caps_copy (decoder->unknown->pdata[i]));
    g_autofree char *what = gst_pb_utils_get_decoder_description (caps);
    report_set_missing (error, what, type);
    return;
  }

  gst_message_parse_error (message, &cause, NULL);
  if (cause->domain == REPORT_ERROR) {
    g_propagate_error (error, g_steal_pointer (&cause));
    return;
  }

  g_autofree char *reason = report_explain (message);
  if (cause->domain == GST_RESOURCE_ERROR)
    g_set_error_literal (error, REPORT_ERROR, 0, reason);
  else if (decoder->has_video)
    g_set_error (error, REPORT_ERROR, 0, "It cannot be decoded. %s", reason);
  else
    g_set_error (error, REPORT_ERROR, 0,
                 "It cannot be read as a video or a picture, or is damaged or cut short. %s",
                 cause->message);
}
