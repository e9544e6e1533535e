/* The output of Arm Compute Library's validation references. An index.tsv gives each file's
 * parameters. */
#include "opencl/ops/tracking/pyramid.h"
#include "tests/conformance/oracles.h"

#include <math.h>

#define N_LEVELS 48
#define N_LISTS 216
/* The tolerance is a fraction of the greatest strength in the list. */
#define STRENGTH_TOLERANCE 2e-6

typedef struct {
  GStrv columns, values;
} Row;

static const char *
get_text (Row row, const char *column)
{
  for (int i = 0; row.columns[i] && row.values[i]; i++) {
    if (g_str_equal (row.columns[i], column))
      return row.values[i];
  }
  ck_abort_msg ("The index has no column %s", column);
  return NULL;
}

static float
get_float (Row row, const char *column)
{
  return (float) g_ascii_strtod (get_text (row, column), NULL);
}

static int
get_int (Row row, const char *column)
{
  return (int) g_ascii_strtoll (get_text (row, column), NULL, 10);
}

static OclBorder
get_border (Row row)
{
  const char *name = get_text (row, "border");

  if (g_str_equal (name, "constant"))
    return OCL_BORDER_CONSTANT;
  if (g_str_equal (name, "replicate"))
    return OCL_BORDER_REPLICATE;
  fail_unless_equals_string (name, "undefined");
  return OCL_BORDER_UNDEFINED;
}

static char *
get_image_name (Row row)
{
  return g_strdup_printf ("acl/images/%s.pgm", get_text (row, "image"));
}

/* Returns the number of rows. */
static int
check_each_row (const char *index, void (*check) (Row))
{
  g_auto (GStrv) lines = oracles_read_lines (index);
  g_auto (GStrv) columns = g_strsplit (lines[0], "\t", -1);
  int count = 0;

  for (char **line = lines + 1; *line; line++, count++) {
    g_auto (GStrv) values = g_strsplit (*line, "\t", -1);
    check ((Row){ columns, values });
  }
  return count;
}

static void
check_level (Row row)
{
  g_autofree char *image_name = get_image_name (row);
  g_autofree char *name = g_build_filename ("acl/pyramid", get_text (row, "file"), NULL);
  g_autoptr (RefImage) picture = oracles_read_image (image_name);
  g_auto (OclImage) base = support_upload (picture, &support_gray8);
  g_auto (OclPyramid) pyramid = { 0 };
  OclPyramidParams params = { get_int (row, "level") + 1, OCL_CONVENTION_ACL, get_border (row),
                              get_int (row, "constant") };
  OclRect valid = { get_int (row, "valid_x"), get_int (row, "valid_y"), get_int (row, "valid_w"),
                    get_int (row, "valid_h") };

  assert_ok (ocl_pyramid_build (&pyramid, support_queue (), &base, &params, 4, &error));

  const OclLevel *level = &pyramid.levels[params.levels - 1];
  g_autoptr (RefImage) actual = support_download (&level->image);
  g_autoptr (RefImage) expected = oracles_read_image (name);
  fail_unless (actual->width == expected->width && actual->height == expected->height,
               "%s: the size differs", name);
  fail_unless (memcmp (&level->valid, &valid, sizeof valid) == 0, "%s: the valid rectangle differs",
               name);
  for (int y = valid.y; y < valid.y + valid.height; y++) {
    for (int x = valid.x; x < valid.x + valid.width; x++) {
      if (ref_image_get (actual, 0, x, y) != ref_image_get (expected, 0, x, y))
        ck_abort_msg ("%s differs at (%d, %d)", name, x, y);
    }
  }
}

GST_START_TEST (test_pyramid_levels)
{
  fail_unless_equals_int (check_each_row ("acl/pyramid/index.tsv", check_level), N_LEVELS);
}
GST_END_TEST

static void
check_list (Row row)
{
  g_autofree char *image_name = get_image_name (row);
  g_autofree char *name = g_build_filename ("acl/harris", get_text (row, "file"), NULL);
  OclHarrisParams params = {
    .gradient_size = get_int (row, "gradient"),
    .block_size = get_int (row, "block"),
    .border = get_border (row),
    .border_value = get_int (row, "constant"),
    .sensitivity = get_float (row, "sensitivity"),
    .threshold = get_float (row, "threshold"),
    .selection.min_distance = get_float (row, "min_dist"),
  };
  g_autoptr (GArray) actual = oracles_find_corners (image_name, params);
  g_autoptr (GArray) expected = oracles_read_corners (name, 1);

  fail_unless (actual->len == expected->len, "%s: %u corners, not %u", name, actual->len,
               expected->len);
  for (guint i = 0; i < expected->len; i++) {
    const OclKeypoint *corner = &g_array_index (expected, OclKeypoint, i);
    const OclKeypoint *twin = oracles_find_twin (actual, corner);
    double tolerance = STRENGTH_TOLERANCE * g_array_index (expected, OclKeypoint, 0).strength;

    fail_unless (twin != NULL, "%s: (%g, %g) is missing", name, corner->x, corner->y);
    fail_unless (fabsf (twin->strength - corner->strength) <= tolerance,
                 "%s: (%g, %g) has %.9g, not %.9g", name, corner->x, corner->y, twin->strength,
                 corner->strength);
  }
}

GST_START_TEST (test_corner_lists)
{
  fail_unless_equals_int (check_each_row ("acl/harris/index.tsv", check_list), N_LISTS);
}
GST_END_TEST

static Suite *
acl_suite (void)
{
  Suite *suite = suite_create ("acl");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_pyramid_levels);
  tcase_add_test (tcase, test_corner_lists);
  return suite;
}

int
main (int argc, char **argv)
{
  return oracles_main (argc, argv, "acl", acl_suite);
}
