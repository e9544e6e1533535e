#include "gst/tools/output/output.h"

#include "gst/tools/output/movie.h"
#include "gst/tools/pipeline.h"
#include "gst/tools/report.h"

#include <glib/gstdio.h>
#include <gst/app/app.h>

#define JPEG_ENCODER "jpegenc quality=95 idct-method=islow"

static const struct {
  const char *extension;
  OutputKind kind;
  const char *element;
} types[] = {
  /* Standard output gets the first kind of text that the subcommand has. */
  { ".txt", OUTPUT_TUM },
  { ".tum", OUTPUT_TUM },
  { ".jsonl", OUTPUT_JSON },
  { ".json", OUTPUT_JSON },
  { ".csv", OUTPUT_CSV },
  { ".svg", OUTPUT_SVG },
  { ".mp4", OUTPUT_VIDEO, "mp4mux" },
  { ".m4v", OUTPUT_VIDEO, "mp4mux" },
  { ".mov", OUTPUT_VIDEO, "qtmux" },
  { ".mkv", OUTPUT_VIDEO, "matroskamux" },
  { ".webm", OUTPUT_VIDEO, "webmmux" },
  { ".png", OUTPUT_PNG, "pngenc compression-level=3" },
  { ".jpg", OUTPUT_JPEG, JPEG_ENCODER },
  { ".jpeg", OUTPUT_JPEG, JPEG_ENCODER },
  { ".ply", OUTPUT_PLY },
  { ".flo", OUTPUT_FLO },
};

static gboolean
is_standard_output (const char *name)
{
  return g_str_equal (name, "-");
}

char *
output_list_extensions (OutputKind kinds)
{
  GString *list = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (types); i++) {
    if (types[i].kind & kinds)
      g_string_append_printf (list, "%s%s", list->len > 0 ? " " : "", types[i].extension);
  }
  if (kinds & OUTPUT_TEXT)
    g_string_append (list, ", or be - for standard output");
  return g_string_free (list, FALSE);
}

Output *
output_new (const char *name, OutputKind kinds, gboolean replace, GError **error)
{
  const char *extension = strrchr (name, '.');

  for (gsize i = 0; i < G_N_ELEMENTS (types); i++) {
    gboolean matches = extension ? g_ascii_strcasecmp (extension, types[i].extension) == 0
                                 : is_standard_output (name) && (types[i].kind & OUTPUT_TEXT);
    if (!matches || !(types[i].kind & kinds))
      continue;

    Output *output = g_new (Output, 1);
    *output = (Output){ name, types[i].kind, types[i].element, replace, .writer = "" };
    return output;
  }

  g_autofree char *extensions = output_list_extensions (kinds);
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
               "%s: The output's name must end in one of %s.", name, extensions);
  return NULL;
}

void
output_free (Output *output)
{
  g_clear_pointer (&output->draft, draft_free);
  series_clear (&output->series);
  g_free (output);
}

void
output_follow (Output *output, const Input *input)
{
  output->input = input;
  output->info = input->info;
  output->is_single = input_count_pictures (input) == 1;
  if (!input->is_sideways)
    return;
  output->info.width = input->info.height;
  output->info.height = input->info.width;
  output->info.par_n = input->info.par_d;
  output->info.par_d = input->info.par_n;
}

void
output_set_format (Output *output, GstVideoFormat format)
{
  output->info.finfo = gst_video_format_get_info (format);
}

static const char *
choose_picture_format (const Output *output)
{
  const GstVideoInfo *info = &output->info;
  gboolean is_png = output->kind == OUTPUT_PNG;

  /* Marks need colour to stand out. */
  if (GST_VIDEO_INFO_IS_GRAY (info) && !output->overlay)
    return is_png && info->finfo->bits > 8 ? "GRAY16_BE" : "GRAY8";
  return is_png && GST_VIDEO_INFO_HAS_ALPHA (info) ? "RGBA" : "RGB";
}

static const char *
choose_text_caps (OutputKind kind)
{
  if (kind == OUTPUT_TUM)
    return "text/plain";
  return kind == OUTPUT_CSV ? "text/csv" : "application/x-ndjson";
}

/* A video keeps its first size, so frames of another are fitted into it. */
static void
describe_frames (const Output *output, GString *description)
{
  g_autoptr (GstCaps) caps = output->kind == OUTPUT_VIDEO
                                 ? movie_choose_caps (&output->info)
                                 : gst_caps_new_simple ("video/x-raw", "format", G_TYPE_STRING,
                                                        choose_picture_format (output), NULL);
  g_autofree char *text = gst_caps_to_string (caps);

  g_string_append_printf (description, "! clconvert video-direction=auto add-borders=true ! %s ",
                          text);
  if (output->overlay)
    g_string_append_printf (description, "! clkeypointoverlay %s ", output->overlay);
  g_string_append (description, "! " SHORT_QUEUE " ");
  if (output->kind == OUTPUT_VIDEO)
    movie_describe (output->element, output->input, description);
  else
    g_string_append_printf (description, "! %s ", output->element);
}

void
output_describe (const Output *output, GString *description)
{
  g_string_append (description, " " SHORT_QUEUE " name=out ");
  if (output->kind & OUTPUT_FRAMES)
    describe_frames (output, description);
  if (output->kind & OUTPUT_TEXT)
    g_string_append_printf (description, "! clkeypointenc %s ! %s ", output->writer,
                            choose_text_caps (output->kind));

  /* fdsink cannot take the text: it would rewind a file that standard output leads to. */
  if (output->kind == OUTPUT_VIDEO)
    g_string_append (description, "! fdsink name=sink" SINK_SETTINGS);
  else if (output->kind == OUTPUT_SVG)
    g_string_append (description, "! fakesink" SINK_SETTINGS);
  else
    g_string_append (description, "! " APP_SINK " name=sink emit-signals=true");
}

static char *
identify_file (const char *path)
{
  GStatBuf file;

  if (g_stat (path, &file) != 0)
    return NULL;
  return g_strdup_printf ("%" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT, (guint64) file.st_dev,
                          (guint64) file.st_ino);
}

static gboolean
check_paths (const Output *output, GPtrArray *paths, GPtrArray *protected, GError **error)
{
  g_autoptr (GHashTable) inputs = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < protected->len; i++) {
    char *identity = identify_file (protected->pdata[i]);
    if (identity)
      g_hash_table_add (inputs, identity);
  }

  for (guint i = 0; i < paths->len; i++) {
    const char *path = paths->pdata[i];
    g_autofree char *identity = identify_file (path);

    if (identity && g_hash_table_contains (inputs, identity))
      return FAIL (error, "%s is an input. Choose another name for the output.", path);
    if (!draft_check_path (path, output->replace, error))
      return FALSE;
  }
  return TRUE;
}

static GBytes *
copy_sample (GstSample *sample, gpointer unused)
{
  gpointer data;
  gsize size;

  gst_buffer_extract_dup (gst_sample_get_buffer (sample), 0, G_MAXSIZE, &data, &size);
  return g_bytes_new_take (data, size);
}

static gboolean
write_sample (Output *output, GstSample *sample, GError **error)
{
  OutputEncode encode = output->kind & (OUTPUT_PLY | OUTPUT_FLO) ? output->encode : copy_sample;
  g_autoptr (GBytes) bytes = encode (sample, output->encode_data);
  if (!bytes)
    return FAIL (error, "A result could not be read from the device.");
  if (output->draft)
    return draft_write (output->draft, bytes, error);

  g_autofree char *path = series_get_path (&output->series, output->n_files++);
  g_autoptr (Draft) draft = draft_new (path, error);
  if (!draft || !draft_write (draft, bytes, error))
    return FALSE;
  return draft_commit (draft, output->replace, error);
}

static GstFlowReturn
take_sample (GstAppSink *sink, Output *output)
{
  g_autoptr (GstSample) sample = gst_app_sink_pull_sample (sink);
  g_autoptr (GError) error = NULL;

  if (!sample)
    return GST_FLOW_FLUSHING;
  if (write_sample (output, sample, &error))
    return GST_FLOW_OK;
  pipeline_post_error (GST_ELEMENT (sink), error);
  return GST_FLOW_ERROR;
}

static gboolean
prepare_series (Output *output, GPtrArray *protected, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (output->name);

  series_init (&output->series, output->name, output->is_single);
  g_autoptr (GPtrArray) existing = series_list_existing (&output->series);
  if (!check_paths (output, existing, protected, error))
    return FALSE;
  if (output->series.digits >= 0 && g_mkdir_with_parents (folder, 0777) != 0)
    return draft_fail (folder, error);
  return TRUE;
}

static gboolean
prepare_draft (Output *output, GPtrArray *protected, GError **error)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new ();

  g_ptr_array_add (paths, (gpointer) output->name);
  if (is_standard_output (output->name))
    output->draft = draft_new_standard_output ();
  else if (check_paths (output, paths, protected, error))
    output->draft = draft_new (output->name, error);
  return output->draft != NULL;
}

gboolean
output_attach (Output *output, GstElement *pipeline, GPtrArray *protected, GError **error)
{
  GstElement *sink = pipeline_get (pipeline, "sink");

  if (!(output->kind & OUTPUT_SERIES ? prepare_series : prepare_draft) (output, protected, error))
    return FALSE;
  if (GST_IS_APP_SINK (sink))
    g_signal_connect (sink, "new-sample", G_CALLBACK (take_sample), output);
  if (output->kind != OUTPUT_VIDEO)
    return TRUE;

  g_object_set (sink, "fd", output->draft->fd, NULL);
  return movie_attach (output->element, output->input, &output->info, pipeline, error);
}

static void
report_on_series (const Output *output)
{
  g_autoptr (GPtrArray) existing = series_list_existing (&output->series);
  gboolean is_deep_color = output->info.finfo->bits > 8 && !GST_VIDEO_INFO_IS_GRAY (&output->info);

  if (output->kind == OUTPUT_PNG && is_deep_color && !output->overlay)
    report_line ("GStreamer writes colour PNGs with 8 bits, so the lower bits were left out.");
  if (existing->len > output->n_files)
    report_line ("The files of %s from number %u on are older, and are not from this run.",
                 output->name, output->n_files);
}

gboolean
output_finish (Output *output, GError **error)
{
  if (output->kind & OUTPUT_SERIES) {
    report_on_series (output);
    return TRUE;
  }
  if (output->kind == OUTPUT_VIDEO &&
      !movie_finish (output->element, output->input, &output->info, output->draft, error))
    return FALSE;
  return draft_commit (output->draft, output->replace, error);
}

char *
output_get_title (const Output *output)
{
  if (output->draft)
    return g_strdup (output->draft->path);

  g_autofree char *first = series_get_path (&output->series, 0);
  g_autofree char *last = series_get_path (&output->series, output->n_files - 1);
  return output->n_files == 1 ? g_strdup (first) : g_strconcat (first, " to ", last, NULL);
}
