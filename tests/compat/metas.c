/* Keypoint metas that a release serialised can still be read, and today's have the same fields.
 * This is built against the release's headers, so it checks the layout of GstClKeypoint too.
 *
 *   metas FILE            checks the metas in FILE: one a line, in base64
 *   metas record          prints such a file; needs the release's library and GStreamer 1.28 */
#include "serialized.h"

#include <gst/check/gstcheck.h>
#include <gst/cl/cl.h>

#define WIDTH 640
#define HEIGHT 480

/* Each meta has one more of these, since the length decides how the base64 of the records ends. */
static const GstClKeypoint points[] = {
  { 12, 40, 0.03125F, 0, 0, 0, 0, 0, 0 },
  { 0.5F, 479, 1.5e-05F, 1, 1, -0.25F, 3.5F, 7, 0 },
  { 639, 0, 100, 3, G_GUINT64_CONSTANT (0x0123456789abcdef), 17, -9, G_MAXUINT32, 0 },
  { 320.125F, 240.75F, 2, 2, 5, 0.001F, 0.002F, 1, 0 },
  { 1, 2, 3, 4, 6, 7, 8, 9, 0 },
};
#define N_METAS (G_N_ELEMENTS (points) + 1)

static GStrv lines;

static GstBuffer *
new_buffer (guint count)
{
  GstBuffer *buffer = gst_buffer_new ();

  gst_cl_buffer_set_keypoints (buffer, points, count, WIDTH, HEIGHT);
  return buffer;
}

static GstCustomMeta *
get_meta (GstBuffer *buffer)
{
  return gst_buffer_get_custom_meta (buffer, GST_CL_KEYPOINT_META_NAME);
}

#if GST_CHECK_VERSION(1, 24, 0)
static int
record (void)
{
  for (guint count = 0; count < N_METAS; count++) {
    g_autoptr (GstBuffer) buffer = new_buffer (count);
    g_autofree char *line = serialize_meta (buffer, GST_CL_KEYPOINT_META_NAME);
    g_print ("%s\n", line);
  }
  return EXIT_SUCCESS;
}
#endif

GST_START_TEST (released_metas_are_read)
{
  g_autoptr (GstBuffer) buffer = deserialize_meta (lines[__i__]);
  guint width, height;
  g_autoptr (GArray) read = gst_cl_buffer_get_keypoints (buffer, &width, &height, NULL);

  fail_unless (read && (int) read->len == __i__ && width == WIDTH && height == HEIGHT);
  fail_unless (read->len == 0 || memcmp (read->data, points, read->len * sizeof *points) == 0);
}
GST_END_TEST;

GST_START_TEST (new_metas_have_the_released_fields)
{
  g_autoptr (GstBuffer) released = deserialize_meta (lines[__i__]), today = new_buffer (__i__);

#if GST_CHECK_VERSION(1, 24, 0)
  g_autofree char *line = serialize_meta (today, GST_CL_KEYPOINT_META_NAME);
  gst_buffer_unref (today);
  today = deserialize_meta (line);
#endif
  const GstStructure *old_fields = gst_custom_meta_get_structure (get_meta (released));
  const GstStructure *new_fields = gst_custom_meta_get_structure (get_meta (today));

  fail_unless_equals_int (gst_structure_n_fields (old_fields), 7);
  for (int i = 0; i < gst_structure_n_fields (old_fields); i++) {
    const char *name = gst_structure_nth_field_name (old_fields, i);
    const GValue *before = gst_structure_get_value (old_fields, name);
    const GValue *now = gst_structure_get_value (new_fields, name);
    fail_unless (now && G_VALUE_TYPE (now) == G_VALUE_TYPE (before), "%s has another type", name);
    fail_unless (G_VALUE_HOLDS (now, G_TYPE_BYTES)
                     ? g_bytes_equal (g_value_get_boxed (now), g_value_get_boxed (before))
                     : gst_value_compare (now, before) == GST_VALUE_EQUAL,
                 "%s has another value", name);
  }
}
GST_END_TEST;

int
main (int argc, char **argv)
{
  g_autofree char *text = NULL;

  gst_check_init (&argc, &argv);
#if GST_CHECK_VERSION(1, 24, 0)
  if (g_strcmp0 (argv[1], "record") == 0)
    return record ();
#endif
  if (argc != 2 || !g_file_get_contents (argv[1], &text, NULL, NULL)) {
    g_printerr ("usage: metas FILE\n");
    return EXIT_FAILURE;
  }
  lines = g_strsplit (text, "\n", -1);
  g_assert_cmpuint (g_strv_length (lines), ==, N_METAS + 1);
  /* This registers the meta. */
  gst_cl_register_elements (NULL);

  Suite *suite = suite_create ("metas");
  TCase *tcase = tcase_create ("metas");
  suite_add_tcase (suite, tcase);
  tcase_add_loop_test (tcase, released_metas_are_read, 0, N_METAS);
  tcase_add_loop_test (tcase, new_metas_have_the_released_fields, 0, N_METAS);
  return gst_check_run_suite (suite, "metas", __FILE__);
}
