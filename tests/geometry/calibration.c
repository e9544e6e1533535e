#include "opencl/geometry/camera/undistortion.h"
#include "tests/support/calibrations.h"
#include "tests/support/fixture.h"

#include <glib/gstdio.h>
#include <math.h>
#include <sys/stat.h>

#define K "[250.5, 0, 161.25, 0, 251, 118.5, 0, 0, 1]\n"
#define D "[-0.25, 0.0625, 0.001, 1e-05, 0]\n"
#define MATRIX "camera_matrix: " K
#define LENS "distortion_coefficients: " D
#define ZEROS "0, 0, 0, "
#define SIZE "image_width: 320\nimage_height: 240\n"
#define CHAIN_CAMERA                                                                               \
  "{camera_model: pinhole, intrinsics: [250.5, 251, 161.25, 118.5], resolution: [320, 240], "      \
  "distortion_model: radtan, distortion_coeffs: [-0.25, 0.0625, 0.001, 1e-05]}\n"
#define SHIFT(x) "[[1, 0, 0, " #x "], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]"

/* The first N_ALIKE hold the same first camera, with its size. */
static const char *const files[] = { "opencv.yml",     "opencv.json",   "ros.yaml",
                                     "sensor.yaml",    "camchain.yaml", "opencv.xml",
                                     "ros-echo.txt",   "kitti-raw.txt", "gyroflow.json",
                                     "intrinsics.yml", "kitti.txt" };
#define N_ALIKE 8
#define PICTURE ((OclPicture){ 320, 240, 1 })

static GString *
read_file (const char *name)
{
  g_autofree char *path = support_calibration_path (name), *text = NULL;

  assert_ok (g_file_get_contents (path, &text, NULL, &error));
  return g_string_new (text);
}

static gboolean
parse (const char *bytes, gsize size, guint index, OclCalibration *calibration, GError **error)
{
  g_autoptr (OclNode) document = ocl_document_parse (bytes, size, error);
  OclCalibrationSource source = { .document = document, .camera = index };

  return document && ocl_calibration_read (calibration, &source, PICTURE, error);
}

static void
assert_numbers (const double *actual, const double *expected, int count)
{
  for (int i = 0; i < count; i++)
    ck_assert_msg (fabs (actual[i] - expected[i]) < 1e-9, "Number %d is %.10g, not %.10g", i,
                   actual[i], expected[i]);
}

static void
assert_first_camera (const char *bytes, gsize size)
{
  OclCalibration calibration;
  const OclCamera *camera = &calibration.camera;

  assert_ok (parse (bytes, size, 0, &calibration, &error));
  ck_assert (camera->width == 320 && camera->height == 240);
  ck_assert_int_eq (camera->lens.model, OCL_LENS_RADIAL_TANGENTIAL);
  assert_numbers (camera->matrix.m, (const double[]){ 250.5, 0, 161.25, 0, 251, 118.5, 0, 0, 1 },
                  9);
  assert_numbers (camera->lens.coefficients, (const double[8]){ -0.25, 0.0625, 0.001, 1e-5 }, 8);
}

static void
assert_message (const GError *error, const char *cause)
{
  ck_assert_msg (error && strstr (error->message, cause), "Expected \"%s\", got \"%s\"", cause,
                 error ? error->message : "no error");
}

static void
assert_refused (const char *text, guint index, const char *cause)
{
  g_autoptr (GError) error = NULL;
  OclCalibration calibration;

  parse (text, strlen (text), index, &calibration, &error);
  assert_message (error, cause);
}

GST_START_TEST (test_files_as_users_save_them)
{
  static const char *const changes[][2] = {
    { "\n", "\n" }, { "\n", "\r\n" }, { "\n", " \t\n\n" }, { "\n", " # 5\xb0 in Latin-1\n" }
  };
  gboolean has_comments = !g_str_has_suffix (files[__i__], ".xml");

  for (gsize i = 0; i < G_N_ELEMENTS (changes) - !has_comments; i++) {
    g_autoptr (GString) text = read_file (files[__i__]);
    g_string_replace (text, changes[i][0], changes[i][1], 0);
    assert_first_camera (text->str, text->len);
    g_string_prepend (text, "\xef\xbb\xbf");
    assert_first_camera (text->str, text->len);
  }

  g_autoptr (GString) text = g_string_prepend (
      read_file (files[__i__]), has_comments ? "# A title\n\n" : "\n<!-- A title -->\n");
  gsize size;
  g_autofree char *wide = g_convert (text->str, -1, "UTF-16", "UTF-8", NULL, &size, NULL);
  assert_first_camera (text->str, text->len);
  assert_first_camera (wide, size);
}
GST_END_TEST

GST_START_TEST (test_other_spellings)
{
  static const char *const texts[] = {
    SIZE "camera_matrix:\n- [250.5, 0, 161.25]\n- [0, 251, 118.5]\n- [0, 0, 1]\n"
         "distortion_coefficients:\n- - -0.25\n  - '0.0625'\n  - +.001\n  - 1.E-5\n  - 0\n",
    "%YAML:1.0\n---\n" SIZE MATRIX "...\n---\n" LENS,
    SIZE MATRIX LENS "name: \"\\ud83d\\udcf7\"\n",
    "shared: &both " CHAIN_CAMERA "cam0: {<<: *both}\n",
    "cam0: " CHAIN_CAMERA "cam1: {camera_model: omni}\n",
    "image_Width: 320\nimage_Height: 240\nCamera_Matrix: " K "Distortion_Coefficients: " D,
    "cameraResolution: [320, 240]\ncameraMatrix: " K "dist_coeffs: " D,
    SIZE MATRIX "dist_coeff: " D,
    SIZE "K: " K "D: " D "roi: [4, 4, 300, 220]\n",
    SIZE "K1: " K "D1: " D,
    SIZE "cameraMatrix1: " K "distCoeffs1: " D,
    SIZE MATRIX LENS "note: \"Ann\\'s\"\n",
    MATRIX LENS "resolution: [320, 240]\n",
    MATRIX LENS "image_size: {width: 320, height: 240}\n",
    MATRIX LENS "img_width: 320\nimg_height: 240\n",
    MATRIX LENS "width: 320\nheight: 240\nresolution: qvga\n",
    MATRIX LENS "width: 9\nheight: 6\nsize: [320, 240]\n",
    SIZE MATRIX LENS "rectification_matrix: [" ZEROS ZEROS ZEROS
                     "]\nprojection_matrix: [" ZEROS ZEROS ZEROS ZEROS "]\n",
    ("<a><imageSize>320 240</imageSize><K>250.5 0 161.25 0 251 118.5 0 0 1</K>"
     "<D><_>-0.25 0.0625</_><_>0.001<!-- p1 --> 1e-05 0</_></D></a>"),
  };

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    assert_first_camera (texts[i], strlen (texts[i]));
}
GST_END_TEST

GST_START_TEST (test_an_empty_list_is_no_distortion)
{
  const char *text = MATRIX "distortion_coefficients: {rows: 1, cols: 0, data: []}\n";
  OclCalibration calibration;

  assert_ok (parse (text, strlen (text), 0, &calibration, &error));
  ck_assert (!ocl_lens_distorts (&calibration.camera.lens));
}
GST_END_TEST

GST_START_TEST (test_fisheyes)
{
  const char *opencv = MATRIX LENS "fisheye_model: 1\n";
  OclCalibration calibration = support_load_calibration ("gyroflow.json", 0);
  const OclCamera *camera = &calibration.camera;

  ck_assert (camera->width == 1920 && camera->height == 1080);
  ck_assert_int_eq (camera->lens.model, OCL_LENS_EQUIDISTANT);
  ck_assert (camera->matrix.m[2] == 960 && camera->matrix.m[5] == 540);
  ck_assert (camera->lens.coefficients[3] == 0.08541877877313063);

  assert_ok (parse (opencv, strlen (opencv), 0, &calibration, &error));
  ck_assert_int_eq (camera->lens.model, OCL_LENS_EQUIDISTANT);
}
GST_END_TEST

GST_START_TEST (test_poses)
{
  const char *chain = "base: &c " CHAIN_CAMERA "cam0: {<<: *c, T_imu_cam: " SHIFT (
      1) "}\n"
         "cam1: {<<: *c, T_cn_cnm1: [[0, -1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 5], [0, 0, 0, 1]]}\n"
         "cam2: {<<: *c, T_cn_cnm1: " SHIFT (2) "}\ncam3: {<<: *c, T_cam_imu: " SHIFT (3) "}\n";
  const double translations[][3] = { { -1, 0, 0 }, { 0, -1, 5 }, { 2, -1, 5 }, { 3, 0, 0 } };
  OclCalibration calibration = support_load_calibration ("sensor.yaml", 0);
  const OclCamera *camera = &calibration.camera;

  assert_numbers (camera->rotation.m, (const double[]){ 0, 1, 0, -1, 0, 0, 0, 0, 1 }, 9);
  assert_numbers (camera->translation, (const double[]){ -0.2, 0.1, -0.3 }, 3);
  ck_assert (!support_load_calibration ("opencv.yml", 0).camera.has_pose);

  for (guint i = 0; i < G_N_ELEMENTS (translations); i++) {
    assert_ok (parse (chain, strlen (chain), i, &calibration, &error));
    ck_assert (camera->has_pose);
    assert_numbers (camera->translation, translations[i], 3);
  }
}
GST_END_TEST

GST_START_TEST (test_other_sizes)
{
  OclCalibration calibration = support_load_calibration ("ros.yaml", 0), rounded = calibration;
  g_autoptr (GError) refusal = NULL;

  ck_assert (!ocl_calibration_resize (&rounded, (OclPicture){ 320, 180, 1 }, &refusal));
  assert_message (refusal, "320x240 picture, but the frame is 320x180");
  assert_ok (ocl_calibration_resize (&rounded, (OclPicture){ 214, 160, 1 }, &error));

  assert_ok (ocl_calibration_resize (&calibration, (OclPicture){ 640, 480, 1 }, &error));
  ck_assert (calibration.camera.width == 640 && calibration.camera.height == 480);
  assert_numbers (calibration.camera.matrix.m, (const double[]){ 501, 0, 323, 0, 502, 237.5 }, 6);
  assert_numbers (calibration.projection.m, (const double[]){ 460, 0, 316.5, 0, 460, 242.5 }, 6);
}
GST_END_TEST

GST_START_TEST (test_wrong_content)
{
  static const char *const cases[][2] = {
    { "", "it is empty" },
    { "<?xml version=\"1.0\"?>\n<opencv_storage>\n", "damaged at line 3" },
    { "<html><body>Not found</body></html>", "none of the keys" },
    { "[image]\nwidth\n640\n", "OpenCV, ROS, EuRoC, Kalibr, KITTI or Gyroflow" },
    { "1 2 3\n", "P0 or P_rect_00 (KITTI)" },
    { MATRIX "distortion_coefficients: [0.1, 0, 0, 0]\n", "model=equidistant" },
    { "\x89PNG\r\n\x1a\n", "not a calibration file" },
    { SIZE "camera_matrix: [1, 0", "damaged at line 4" },
    { MATRIX, "distortion_coefficients is missing" },
    { MATRIX LENS "image_width: 320\n", "image_height is missing" },
    { MATRIX LENS "image_width: 320.5\nimage_height: 240\n", "whole numbers" },
    { MATRIX LENS MATRIX, "camera_matrix is given twice, in lines 1 and 3" },
    { MATRIX LENS "distortion_model: fov\n", "\"fov\"" },
    { MATRIX LENS "rectification_matrix: [1, 0, 0, 0, 1, 0, 0, 0, 1]\n",
      "projection_matrix is missing" },
    { MATRIX LENS "projection_matrix: 1\nrectification_matrix: [2, 0, 0, 0, 1, 0, 0, 0, 1]\n",
      "does not hold a rotation" },
    { MATRIX "distortion_coefficients: [0, .nan, 0, 0]\n", "\".nan\" in line 2" },
    { MATRIX "distortion_coefficients: [0, 1e999, 0, 0]\n", "not a finite number" },
    { MATRIX "distortion_coefficients: [0, '0,5', 0, 0]\n", "\"0,5\"" },
    { MATRIX "distortion_coefficients: [1, 2, 3]\n", "has 3 numbers" },
    { MATRIX "distortion_coefficients: [1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 0]\n", "has 11 numbers" },
    { MATRIX "distortion_coefficients: {rows: 1, cols: 5, data: [1, 2, 3, 4]}\n", "1x5 matrix" },
    { LENS "camera_matrix: [250, 0, 0, 0, 250, 0, 160, 120, 1]\n", "rows fx 0 cx" },
    { LENS "camera_matrix: [0, 0, 0, 0, 0, 0, 0, 0, 1]\n", "focal lengths" },
    { "cam0: {camera_model: omni}\n", "for cam0, camera_model is \"omni\"" },
    { "fisheye_params: {}\ncalib_dimension: {}\ndigital_lens: superview\n", "digital_lens" },
    { "a: &a [*a]\n", "alias in line 1" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_refused (cases[i][0], 0, cases[i][1]);
  assert_refused (MATRIX LENS, 1, "no camera 1");
  assert_refused ("cam0: " CHAIN_CAMERA, 1, "cam1 is missing");
}
GST_END_TEST

static GString *
new_nested (int levels)
{
  GString *text = g_string_new (SIZE MATRIX LENS "notes: ");

  for (int i = 0; i < 2 * (levels - 1); i++)
    g_string_append_c (text, i < levels - 1 ? '[' : ']');
  return text;
}

GST_START_TEST (test_limits)
{
  g_autoptr (GString) deepest = new_nested (32), deeper = new_nested (33);
  g_autoptr (GString) abyss = new_nested (500000), large = g_string_new (SIZE MATRIX LENS);
  g_autoptr (GString) wide = g_string_new ("a0: &a0 1\n"), tall = g_string_new (wide->str);

  assert_first_camera (deepest->str, deepest->len);
  assert_refused (deeper->str, 0, "nested more than 32");
  assert_refused (abyss->str, 0, "nested more than 32");

  g_autoptr (GString) xml = read_file ("opencv.xml");
  g_string_replace (xml, "</note>", "</note><a></a>", 1);
  for (int level = 1; level < 32; level++)
    g_string_replace (xml, "<a></a>", "<a><a></a></a>", 1);
  assert_first_camera (xml->str, xml->len);
  g_string_replace (xml, "<a></a>", "<a><a></a></a>", 1);
  assert_refused (xml->str, 0, "nested more than 32");

  for (int i = 0; i < 40; i++) {
    g_string_append_printf (wide, "a%d: &a%d [*a%d, *a%d, *a%d]\n", i + 1, i + 1, i, i, i);
    g_string_append_printf (tall, "a%d: &a%d [*a%d]\n", i + 1, i + 1, i);
  }
  assert_refused (wide->str, 0, "aliases expand");
  assert_refused (tall->str, 0, "nested more than 32");

  while (large->len < OCL_DOCUMENT_MAX_SIZE)
    g_string_append_c (large, '\n');
  assert_first_camera (large->str, large->len);
  assert_refused (g_string_append_c (large, '\n')->str, 0, "larger than 1 MiB");
}
GST_END_TEST

GST_START_TEST (test_paths_that_are_no_file)
{
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree char *path = g_build_filename (folder, "camera.yaml", NULL);
  g_autoptr (GError) missing = NULL, is_pipe = NULL;

  ck_assert (!ocl_document_load (path, &missing));
  ck_assert (g_error_matches (missing, G_FILE_ERROR, G_FILE_ERROR_NOENT));
  ck_assert_int_eq (mkfifo (path, 0600), 0);
  ck_assert (!ocl_document_load (path, &is_pipe));
  assert_message (is_pipe, "not a regular file");
  ck_assert (g_remove (path) == 0 && g_remove (folder) == 0);
}
GST_END_TEST

/* A file that is cut short is refused, unless all that it lost is optional. */
GST_START_TEST (test_truncated_files)
{
  g_autoptr (GString) text = read_file (files[__i__]);

  for (gsize size = 0; size < text->len; size++) {
    OclCalibration calibration;
    if (parse (text->str, size, 0, &calibration, NULL))
      assert_first_camera (text->str, size);
  }
}
GST_END_TEST

static void
mutate (GString *text)
{
  static const char *const pieces[] = { "[",  "]",    "{",    "}",     ":",    ",",     "- ",
                                        "\n", "&a ",  "*a",   "<<: ",  "\"",   "#",     "-",
                                        "0",  "9",    "e300", "e-300", "\xff", "---\n", " ",
                                        "? ", "!!x ", "~",    "<_>",   "</_>", "<" };
  int at = support_random_int (0, (int) text->len), most = MIN ((int) text->len - at, 60);
  g_autofree char *part = g_strndup (text->str + at, support_random_int (0, most));

  if (support_one_in (4))
    g_string_erase (text, at, (gssize) strlen (part));
  else if (support_one_in (4))
    g_string_insert (text, support_random_int (0, (int) text->len), part);
  else if (support_one_in (4))
    g_string_insert_c (text, at, (char) support_random_int (0, 255));
  else
    g_string_insert (text, at, pieces[support_random_int (0, G_N_ELEMENTS (pieces) - 1)]);
}

/* Whatever a file holds, the result is a usable camera or a message. */
GST_START_TEST (test_mutated_files)
{
  g_autoptr (GString) original = read_file (files[__i__]);
  int loaded = 0, refused = 0;

  for (int i = 0; i < 1000; i++) {
    g_autoptr (GString) text = g_string_new (original->str);
    g_autoptr (GError) error = NULL;
    gboolean rectify = support_one_in (3);
    OclCalibration calibration;
    OclMapping mapping;

    for (int n = support_random_int (1, 3); n > 0; n--)
      mutate (text);
    g_autoptr (OclNode) document = ocl_document_parse (text->str, text->len, &error);
    OclCalibrationSource source = { .document = document,
                                    .camera = support_one_in (4),
                                    .rectify = rectify };
    OclPicture picture = { 640, __i__ == N_ALIKE ? 360 : 480, 1 };
    if (document && ocl_calibration_read (&calibration, &source, picture, &error) &&
        ocl_calibration_resize (&calibration, picture, &error) &&
        ocl_undistortion_get_mapping (&calibration, rectify,
                                      i % 50 ? OCL_FIT_CALIBRATION : support_random_int (1, 2),
                                      &mapping, &error)) {
      OclCamera camera = ocl_camera_map (&calibration.camera, &mapping);
      const double *t = camera.translation;
      ck_assert_msg (ocl_matrix_is_finite (camera.matrix) &&
                         ocl_matrix_is_finite (camera.rotation) && isfinite (t[0]) &&
                         isfinite (t[1]) && isfinite (t[2]),
                     "%s", text->str);
      loaded++;
    } else {
      ck_assert_msg (error && g_utf8_validate (error->message, -1, NULL), "%s", text->str);
      refused++;
    }
  }
  ck_assert (loaded > 20 && refused > 20);
}
GST_END_TEST

static Suite *
calibration_suite (void)
{
  Suite *suite = suite_create ("calibration");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_loop_test (tcase, test_files_as_users_save_them, 0, N_ALIKE);
  tcase_add_test (tcase, test_other_spellings);
  tcase_add_test (tcase, test_an_empty_list_is_no_distortion);
  tcase_add_test (tcase, test_fisheyes);
  tcase_add_test (tcase, test_poses);
  tcase_add_test (tcase, test_other_sizes);
  tcase_add_test (tcase, test_wrong_content);
  tcase_add_test (tcase, test_limits);
  tcase_add_test (tcase, test_paths_that_are_no_file);
  tcase_add_loop_test (tcase, test_truncated_files, 0, N_ALIKE);
  tcase_add_loop_test (tcase, test_mutated_files, 0, G_N_ELEMENTS (files));
  return suite;
}

GST_CHECK_MAIN (calibration)
