#include "gst/tools/output/movie.h"

#include "gst/tools/mp4.h"
#include "gst/tools/pipeline.h"
#include "gst/tools/report.h"

#include <gst/pbutils/pbutils.h>

/* The frames of all usual rates, 23.976 included, last a whole number of these ticks. */
#define TICKS_PER_SECOND 120000

typedef struct {
  const char *name, *caps;
  /* The encoder that is preferred, and its settings for a constant quality. */
  const char *encoder, *settings;
  /* The samples by which that encoder delays the sound without saying so. */
  int delay;
} Codec;

enum { H264, H265, VP9, AAC, OPUS };

static const Codec codecs[] = {
  /* Unless it has no buffer, x264enc keeps below its default bit rate even in this mode. */
  [H264] = { "H.264", "video/x-h264", "x264enc",
             "pass=qual quantizer=18 vbv-buf-capacity=0 speed-preset=faster" },
  [H265] = { "H.265", "video/x-h265", "x265enc", "option-string=crf=18 speed-preset=faster" },
  /* With a lag, vp9enc loses the last frames in real-time mode. */
  [VP9] = { "VP9", "video/x-vp9", "vp9enc",
            "min-quantizer=14 max-quantizer=14 deadline=1 lag-in-frames=0 "
            "cpu-used=6 row-mt=true threads=8" },
  [AAC] = { "AAC", "audio/mpeg,mpegversion=4", "voaacenc", "bitrate=192000", 1600 },
  [OPUS] = { "Opus", "audio/x-opus", "opusenc", "bitrate=160000" },
};

static gboolean
is_webm (const char *muxer)
{
  return g_str_equal (muxer, "webmmux");
}

static gboolean
is_matroska (const char *muxer)
{
  return is_webm (muxer) || g_str_equal (muxer, "matroskamux");
}

/* Few players take H.264 of more than 8 bits. */
static const Codec *
choose_video_codec (const char *muxer, const GstVideoInfo *info)
{
  if (is_webm (muxer))
    return &codecs[VP9];
  return &codecs[GST_VIDEO_INFO_COMP_DEPTH (info, 0) > 8 ? H265 : H264];
}

GstCaps *
movie_choose_caps (const GstVideoInfo *info)
{
  static const char *const formats[][3] = {
    { "I420", "I420_10LE", "I420_12LE" },
    { "I420", "I422_10LE", "I422_12LE" },
    { "Y444", "Y444_10LE", "Y444_12LE" },
  };
  guint bits = GST_VIDEO_INFO_COMP_DEPTH (info, 0);
  gboolean is_yuv = GST_VIDEO_INFO_IS_YUV (info);
  int chroma = is_yuv && info->finfo->h_sub[1] == 0 ? 1 : 0;

  /* H.264 and H.265 cannot halve the chroma of an odd side. */
  if (info->width % 2 != 0 || info->height % 2 != 0)
    chroma = 2;

  g_autofree char *colorimetry =
      is_yuv ? gst_video_colorimetry_to_string (&info->colorimetry) : NULL;
  return gst_caps_new_simple (
      "video/x-raw", "format", G_TYPE_STRING, formats[chroma][(bits > 8) + (bits > 10)],
      "colorimetry", G_TYPE_STRING, colorimetry ? colorimetry : "bt709", "width", G_TYPE_INT,
      info->width, "height", G_TYPE_INT, info->height, "pixel-aspect-ratio", GST_TYPE_FRACTION,
      info->par_n, info->par_d, NULL);
}

/* Broadcast AAC has headers between its frames, which aacparse takes out. */
static gboolean
is_adts (const GstCaps *sound)
{
  const char *format =
      gst_structure_get_string (gst_caps_get_structure (sound, 0), "stream-format");

  return g_strcmp0 (format, "adts") == 0;
}

static gboolean
can_copy (const char *muxer, const GstCaps *sound)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find (muxer);

  if (is_adts (sound))
    return !is_webm (muxer);
  return factory && gst_element_factory_can_sink_any_caps (factory, sound);
}

/* The muxer holds each track back until the others have caught up, and the video is far behind.
 * A queue with a limit could then stop the demuxer, and with it the track that is waited for. */
void
movie_describe (const char *muxer, const Input *input, GString *description)
{
  g_string_append_printf (
      description, "! identity name=raw-video " ENDLESS_QUEUE " name=coded-video %s name=muxer ",
      muxer);
  g_autoptr (GString) sounds = g_string_new (NULL);
  for (guint i = 0; i < input->sounds->len; i++) {
    g_autoptr (GstCaps) sound = gst_stream_get_caps (input->sounds->pdata[i]);

    if (!can_copy (muxer, sound))
      g_string_append_printf (sounds,
                              "queue name=sound-%u ! decodebin ! audioconvert "
                              "! audioresample name=raw-%u ",
                              i, i);
    else if (is_adts (sound))
      g_string_append_printf (sounds, "aacparse name=sound-%u ! ", i);
    else
      g_string_append_printf (sounds, "identity name=sound-%u ! ", i);
    g_string_append_printf (sounds, ENDLESS_QUEUE " name=coded-%u ", i);
  }
  g_string_append_printf (description, "%s muxer. ", sounds->str);
}

static gboolean
is_encoder (GstElement *element)
{
  GstElementFactory *factory = gst_element_get_factory (element);

  return factory && gst_element_factory_list_is_type (factory, GST_ELEMENT_FACTORY_TYPE_ENCODER);
}

static void
configure_encoder (GstBin *bin, GstElement *element, const Codec *codec)
{
  GstElementFactory *factory = gst_element_get_factory (element);

  if (!is_encoder (element))
    return;
  if (!g_str_equal (GST_OBJECT_NAME (factory), codec->encoder)) {
    g_autofree char *what = g_strconcat ("encoder ", codec->encoder, NULL);
    g_autoptr (GError) advice = NULL;
    report_set_missing (&advice, what, codec->encoder);
    report_line ("%s encodes at its default quality, which may be low. %s",
                 GST_OBJECT_NAME (factory), advice->message);
    return;
  }

  g_auto (GStrv) settings = g_strsplit (codec->settings, " ", 0);
  for (guint i = 0; settings[i]; i++) {
    g_auto (GStrv) parts = g_strsplit (settings[i], "=", 2);
    gst_util_set_object_arg (G_OBJECT (element), parts[0], parts[1]);
  }
}

static GstEncodingProfile *
make_profile (const Codec *codec)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (codec->caps);

  if (g_str_has_prefix (codec->caps, "audio/"))
    return GST_ENCODING_PROFILE (gst_encoding_audio_profile_new (caps, NULL, NULL, 1));

  /* Otherwise frames would be dropped and repeated to fit a constant rate. */
  GstEncodingVideoProfile *profile = gst_encoding_video_profile_new (caps, NULL, NULL, 1);
  gst_encoding_video_profile_set_variableframerate (profile, TRUE);
  return GST_ENCODING_PROFILE (profile);
}

static gboolean
has_encoder (GstBin *bin)
{
  for (const GList *child = bin->children; child; child = child->next) {
    if (is_encoder (child->data))
      return TRUE;
  }
  return FALSE;
}

static GstElement *
get_part (GstElement *pipeline, const char *role, const char *track)
{
  g_autofree char *name = g_strconcat (role, "-", track, NULL);

  return pipeline_get (pipeline, name);
}

static gboolean
insert_encoder (GstElement *pipeline, const char *track, const Codec *codec, GError **error)
{
  g_autoptr (GstElement) bin = pipeline_parse ("encodebin", error);
  if (!bin)
    return FALSE;

  /* encodebin goes by rank, and so prefers hardware, whose default is a fixed bit rate. */
  g_autoptr (GstElementFactory) preferred = gst_element_factory_find (codec->encoder);
  if (preferred)
    gst_plugin_feature_set_rank (GST_PLUGIN_FEATURE (preferred), 4 * GST_RANK_PRIMARY);

  g_autoptr (GstEncodingProfile) profile = make_profile (codec);
  g_signal_connect (bin, "element-added", G_CALLBACK (configure_encoder), (gpointer) codec);
  gst_bin_add (GST_BIN (pipeline), bin);
  g_object_set (bin, "profile", profile, NULL);
  if (has_encoder (GST_BIN (bin)) &&
      gst_element_link_many (get_part (pipeline, "raw", track), bin,
                             get_part (pipeline, "coded", track), NULL))
    return TRUE;

  g_autofree char *what = g_strdup_printf ("%s encoder %s", codec->name, codec->encoder);
  report_set_missing (error, what, codec->encoder);
  return FALSE;
}

static GstPad *
link_to_muxer (GstElement *pipeline, const char *track, const char *pad_template)
{
  g_autoptr (GstPad) pad =
      gst_element_request_pad_simple (pipeline_get (pipeline, "muxer"), pad_template);

  gst_pad_link_full (get_part (pipeline, "coded", track)->srcpads->data, pad,
                     GST_PAD_LINK_CHECK_NOTHING);
  return pad;
}

static gboolean
attach_sound (const char *muxer, const Input *input, guint index, GstElement *pipeline,
              GError **error)
{
  GstStream *stream = input->sounds->pdata[index];
  g_autoptr (GstCaps) sound = gst_stream_get_caps (stream);
  g_autofree char *track = g_strdup_printf ("%u", index);

  decoder_route (input_get_decoder (pipeline, "in"), stream->stream_id,
                 get_part (pipeline, "sound", track)->sinkpads->data);
  link_to_muxer (pipeline, track, "audio_%u");
  if (can_copy (muxer, sound))
    return TRUE;

  const Codec *codec = &codecs[is_matroska (muxer) ? OPUS : AAC];
  g_autofree char *name = gst_pb_utils_get_codec_description (sound);
  report_line ("This type of file cannot hold the sound as it is (%s), so it becomes %s.", name,
               codec->name);

  int rate = 0;
  if (gst_structure_get_int (gst_caps_get_structure (sound, 0), "rate", &rate) && rate > 0)
    gst_pad_set_offset (get_part (pipeline, "coded", track)->srcpads->data,
                        -codec->delay * (gint64) GST_SECOND / rate);
  return insert_encoder (pipeline, track, codec, error);
}

/* Decoders sometimes give two frames the same time, and encoders then lose one. */
static GstPadProbeReturn
separate_times (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstClockTime *earliest = data;

  if (GST_IS_EVENT (info->data)) {
    if (GST_EVENT_TYPE (info->data) == GST_EVENT_SEGMENT)
      *earliest = 0;
    return GST_PAD_PROBE_OK;
  }

  if (!GST_BUFFER_PTS_IS_VALID (info->data) || GST_BUFFER_PTS (info->data) < *earliest) {
    info->data = gst_buffer_make_writable (info->data);
    GST_BUFFER_PTS (info->data) = *earliest;
  }
  *earliest = GST_BUFFER_PTS (info->data) + GST_MSECOND;
  return GST_PAD_PROBE_OK;
}

static void
report_losses (const char *muxer, const Input *input, const GstVideoInfo *info)
{
  g_autoptr (GString) list = g_string_new (NULL);

  for (guint i = 0; i < input->extras->len; i++)
    g_string_append_printf (list, ", %s", (const char *) input->extras->pdata[i]);
  if (input->location && is_matroska (muxer))
    g_string_append (list, ", the location (which MP4 and MOV keep)");
  if (GST_VIDEO_INFO_COMP_DEPTH (info, 0) > 12)
    g_string_append (list, ", all but the top 12 bits of each sample");
  if (list->len > 0)
    report_line ("Left out of the video: %s.", list->str + 2);
}

gboolean
movie_attach (const char *muxer, const Input *input, const GstVideoInfo *info, GstElement *pipeline,
              GError **error)
{
  GstPad *video = link_to_muxer (pipeline, "video", "video_%u");

  if (is_matroska (muxer))
    g_object_set (pipeline_get (pipeline, "muxer"), "creation-time", input->created, NULL);
  else
    g_object_set (video, "trak-timescale", TICKS_PER_SECOND, NULL);
  gst_pad_add_probe (pipeline_get (pipeline, "raw-video")->sinkpads->data,
                     GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
                     separate_times, g_new0 (GstClockTime, 1), g_free);
  if (!insert_encoder (pipeline, "video", choose_video_codec (muxer, info), error))
    return FALSE;

  for (guint i = 0; i < input->sounds->len; i++) {
    if (!attach_sound (muxer, input, i, pipeline, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
movie_finish (const char *muxer, const Input *input, const GstVideoInfo *info, Draft *draft,
              GError **error)
{
  if (!is_matroska (muxer) && !mp4_stamp (draft->fd, input->created, input->location))
    return draft_fail (draft->path, error);
  report_losses (muxer, input, info);
  return TRUE;
}
