/* Which device a choice means, among drivers that this file makes up. It defines the OpenCL calls
 * that list devices, so no real driver is asked. */
#include "opencl/runtime/discovery.h"
#include "tests/support/fixture.h"

/* Each is the one device of its own platform. A member that is left out has a usable value. */
typedef struct {
  const char *name; /* NULL for a platform with no device. */
  cl_device_type type;
  const char *platform, *vendor, *version, *profile, *extensions;
  gboolean is_unavailable, lacks_compiler, rounds_to_zero;
  cl_ulong local_memory;
  size_t arguments;
} Driver;

#define POCL .platform = "Portable Computing Language", .vendor = "The pocl project"
#define GPU "Graphics", CL_DEVICE_TYPE_GPU
#define EMBEDDED .profile = "EMBEDDED_PROFILE"

static const Driver pocl = { "pthread-skylake", CL_DEVICE_TYPE_CPU, POCL };
static Driver drivers[2];
static cl_uint n_drivers;

static void
install (Driver driver)
{
  drivers[n_drivers++] = driver;
}

static void
uninstall_all (void)
{
  n_drivers = 0;
}

cl_int
clGetPlatformIDs (cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
  for (cl_uint i = 0; i < n_drivers; i++)
    platforms[i] = (cl_platform_id) &drivers[i];
  *count = n_drivers;
  return CL_SUCCESS;
}

cl_int
clGetDeviceIDs (cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices,
                cl_uint *count)
{
  devices[0] = (cl_device_id) platform;
  *count = ((const Driver *) platform)->name != NULL;
  return *count ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static cl_int
answer_text (const char *text, const char *usual, size_t room, void *value, size_t *size)
{
  size_t length = g_strlcpy (value ? value : (char[1]){ 0 }, text ? text : usual, value ? room : 1);

  if (size)
    *size = length + 1;
  return CL_SUCCESS;
}

cl_int
clGetPlatformInfo (cl_platform_id platform, cl_platform_info name, size_t room, void *value,
                   size_t *size)
{
  const Driver *driver = (const Driver *) platform;
  return answer_text (name == CL_PLATFORM_NAME ? driver->platform : driver->vendor, "Acme", room,
                      value, size);
}

cl_int
clGetDeviceInfo (cl_device_id device, cl_device_info name, size_t room, void *value, size_t *size)
{
  const Driver *driver = (const Driver *) device;

  switch (name) {
    case CL_DEVICE_NAME:
      return answer_text (driver->name, "", room, value, size);
    case CL_DEVICE_VERSION:
      return answer_text (driver->version, "OpenCL 1.2 Acme", room, value, size);
    case CL_DEVICE_PROFILE:
      return answer_text (driver->profile, "FULL_PROFILE", room, value, size);
    case CL_DEVICE_EXTENSIONS:
      return answer_text (driver->extensions, "cl_khr_icd cles_khr_int64", room, value, size);
    case CL_DEVICE_TYPE:
      *(cl_device_type *) value = driver->type;
      return CL_SUCCESS;
    case CL_DEVICE_AVAILABLE:
      *(cl_bool *) value = !driver->is_unavailable;
      return CL_SUCCESS;
    case CL_DEVICE_COMPILER_AVAILABLE:
      *(cl_bool *) value = !driver->lacks_compiler;
      return CL_SUCCESS;
    case CL_DEVICE_SINGLE_FP_CONFIG:
      *(cl_device_fp_config *) value =
          CL_FP_INF_NAN | (driver->rounds_to_zero ? CL_FP_ROUND_TO_ZERO : CL_FP_ROUND_TO_NEAREST);
      return CL_SUCCESS;
    case CL_DEVICE_LOCAL_MEM_SIZE:
      *(cl_ulong *) value = driver->local_memory ? driver->local_memory : 32768;
      return CL_SUCCESS;
    case CL_DEVICE_MAX_PARAMETER_SIZE:
      *(size_t *) value = driver->arguments ? driver->arguments : 1024;
      return CL_SUCCESS;
    default:
      return CL_INVALID_VALUE;
  }
}

static void
assert_choice (const char *choice, int index)
{
  cl_device_id id;

  assert_ok (id = ocl_discovery_choose (choice, &error));
  fail_unless (id == (cl_device_id) &drivers[index], "%s chose another device", choice);
}

static void
assert_refused (const char *choice, const char *words)
{
  g_autoptr (GError) error = NULL;

  fail_if (ocl_discovery_choose (choice, &error));
  fail_unless (g_error_matches (error, OCL_ERROR, OCL_ERROR_NO_DEVICE));
  fail_unless (strstr (error->message, words) != NULL, "no \"%s\" in: %s", words, error->message);
}

static const struct {
  Driver driver;
  const char *reason;
} unusable[] = {
  { { GPU, .is_unavailable = TRUE }, "not available" },
  { { GPU, .lacks_compiler = TRUE }, "no compiler" },
  { { GPU, .version = "OpenCL 1.1 Mesa 22.3" }, "older than OpenCL 1.2" },
  { { GPU, EMBEDDED, .extensions = "cl_khr_icd" }, "without 64-bit integers" },
  { { GPU, EMBEDDED, .rounds_to_zero = TRUE }, "without IEEE 754 floats" },
  { { GPU, EMBEDDED, .local_memory = 1024 }, "local memory" },
  { { GPU, EMBEDDED, .arguments = 256 }, "arguments" },
  { { GPU, .version = "OpenCL 1.2 PoCL HSTR: basic-x86_64-pc-linux-gnu-skylake" }, "POCL_DEVICES" },
};

GST_START_TEST (test_an_unusable_gpu_is_passed_over_or_explained)
{
  install (unusable[__i__].driver);
  assert_refused ("auto", unusable[__i__].reason);

  install (pocl);
  assert_choice ("auto", 1);
  assert_choice ("1", 1);
  assert_refused ("gpu", unusable[__i__].reason);
  assert_refused ("0", "Graphics");
}
GST_END_TEST

GST_START_TEST (test_an_embedded_gpu_that_has_all_is_preferred)
{
  install (pocl);
  install ((Driver){ GPU, EMBEDDED });
  assert_choice ("auto", 1);
}
GST_END_TEST

GST_START_TEST (test_pocl_answers_to_its_short_name)
{
  gboolean matches;

  install ((Driver){ GPU, .platform = "Acme" });
  install (pocl);
  assert_choice ("PoCL", 1);
  assert_ok (ocl_discovery_matches ("pocl", (cl_device_id) &drivers[1], &matches, &error));
  fail_unless (matches);
}
GST_END_TEST

GST_START_TEST (test_a_platform_with_no_device_is_named)
{
  g_autofree char *usual = g_build_filename (g_get_user_cache_dir (), "pocl", NULL);

  g_unsetenv ("POCL_CACHE_DIR");
  install ((Driver){ POCL });
  assert_refused ("auto", "\"Portable Computing Language\" is installed, but has no device");
  assert_refused ("auto", usual);

  g_setenv ("POCL_CACHE_DIR", "/read/only", TRUE);
  install ((Driver){ GPU, .platform = "Acme" });
  assert_refused ("cpu", "/read/only");
}
GST_END_TEST

static Suite *
discovery_suite (void)
{
  Suite *suite = suite_create ("discovery");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_checked_fixture (tcase, uninstall_all, NULL);
  tcase_add_loop_test (tcase, test_an_unusable_gpu_is_passed_over_or_explained, 0,
                       G_N_ELEMENTS (unusable));
  tcase_add_test (tcase, test_an_embedded_gpu_that_has_all_is_preferred);
  tcase_add_test (tcase, test_pocl_answers_to_its_short_name);
  tcase_add_test (tcase, test_a_platform_with_no_device_is_named);
  return suite;
}

GST_CHECK_MAIN (discovery)
