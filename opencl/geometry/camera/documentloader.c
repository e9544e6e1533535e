/* Turns a file into text for one of the two parsers, and holds what they share. */
#include "opencl/geometry/camera/document-private.h"

#include <errno.h>
#include <stdio.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static void
clear_node (gpointer data)
{
  OclNode *node = data;

  g_free (node->text);
  g_clear_pointer (&node->items, g_ptr_array_unref);
}

OclNode *
ocl_node_ref (OclNode *node)
{
  return g_rc_box_acquire (node);
}

void
ocl_node_unref (OclNode *node)
{
  g_rc_box_release_full (node, clear_node);
}

OclNode *
ocl_node_new (const char *text, guint line)
{
  OclNode *node = g_rc_box_new (OclNode);

  *node = (OclNode){ .text = g_strdup (text), .is_mapping = !text, .line = line, .size = 1 };
  if (!text)
    node->items = g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_node_unref);
  return node;
}

gboolean
ocl_document_check_depth (guint depth, GError **error)
{
  if (depth <= OCL_DOCUMENT_MAX_DEPTH)
    return TRUE;
  return OCL_DOCUMENT_ERROR (error, "it is nested more than %d deep", OCL_DOCUMENT_MAX_DEPTH);
}

gboolean
ocl_document_fail_to_parse (gsize line, const char *problem, GError **error)
{
  return OCL_DOCUMENT_ERROR (error,
                             "it is not a calibration file of OpenCV, ROS, EuRoC, Kalibr, KITTI or "
                             "Gyroflow, or it is damaged at line %zu (%s)",
                             line, problem);
}

/* Only ASCII has a meaning here, so other bytes, as in a comment saved in a legacy encoding, may be
 * replaced. */
static char *
decode (const char *bytes, gsize size, GError **error)
{
  if (size < 2 || (memcmp (bytes, "\xff\xfe", 2) != 0 && memcmp (bytes, "\xfe\xff", 2) != 0))
    return g_utf8_make_valid (bytes, (gssize) size);

  char *text = g_convert (bytes, (gssize) size, "UTF-8", "UTF-16", NULL, NULL, NULL);
  if (!text)
    (void) OCL_DOCUMENT_ERROR (error, "it is not valid UTF-16");
  return text;
}

OclNode *
ocl_document_parse (const char *bytes, gsize size, GError **error)
{
  if (size > OCL_DOCUMENT_MAX_SIZE) {
    (void) OCL_DOCUMENT_ERROR (error, "it is larger than 1 MiB");
    return NULL;
  }

  g_autofree char *text = decode (bytes, size, error);
  if (!text)
    return NULL;

  char *start = text + (g_str_has_prefix (text, BYTE_ORDER_MARK) ? strlen (BYTE_ORDER_MARK) : 0);
  char first = start[strspn (start, " \t\r\n")];
  if (!first) {
    (void) OCL_DOCUMENT_ERROR (error, "it is empty");
    return NULL;
  }
  if (first == '<')
    return ocl_document_parse_xml (start, error);
  return ocl_document_parse_yaml (start, error);
}

static OclNode *
fail_with_errno (int code, GError **error)
{
  g_set_error_literal (error, G_FILE_ERROR, g_file_error_from_errno (code), g_strerror (code));
  return NULL;
}

OclNode *
ocl_document_load (const char *path, GError **error)
{
  /* Opening a pipe could block the stream for ever. */
  if (g_file_test (path, G_FILE_TEST_EXISTS) && !g_file_test (path, G_FILE_TEST_IS_REGULAR)) {
    (void) OCL_DOCUMENT_ERROR (error, "it is not a regular file");
    return NULL;
  }

  FILE *file = fopen (path, "rbe");
  if (!file)
    return fail_with_errno (errno, error);

  g_autofree char *bytes = g_malloc (OCL_DOCUMENT_MAX_SIZE + 1);
  gsize size = fread (bytes, 1, OCL_DOCUMENT_MAX_SIZE + 1, file);
  int code = ferror (file) ? errno : 0;
  (void) fclose (file);
  return code ? fail_with_errno (code, error) : ocl_document_parse (bytes, size, error);
}
