#include "gst/tools/input/input.h"

#include "gst/tools/input/preview.h"
#include "gst/tools/mp4.h"
#include "gst/tools/pipeline.h"
#include "gst/tools/report.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <gst/pbutils/pbutils.h>
#include <unistd.h>

/* Some containers only estimate their length. */
#define LENGTH_TOLERANCE(duration) (GST_SECOND / 4 + (duration) / 50)

/* Sets the input's URI or its pictures. */
static gboolean
locate (Input *input, const Timing *timing, GError **error)
{
  GStatBuf file;

  if (g_stat (input->name, &file) != 0 || g_access (input->name, R_OK) != 0) {
    const char *reason = g_strerror (errno);
    if (!gst_uri_is_valid (input->name) || !strstr (input->name, "://"))
      return FAIL (error, "%s.", reason);
    input->uri = g_strdup (input->name);
    return TRUE;
  }

  if (S_ISDIR (file.st_mode)) {
    input->pictures = pictures_new_from_folder (input->name, timing, error);
    return input->pictures != NULL;
  }
  if (S_ISCHR (file.st_mode)) {
    input->uri = g_strconcat ("v4l2://", input->name, NULL);
    return TRUE;
  }
  if (!S_ISREG (file.st_mode))
    return FAIL (error, "A pipe cannot be an input. Save it to a file first.");
  if (file.st_size == 0)
    return FAIL (error, "The file is empty.");

  input->uri = pictures_get_uri (input->name);
  mp4_inspect (input->name, &input->location, input->extras);
  return TRUE;
}

static char *
find_location (const GstTagList *tags)
{
  static const char prefix[] = "LOCATION=";
  const char *comment;

  /* That is how Matroska's tags arrive. */
  for (guint i = 0; gst_tag_list_peek_string_index (tags, GST_TAG_EXTENDED_COMMENT, i, &comment);
       i++) {
    if (g_ascii_strncasecmp (comment, prefix, strlen (prefix)) == 0)
      return g_strndup (comment + strlen (prefix), MP4_MAX_LOCATION_LENGTH);
  }
  return NULL;
}

static void
read_tags (Input *input, const GstTagList *tags)
{
  g_autoptr (GstDateTime) created = NULL;
  const char *orientation;

  if (gst_tag_list_peek_string_index (tags, GST_TAG_IMAGE_ORIENTATION, 0, &orientation))
    input->is_sideways =
        g_str_has_suffix (orientation, "-90") || g_str_has_suffix (orientation, "-270");
  if (gst_tag_list_get_date_time (tags, GST_TAG_DATE_TIME, &created) &&
      gst_date_time_has_second (created))
    input->created = gst_date_time_to_g_date_time (created);
  if (!input->location)
    input->location = find_location (tags);
}

static void
name_extra (Input *input, const GstCaps *track)
{
  g_autoptr (GstCaps) caps = gst_caps_fixate (gst_caps_copy (track));
  const char *type = gst_structure_get_name (gst_caps_get_structure (caps, 0));

  if (g_str_has_prefix (type, "video/"))
    g_ptr_array_add (input->extras, g_strdup ("another video"));
  else if (g_str_has_prefix (type, "text/"))
    g_ptr_array_add (input->extras, g_strdup ("subtitles"));
  else if (!g_str_has_prefix (type, "meta/")) /* mp4_inspect() has named those. */
    g_ptr_array_add (input->extras, gst_pb_utils_get_codec_description (caps));
}

static int
compare_ids (gconstpointer a, gconstpointer b)
{
  return strcmp ((*(GstStream *const *) a)->stream_id, (*(GstStream *const *) b)->stream_id);
}

static void
list_tracks (Input *input, const Decoder *decoder)
{
  /* That is the file's order, in which the first sound is the one that plays. */
  g_ptr_array_sort (decoder->tracks, compare_ids);
  for (guint i = 0; i < decoder->tracks->len; i++) {
    g_autoptr (GstCaps) caps = gst_stream_get_caps (decoder->tracks->pdata[i]);

    if (g_str_has_prefix (gst_structure_get_name (gst_caps_get_structure (caps, 0)), "audio/"))
      g_ptr_array_add (input->sounds, gst_object_ref (decoder->tracks->pdata[i]));
    else
      name_extra (input, caps);
  }
  for (guint i = 0; i < decoder->unknown->len; i++)
    name_extra (input, decoder->unknown->pdata[i]);
}

static gboolean
inspect (Input *input, GError **error)
{
  const char *first = input->pictures ? input->pictures->names->pdata[0] : input->name;
  g_autofree char *uri = input->uri ? g_strdup (input->uri) : pictures_get_uri (first);
  g_auto (Preview) preview = { 0 };

  if (!preview_take (&preview, uri, error)) {
    g_prefix_error (error, "%s: ", first);
    return FALSE;
  }

  gst_video_info_from_caps (&input->info, gst_sample_get_caps (preview.frame));
  input->is_top_first =
      GST_VIDEO_INFO_FIELD_ORDER (&input->info) == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST ||
      GST_BUFFER_FLAG_IS_SET (gst_sample_get_buffer (preview.frame), GST_VIDEO_BUFFER_FLAG_TFF);
  read_tags (input, preview.tags);
  list_tracks (input, preview.decoder);
  if (input->uri && preview.decoder->is_picture) {
    input->pictures = pictures_new_single (input->name);
    g_clear_pointer (&input->uri, g_free);
  }
  input->duration = input->pictures ? pictures_get_duration (input->pictures) : preview.duration;
  input->is_live = !GST_CLOCK_TIME_IS_VALID (input->duration) && !g_str_has_prefix (uri, "file:");
  return TRUE;
}

Input *
input_open (const char *name, const Timing *timing, GError **error)
{
  g_autoptr (Input) input = g_new0 (Input, 1);

  input->name = g_filename_from_uri (name, NULL, NULL);
  if (!input->name)
    input->name = g_strdup (name);
  input->sounds = g_ptr_array_new_with_free_func (gst_object_unref);
  input->extras = g_ptr_array_new_with_free_func (g_free);

  if (!locate (input, timing, error)) {
    g_prefix_error (error, "%s: ", input->name);
    return NULL;
  }
  return inspect (input, error) ? g_steal_pointer (&input) : NULL;
}

void
input_free (Input *input)
{
  g_free (input->name);
  g_free (input->uri);
  g_free (input->location);
  g_clear_pointer (&input->pictures, pictures_free);
  g_clear_pointer (&input->created, g_date_time_unref);
  g_ptr_array_unref (input->sounds);
  g_ptr_array_unref (input->extras);
  g_free (input);
}

guint
input_count_pictures (const Input *input)
{
  return input->pictures ? input->pictures->names->len : 0;
}

void
input_describe (const Input *input, const char *id, gboolean stretch, GString *description)
{
  const GstVideoFormatInfo *format = input->info.finfo;

  /* The converter passes frames through, unless they are of a format that the elements lack. */
  g_string_append_printf (description, " %s name=%s-source ",
                          input->pictures ? "appsrc format=time" : "videoconvert", id);
  /* The first field of each frame keeps the frames' number and times. */
  if (GST_VIDEO_INFO_IS_INTERLACED (&input->info))
    g_string_append_printf (description, "! deinterlace fields=%s method=greedyh ! videoconvert ",
                            input->is_top_first ? "top" : "bottom");
  if (stretch && GST_VIDEO_FORMAT_INFO_IS_GRAY (format) && format->bits > 8)
    g_string_append (description, "! clequalize method=stretch ");
  g_string_append_printf (description, "! " SHORT_QUEUE " name=%s ", id);
}

gboolean
input_attach (const Input *input, const char *id, GstElement *pipeline, GError **error)
{
  g_autofree char *name = g_strconcat (id, "-source", NULL);

  if (input->pictures) {
    pictures_feed (input->pictures, pipeline_get (pipeline, name));
    return TRUE;
  }

  Decoder *decoder = decoder_new (pipeline, input->uri, name, error);
  if (!decoder)
    return FALSE;
  decoder_read_to_end (decoder);
  g_object_set_data_full (G_OBJECT (pipeline), id, decoder, (GDestroyNotify) decoder_free);
  return TRUE;
}

Decoder *
input_get_decoder (GstElement *pipeline, const char *id)
{
  return g_object_get_data (G_OBJECT (pipeline), id);
}

void
input_check_complete (const Input *input, const Decoder *decoder)
{
  if (!decoder || !GST_CLOCK_TIME_IS_VALID (input->duration))
    return;
  if (decoder->position + LENGTH_TOLERANCE (input->duration) < input->duration)
    report_line ("%s is cut short or damaged: only %.1f of its %.1f seconds could be read.",
                 input->name, (double) decoder->position / GST_SECOND,
                 (double) input->duration / GST_SECOND);
}
