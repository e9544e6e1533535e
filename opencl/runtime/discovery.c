#include "opencl/runtime/discovery.h"

#include <CL/cl_ext.h>
#include <string.h>

#define MAX_PLATFORMS 16
#define MAX_DEVICES 64
#define MAX_NAME 1024
/* A longer number is a model, as in "4090". */
#define MAX_INDEX 99

typedef struct {
  cl_device_id id;
  cl_device_type type;
  char name[MAX_NAME];
  char platform[MAX_NAME];
} Entry;

static gboolean
read_name (cl_device_id id, char name[MAX_NAME], GError **error)
{
  if (!OCL_CALL (error, clGetDeviceInfo, id, CL_DEVICE_NAME, MAX_NAME, name, NULL))
    return FALSE;
  g_strstrip (name);
  return TRUE;
}

static gboolean
add_platform (GArray *entries, cl_platform_id platform, GError **error)
{
  cl_device_id ids[MAX_DEVICES];
  cl_uint count = 0;
  Entry entry;

  cl_int status = clGetDeviceIDs (platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count);
  if (status == CL_DEVICE_NOT_FOUND)
    return TRUE;
  if (!ocl_check (status, "clGetDeviceIDs", error) ||
      !OCL_CALL (error, clGetPlatformInfo, platform, CL_PLATFORM_NAME, MAX_NAME, entry.platform,
                 NULL))
    return FALSE;

  for (guint i = 0; i < MIN (count, MAX_DEVICES); i++) {
    entry.id = ids[i];
    if (!read_name (entry.id, entry.name, error) ||
        !OCL_CALL (error, clGetDeviceInfo, entry.id, CL_DEVICE_TYPE, sizeof entry.type, &entry.type,
                   NULL))
      return FALSE;
    g_array_append_val (entries, entry);
  }
  return TRUE;
}

/* One broken driver must not hide the devices of the others, so its error goes to @broken. */
static GArray *
find_devices_locked (GError **broken, GError **error)
{
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint count = 0;

  cl_int status = clGetPlatformIDs (MAX_PLATFORMS, platforms, &count);
  if (status != CL_PLATFORM_NOT_FOUND_KHR && !ocl_check (status, "clGetPlatformIDs", error))
    return NULL;

  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  for (guint i = 0; i < MIN (count, MAX_PLATFORMS); i++)
    add_platform (entries, platforms[i], *broken ? NULL : broken);

  if (entries->len > 0)
    return g_steal_pointer (&entries);
  if (*broken)
    g_propagate_error (error, g_steal_pointer (broken));
  else
    g_set_error (
        error, OCL_ERROR, OCL_ERROR_NO_DEVICE,
        "No OpenCL driver with a device was found. Install your GPU's OpenCL driver, or PoCL "
        "(pocl-opencl-icd) to run on the CPU; clinfo lists what is installed.");
  return NULL;
}

static GArray *
find_devices (GError **broken, GError **error)
{
  /* Drivers start up in their first calls, and not all of them survive two threads doing so. */
  static GMutex lock;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  return find_devices_locked (broken, error);
}

static gboolean
contains_word (const char *text, const char *word)
{
  g_autofree char *lower_text = g_ascii_strdown (text, -1);
  g_autofree char *lower_word = g_ascii_strdown (word, -1);
  return strstr (lower_text, lower_word) != NULL;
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
  return contains_word (entry->name, choice) || contains_word (entry->platform, choice);
}

GStrv
ocl_discovery_list (GError **error)
{
  g_autoptr (GError) broken = NULL;
  g_autoptr (GArray) entries = find_devices (&broken, error);
  if (!entries)
    return NULL;

  GStrv names = g_new0 (char *, entries->len + 1);
  for (guint i = 0; i < entries->len; i++)
    names[i] = g_strdup (g_array_index (entries, Entry, i).name);
  return names;
}

cl_device_id
ocl_discovery_choose (const char *choice, GError **error)
{
  g_autoptr (GError) broken = NULL;
  g_autoptr (GArray) entries = find_devices (&broken, error);
  if (!entries)
    return NULL;

  g_autoptr (GString) listing = g_string_new (NULL);
  cl_device_id first = NULL;
  for (guint i = 0; i < entries->len; i++) {
    const Entry *entry = &g_array_index (entries, Entry, i);
    g_string_append_printf (listing, "%s%u: %s", i ? "; " : "", i, entry->name);
    if (!entry_matches (entries, i, choice))
      continue;
    if (entry->type & CL_DEVICE_TYPE_GPU)
      return entry->id;
    if (!first)
      first = entry->id;
  }

  if (!first)
    g_set_error (
        error, OCL_ERROR, OCL_ERROR_NO_DEVICE,
        "No OpenCL device matches \"%s\". Set the device property or GST_CL_DEVICE to auto, or to "
        "the index or part of the name of one of these: %s%s%s",
        choice, listing->str, broken ? ". A driver could not list its devices: " : "",
        broken ? broken->message : "");
  return first;
}

gboolean
ocl_discovery_matches (const char *choice, cl_device_id id, gboolean *matches, GError **error)
{
  g_autoptr (GError) broken = NULL;
  g_autoptr (GArray) entries = find_devices (&broken, error);
  if (!entries)
    return FALSE;

  *matches = FALSE;
  for (guint i = 0; i < entries->len; i++)
    *matches |= g_array_index (entries, Entry, i).id == id && entry_matches (entries, i, choice);
  if (!*matches && broken) {
    g_propagate_error (error, g_steal_pointer (&broken));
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
