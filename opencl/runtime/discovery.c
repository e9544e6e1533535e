#include "opencl/runtime/discovery.h"

#include <CL/cl_ext.h>
#include <string.h>

#define MAX_PLATFORMS 16
#define MAX_DEVICES 64
#define MAX_NAME 1024
/* A longer number is a model, as in "4090". */
#define MAX_INDEX 99
/* What the full profile promises, in bytes. */
#define MIN_LOCAL_MEMORY 32768
#define MIN_ARGUMENTS 1024

typedef struct {
  cl_device_id id;
  cl_device_type type;
  char name[MAX_NAME];
  /* PoCL's short name is only in the vendor, "The pocl project". */
  char platform[MAX_NAME], vendor[MAX_NAME];
} Entry;

/* What the drivers have to offer. */
typedef struct {
  GArray *entries;
  /* One broken driver must not hide the devices of the others, so its error is kept here. */
  GError *broken;
  /* A sentence for each platform that has no device, each with a space before it. */
  GString *empty_platforms;
} Survey;

static void
survey_clear (Survey *survey)
{
  g_array_unref (survey->entries);
  g_clear_error (&survey->broken);
  g_string_free (survey->empty_platforms, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Survey, survey_clear)

static gboolean
contains_word (const char *text, const char *word)
{
  g_autofree char *lower_text = g_ascii_strdown (text, -1);
  g_autofree char *lower_word = g_ascii_strdown (word, -1);
  return strstr (lower_text, lower_word) != NULL;
}

static gboolean
read_name (cl_device_id id, char name[MAX_NAME], GError **error)
{
  if (!OCL_CALL (error, clGetDeviceInfo, id, CL_DEVICE_NAME, MAX_NAME, name, NULL))
    return FALSE;
  g_strstrip (name);
  return TRUE;
}

static void
explain_empty_platform (GString *text, const Entry *entry)
{
  g_string_append_printf (text, " The platform \"%s\" is installed, but has no device.",
                          entry->platform);
  if (!contains_word (entry->vendor, "pocl"))
    return;

  const char *chosen = g_getenv ("POCL_CACHE_DIR");
  g_autofree char *usual = g_build_filename (g_get_user_cache_dir (), "pocl", NULL);
  g_autofree char *folder = g_filename_display_name (chosen ? chosen : usual);
  g_string_append_printf (text,
                          " PoCL has none if it cannot write to its cache folder, %s: set "
                          "POCL_CACHE_DIR to a folder that it can write to.",
                          folder);
}

static gboolean
add_platform (Survey *survey, cl_platform_id platform, GError **error)
{
  cl_device_id ids[MAX_DEVICES];
  cl_uint count = 0;
  Entry entry;

  cl_int status = clGetDeviceIDs (platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count);
  if ((status != CL_DEVICE_NOT_FOUND && !ocl_check (status, "clGetDeviceIDs", error)) ||
      !OCL_CALL (error, clGetPlatformInfo, platform, CL_PLATFORM_NAME, MAX_NAME, entry.platform,
                 NULL) ||
      !OCL_CALL (error, clGetPlatformInfo, platform, CL_PLATFORM_VENDOR, MAX_NAME, entry.vendor,
                 NULL))
    return FALSE;
  if (status == CL_DEVICE_NOT_FOUND || count == 0) {
    explain_empty_platform (survey->empty_platforms, &entry);
    return TRUE;
  }

  for (guint i = 0; i < MIN (count, MAX_DEVICES); i++) {
    entry.id = ids[i];
    if (!read_name (entry.id, entry.name, error) ||
        !OCL_CALL (error, clGetDeviceInfo, entry.id, CL_DEVICE_TYPE, sizeof entry.type, &entry.type,
                   NULL))
      return FALSE;
    g_array_append_val (survey->entries, entry);
  }
  return TRUE;
}

/* Fills @survey even if it fails, which it does if there is no device. */
static gboolean
find_devices (Survey *survey, GError **error)
{
  /* Drivers start up in their first calls, and not all of them survive two threads doing so. */
  static GMutex lock;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint count = 0;

  *survey = (Survey){ g_array_new (FALSE, FALSE, sizeof (Entry)), NULL, g_string_new (NULL) };
  cl_int status = clGetPlatformIDs (MAX_PLATFORMS, platforms, &count);
  if (status != CL_PLATFORM_NOT_FOUND_KHR && !ocl_check (status, "clGetPlatformIDs", error))
    return FALSE;
  for (guint i = 0; i < MIN (count, MAX_PLATFORMS); i++)
    add_platform (survey, platforms[i], survey->broken ? NULL : &survey->broken);

  if (survey->entries->len > 0)
    return TRUE;
  if (survey->broken)
    g_propagate_error (error, g_steal_pointer (&survey->broken));
  else if (count > 0)
    OCL_SET_ERROR (error, OCL_ERROR_NO_DEVICE, "No OpenCL driver with a device was found.%s",
                   survey->empty_platforms->str);
  else
    OCL_SET_ERROR (
        error, OCL_ERROR_NO_DEVICE,
        "No OpenCL driver with a device was found. Install your GPU's OpenCL driver, or PoCL "
        "(pocl-opencl-icd) to run on the CPU; clinfo lists what is installed.");
  return FALSE;
}

#define QUERY(name, variable)                                                                      \
  OCL_CALL (error, clGetDeviceInfo, id, name, sizeof (variable), &(variable), NULL)

/* The embedded profile makes optional some things that the kernels need. */
static gboolean
find_embedded_flaw (cl_device_id id, const char **flaw, GError **error)
{
  const cl_device_fp_config needed = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN;
  cl_device_fp_config floats;
  cl_ulong local_memory;
  size_t size, arguments;

  if (!QUERY (CL_DEVICE_SINGLE_FP_CONFIG, floats) ||
      !QUERY (CL_DEVICE_LOCAL_MEM_SIZE, local_memory) ||
      !QUERY (CL_DEVICE_MAX_PARAMETER_SIZE, arguments) ||
      !OCL_CALL (error, clGetDeviceInfo, id, CL_DEVICE_EXTENSIONS, 0, NULL, &size))
    return FALSE;
  g_autofree char *extensions = g_malloc0 (size + 1);
  if (!OCL_CALL (error, clGetDeviceInfo, id, CL_DEVICE_EXTENSIONS, size, extensions, NULL))
    return FALSE;

  if (!strstr (extensions, "cles_khr_int64"))
    *flaw = "it has the embedded profile, without 64-bit integers";
  else if ((floats & needed) != needed)
    *flaw = "it has the embedded profile, without IEEE 754 floats";
  else if (local_memory < MIN_LOCAL_MEMORY)
    *flaw = "it has the embedded profile, with less than 32 KiB of local memory";
  else if (arguments < MIN_ARGUMENTS)
    *flaw = "it has the embedded profile, with less than 1 KiB for a kernel's arguments";
  return TRUE;
}

/* Sets *@flaw if there is a reason why the kernels cannot run on @id. */
static gboolean
find_flaw (cl_device_id id, const char **flaw, GError **error)
{
  char version[MAX_NAME], profile[MAX_NAME];
  cl_bool is_available, has_compiler;

  if (!QUERY (CL_DEVICE_AVAILABLE, is_available) ||
      !QUERY (CL_DEVICE_COMPILER_AVAILABLE, has_compiler) || !QUERY (CL_DEVICE_VERSION, version) ||
      !QUERY (CL_DEVICE_PROFILE, profile))
    return FALSE;

  if (!is_available)
    *flaw = "its driver says that it is not available";
  else if (!has_compiler)
    *flaw = "its driver has no compiler";
  else if (g_str_has_prefix (version, "OpenCL 1.0") || g_str_has_prefix (version, "OpenCL 1.1"))
    *flaw = "its driver is older than OpenCL 1.2";
  else if (contains_word (version, "pocl") && contains_word (version, ": basic"))
    *flaw = "PoCL's device basic hangs when two threads use it, so unset POCL_DEVICES";
  else if (g_str_equal (profile, "EMBEDDED_PROFILE"))
    return find_embedded_flaw (id, flaw, error);
  return TRUE;
}

gboolean
ocl_discovery_check_usable (cl_device_id id, GError **error)
{
  const char *flaw = NULL;
  char name[MAX_NAME];

  if (!find_flaw (id, &flaw, error))
    return FALSE;
  if (flaw && read_name (id, name, error))
    OCL_SET_ERROR (error, OCL_ERROR_NO_DEVICE,
                   "The OpenCL device %s cannot be used: %s. Update the driver, or choose another "
                   "device.",
                   name, flaw);
  return flaw == NULL;
}

static gboolean
entry_matches (GArray *entries, guint index, const char *choice)
{
  const Entry *entry = &g_array_index (entries, Entry, index);
  guint64 number;

  if (g_ascii_strcasecmp (choice, "auto") == 0)
    return TRUE;
  if (g_ascii_strcasecmp (choice, "gpu") == 0)
    return (entry->type & CL_DEVICE_TYPE_GPU) != 0;
  if (g_ascii_strcasecmp (choice, "cpu") == 0)
    return (entry->type & CL_DEVICE_TYPE_CPU) != 0;
  if (g_ascii_string_to_unsigned (choice, 10, 0, MAX_INDEX, &number, NULL))
    return number == index;
  return contains_word (entry->name, choice) || contains_word (entry->platform, choice) ||
         contains_word (entry->vendor, choice);
}

GStrv
ocl_discovery_list (GError **error)
{
  g_auto (Survey) survey = { 0 };
  if (!find_devices (&survey, error))
    return NULL;

  GStrv names = g_new0 (char *, survey.entries->len + 1);
  for (guint i = 0; i < survey.entries->len; i++)
    names[i] = g_strdup (g_array_index (survey.entries, Entry, i).name);
  return names;
}

static void
set_no_match_error (const Survey *survey, const char *choice, GError **error)
{
  g_autoptr (GString) listing = g_string_new (NULL);

  for (guint i = 0; i < survey->entries->len; i++)
    g_string_append_printf (listing, "%s%u: %s", i ? "; " : "", i,
                            g_array_index (survey->entries, Entry, i).name);
  OCL_SET_ERROR (
      error, OCL_ERROR_NO_DEVICE,
      "No OpenCL device matches \"%s\". Set the device property or GST_CL_DEVICE to auto, or to "
      "the index or part of the name of one of these: %s.%s%s%s",
      choice, listing->str, survey->empty_platforms->str,
      survey->broken ? " A driver could not list its devices: " : "",
      survey->broken ? survey->broken->message : "");
}

cl_device_id
ocl_discovery_choose (const char *choice, GError **error)
{
  g_auto (Survey) survey = { 0 };
  if (!find_devices (&survey, error))
    return NULL;

  g_autoptr (GError) refusal = NULL;
  cl_device_id first = NULL;
  for (guint i = 0; i < survey.entries->len; i++) {
    const Entry *entry = &g_array_index (survey.entries, Entry, i);
    if (!entry_matches (survey.entries, i, choice))
      continue;

    g_clear_error (&refusal);
    if (!ocl_discovery_check_usable (entry->id, &refusal))
      OCL_INFO ("%s", refusal->message);
    else if (entry->type & CL_DEVICE_TYPE_GPU)
      return entry->id;
    else if (!first)
      first = entry->id;
  }

  if (!first && refusal)
    g_propagate_error (error, g_steal_pointer (&refusal));
  else if (!first)
    set_no_match_error (&survey, choice, error);
  return first;
}

gboolean
ocl_discovery_matches (const char *choice, cl_device_id id, gboolean *matches, GError **error)
{
  g_auto (Survey) survey = { 0 };
  if (!find_devices (&survey, error))
    return FALSE;

  *matches = FALSE;
  for (guint i = 0; i < survey.entries->len; i++)
    *matches |= g_array_index (survey.entries, Entry, i).id == id &&
                entry_matches (survey.entries, i, choice);
  if (!*matches && survey.broken) {
    g_propagate_error (error, g_steal_pointer (&survey.broken));
    return FALSE;
  }
  return TRUE;
}

char *
ocl_discovery_get_name (cl_device_id id, GError **error)
{
  char name[MAX_NAME];
  return read_name (id, name, error) ? g_strdup (name) : NULL;
}
