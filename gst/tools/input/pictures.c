#include "gst/tools/input/pictures.h"

#include "gst/tools/input/preview.h"
#include "gst/tools/pipeline.h"
#include "gst/tools/report.h"

#include <gst/app/app.h>
#include <math.h>

#define DEFAULT_RATE 30
#define MAX_SECONDS 9e9
#define DIGITS "0123456789"
/* Hidden files are left out: macOS puts a "._" file beside each picture that it copies. */
#define PICTURE_NAME "^[^.].*\\.(png|jpe?g|p[gpn]m|bmp|tiff?|webp)$"

#define TIME(pictures, i) g_array_index ((pictures)->times, GstClockTime, i)

static Pictures *
pictures_new (void)
{
  Pictures *pictures = g_new0 (Pictures, 1);

  pictures->names = g_ptr_array_new_with_free_func (g_free);
  pictures->times = g_array_new (FALSE, FALSE, sizeof (GstClockTime));
  return pictures;
}

void
pictures_free (Pictures *pictures)
{
  g_ptr_array_unref (pictures->names);
  g_array_unref (pictures->times);
  g_free (pictures);
}

static void
space_evenly (Pictures *pictures, double rate)
{
  pictures->rate = rate;
  g_array_set_size (pictures->times, pictures->names->len);
  for (guint i = 0; i < pictures->names->len; i++)
    TIME (pictures, i) = llround (i * (GST_SECOND / rate));
}

/* Fails unless @time is later than the one before. */
static gboolean
append_time (Pictures *pictures, GstClockTime time)
{
  guint count = pictures->times->len;

  if (!GST_CLOCK_TIME_IS_VALID (time) || (count > 0 && time <= TIME (pictures, count - 1)))
    return FALSE;
  if (count == 0)
    pictures->origin = time;
  g_array_append_val (pictures->times, time);
  return TRUE;
}

/* A double holds the seconds since 1970 to a microsecond. */
static GstClockTime
parse_seconds (const char *text)
{
  char *end;
  double seconds = g_ascii_strtod (text, &end);

  if (end == text || !strchr (". \t", *end) || !(seconds >= 0 && seconds < MAX_SECONDS))
    return GST_CLOCK_TIME_NONE;
  return llround (seconds * G_USEC_PER_SEC) * GST_USECOND;
}

/* EuRoC names a picture by the nanoseconds since 1970, and TUM by the seconds. */
static GstClockTime
get_time_of_name (const char *path)
{
  const char *name = strrchr (path, G_DIR_SEPARATOR) + 1, *extension = strrchr (name, '.');
  const char *point = name + strspn (name, DIGITS);

  if (*name != '1' || *point != '.')
    return GST_CLOCK_TIME_NONE;
  if (point - name == 19 && point == extension)
    return g_ascii_strtoull (name, NULL, 10);
  if (point - name == 10 && point + 1 + strspn (point + 1, DIGITS) == extension)
    return parse_seconds (name);
  return GST_CLOCK_TIME_NONE;
}

static gboolean
read_times (Pictures *pictures, const char *path, GError **error)
{
  g_autofree char *text = NULL;
  if (!g_file_get_contents (path, &text, NULL, error))
    return FALSE;

  g_auto (GStrv) lines =
      g_strsplit (text + (g_str_has_prefix (text, "\xef\xbb\xbf") ? 3 : 0), "\n", 0);
  for (guint i = 0; lines[i]; i++) {
    const char *line = g_strstrip (lines[i]);
    if (*line == '\0' || *line == '#')
      continue;
    if (!append_time (pictures, parse_seconds (line)))
      return FAIL (error, "Line %u of %s is not a time in seconds that is later than the last.",
                   i + 1, path);
  }
  if (pictures->times->len != pictures->names->len)
    return FAIL (error, "It has %u pictures, but %s has %u times.", pictures->names->len, path,
                 pictures->times->len);
  return TRUE;
}

static gboolean
find_times (Pictures *pictures, const Timing *timing, GError **error)
{
  if (timing->file)
    return read_times (pictures, timing->file, error);

  /* Names that are times come first. */
  if (timing->rate > 0 || !GST_CLOCK_TIME_IS_VALID (get_time_of_name (pictures->names->pdata[0]))) {
    space_evenly (pictures, timing->rate > 0 ? timing->rate : DEFAULT_RATE);
    return TRUE;
  }
  for (guint i = 0; i < pictures->names->len; i++) {
    const char *path = pictures->names->pdata[i];

    if (!append_time (pictures, get_time_of_name (path)))
      return FAIL (error,
                   "Its pictures are named by their times, but %s has no time of its own. "
                   "Move it out of the folder, or give --fps.",
                   path);
  }
  return TRUE;
}

/* The length of the number at @text, which it moves past leading zeros. */
static gsize
measure_number (const char **text)
{
  *text += strspn (*text, "0");
  return strspn (*text, DIGITS);
}

/* Numbers count by their value, so "9" comes before "10". The order is the same in any locale. */
static int
compare_naturally (gconstpointer first, gconstpointer second)
{
  const char *a = *(char *const *) first, *b = *(char *const *) second;

  while (*a && *b) {
    gsize length = 1;
    if (g_ascii_isdigit (*a) && g_ascii_isdigit (*b)) {
      gsize other_length = measure_number (&b);
      length = measure_number (&a);
      if (length != other_length)
        return length < other_length ? -1 : 1;
    }

    int order = g_ascii_strncasecmp (a, b, length);
    if (order != 0)
      return order;
    a += length;
    b += length;
  }
  return *a || *b ? strcmp (a, b) : strcmp (*(char *const *) first, *(char *const *) second);
}

/* The fractions of seconds may differ in length, and so cannot be compared as whole numbers. */
static int
compare_names (gconstpointer first, gconstpointer second)
{
  GstClockTime a = get_time_of_name (*(char *const *) first),
               b = get_time_of_name (*(char *const *) second);

  if (a != b)
    return a < b ? -1 : 1;
  return compare_naturally (first, second);
}

Pictures *
pictures_new_single (const char *name)
{
  Pictures *pictures = pictures_new ();

  g_ptr_array_add (pictures->names, g_strdup (name));
  space_evenly (pictures, DEFAULT_RATE);
  return pictures;
}

Pictures *
pictures_new_from_folder (const char *folder, const Timing *timing, GError **error)
{
  g_autoptr (GDir) listing = g_dir_open (folder, 0, error);
  if (!listing)
    return NULL;

  g_autoptr (GRegex) pattern =
      g_regex_new (PICTURE_NAME, G_REGEX_CASELESS | G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
  g_autoptr (Pictures) pictures = pictures_new ();
  for (const char *name; (name = g_dir_read_name (listing));) {
    if (g_regex_match (pattern, name, 0, NULL))
      g_ptr_array_add (pictures->names, g_build_filename (folder, name, NULL));
  }
  if (pictures->names->len == 0) {
    g_set_error_literal (error, REPORT_ERROR, 0,
                         "The folder has no PNG, JPEG, PNM, BMP, TIFF or WebP pictures.");
    return NULL;
  }

  g_ptr_array_sort (pictures->names, compare_names);
  return find_times (pictures, timing, error) ? g_steal_pointer (&pictures) : NULL;
}

char *
pictures_get_uri (const char *name)
{
  if (!g_file_test (name, G_FILE_TEST_EXISTS) && gst_uri_is_valid (name))
    return g_strdup (name);

  /* ".." must stay as it is, since it may follow a symbolic link. */
  g_autofree char *folder = g_get_current_dir ();
  g_autofree char *path =
      g_path_is_absolute (name) ? g_strdup (name) : g_build_filename (folder, name, NULL);
  return g_filename_to_uri (path, NULL, NULL);
}

/* The last picture lasts as long as the one before it. */
static GstClockTime
get_frame_duration (const Pictures *pictures, guint index)
{
  if (pictures->times->len == 1)
    return GST_SECOND / DEFAULT_RATE;
  index = MIN (index, pictures->times->len - 2);
  return TIME (pictures, index + 1) - TIME (pictures, index);
}

GstClockTime
pictures_get_duration (const Pictures *pictures)
{
  guint last = pictures->times->len - 1;

  return TIME (pictures, last) - TIME (pictures, 0) + get_frame_duration (pictures, last);
}

typedef struct {
  const Pictures *pictures;
  guint next;
  /* An interned string. */
  const char *orientation;
} Feeder;

static void
push_frame (const Pictures *pictures, GstAppSrc *source, guint index, GstSample *frame)
{
  g_autoptr (GstCaps) caps = gst_caps_copy (gst_sample_get_caps (frame));
  GstBuffer *buffer = gst_buffer_copy (gst_sample_get_buffer (frame));
  int numerator = 0, denominator = 1;

  GST_BUFFER_PTS (buffer) = TIME (pictures, index) - pictures->origin;
  GST_BUFFER_DTS (buffer) = GST_CLOCK_TIME_NONE;
  GST_BUFFER_DURATION (buffer) = get_frame_duration (pictures, index);
  GST_BUFFER_FLAG_UNSET (buffer, GST_BUFFER_FLAG_DISCONT);
  if (pictures->rate > 0) {
    gst_util_double_to_fraction (pictures->rate, &numerator, &denominator);
  } else {
    g_autoptr (GstCaps) clock = gst_caps_new_empty_simple ("timestamp/x-unix");
    gst_buffer_add_reference_timestamp_meta (buffer, clock, TIME (pictures, index),
                                             GST_CLOCK_TIME_NONE);
  }

  gst_caps_set_simple (caps, "framerate", GST_TYPE_FRACTION, numerator, denominator, NULL);
  gst_app_src_set_caps (source, caps);
  gst_app_src_push_buffer (source, buffer);
}

static void
push_next (GstAppSrc *source, guint size, Feeder *feeder)
{
  const Pictures *pictures = feeder->pictures;

  if (feeder->next == pictures->names->len) {
    gst_app_src_end_of_stream (source);
    return;
  }

  guint index = feeder->next++;
  const char *name = pictures->names->pdata[index];
  g_autofree char *uri = pictures_get_uri (name);
  g_autoptr (GError) error = NULL;
  g_auto (Preview) preview = { 0 };

  if (!preview_take (&preview, uri, &error)) {
    g_prefix_error (&error, "%s: ", name);
    pipeline_post_error (GST_ELEMENT (source), error);
    return;
  }

  const char *orientation = "rotate-0";
  gst_tag_list_peek_string_index (preview.tags, GST_TAG_IMAGE_ORIENTATION, 0, &orientation);
  feeder->orientation = g_intern_string (orientation);
  push_frame (pictures, source, index, preview.frame);
}

/* The source asks for a picture when the last has left, so this is the one just decoded. */
static GstPadProbeReturn
announce_orientation (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  const char *orientation = ((Feeder *) data)->orientation;

  gst_pad_push_event (
      pad, gst_event_new_tag (gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, orientation, NULL)));
  return GST_PAD_PROBE_OK;
}

void
pictures_feed (const Pictures *pictures, GstElement *source)
{
  Feeder *feeder = g_new (Feeder, 1);

  *feeder = (Feeder){ pictures };
  g_signal_connect (source, "need-data", G_CALLBACK (push_next), feeder);
  gst_pad_add_probe (source->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, announce_orientation, feeder,
                     g_free);
}
