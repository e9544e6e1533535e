#include "tests/support/calibrations.h"

#include "tests/support/fixture.h"

char *
support_calibration_path (const char *name)
{
  const char *folder = g_getenv ("GST_CL_TEST_DATA");

  ck_assert_msg (folder, "GST_CL_TEST_DATA must name the folder tests/data");
  return g_build_filename (folder, "calibration", name, NULL);
}

OclCalibration
support_load_calibration (const char *name, guint index)
{
  g_autofree char *path = support_calibration_path (name);
  g_autoptr (OclNode) document = NULL;
  OclCalibration calibration;

  assert_ok (document = ocl_document_load (path, &error));
  OclCalibrationSource source = { .document = document, .camera = index, .rectify = TRUE };
  assert_ok (ocl_calibration_read (&calibration, &source, (OclPicture){ 320, 240, 1 }, &error));
  return calibration;
}
