#include "tests/conformance/oracles.h"

#define EXIT_SKIPPED 77

int
oracles_main (int argc, char **argv, const char *name, Suite *(*make_suite) (void) )
{
  const char *folder = g_getenv ("GST_CL_ORACLES");

  if (!folder || !*folder) {
    g_print ("Skipped: set GST_CL_ORACLES to the folder that holds acl/ and openvx-cts/.\n");
    return EXIT_SKIPPED;
  }
  gst_check_init (&argc, &argv);
  return gst_check_run_suite (make_suite (), name, name);
}

static char *
find_file (const char *name)
{
  return g_build_filename (g_getenv ("GST_CL_ORACLES"), name, NULL);
}

GStrv
oracles_read_lines (const char *name)
{
  g_autofree char *path = find_file (name);
  g_autofree char *text = NULL;

  assert_ok (g_file_get_contents (path, &text, NULL, &error));
  return g_strsplit (g_strchomp (text), "\n", -1);
}

RefImage *
oracles_read_image (const char *name)
{
  g_autofree char *path = find_file (name);
  return support_read_pgm (path);
}

GArray *
oracles_read_corners (const char *name, double unit)
{
  g_auto (GStrv) lines = oracles_read_lines (name);
  GArray *corners = g_array_new (FALSE, FALSE, sizeof (OclKeypoint));

  fail_unless (lines[0] != NULL, "%s is empty", name);
  for (char **line = lines + 1; *line; line++) {
    char *rest = *line;
    OclKeypoint corner = { 0 };

    corner.x = (float) g_ascii_strtod (rest, &rest);
    corner.y = (float) g_ascii_strtod (rest, &rest);
    corner.strength = (float) (g_ascii_strtod (rest, &rest) / unit);
    g_array_append_val (corners, corner);
  }
  fail_unless_equals_uint64 (corners->len, g_ascii_strtoull (lines[0], NULL, 10));
  return corners;
}

GArray *
oracles_find_corners (const char *image_name, OclHarrisParams params)
{
  g_autoptr (RefImage) picture = oracles_read_image (image_name);
  g_auto (OclImage) gray = support_upload (picture, &support_gray8);
  g_autoptr (OclHarris) finder = ocl_harris_new (support_queue ());
  GArray *corners = g_array_new (FALSE, FALSE, sizeof (OclKeypoint));

  params.area = (OclRect){ 0, 0, gray.width, gray.height };
  assert_ok (ocl_harris_find (finder, &gray, &params, corners, &error));
  return corners;
}

const OclKeypoint *
oracles_find_twin (const GArray *list, const OclKeypoint *corner)
{
  for (guint i = 0; i < list->len; i++) {
    const OclKeypoint *other = &g_array_index (list, OclKeypoint, i);
    if (other->x == corner->x && other->y == corner->y)
      return other;
  }
  return NULL;
}
