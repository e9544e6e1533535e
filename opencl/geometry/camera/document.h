/* A YAML, JSON or XML file as a tree of values. It is read within fixed limits, so that no file can
 * take much time or memory. Case and underscores do not count in a key, because OpenCV's own
 * programs write camera_matrix, Camera_Matrix and cameraMatrix.
 *
 * Errors are of G_FILE_ERROR. Their messages give the cause as a clause, such as "data is missing",
 * for the caller to put after the file's name. */
#pragma once

#include <glib.h>

#define OCL_DOCUMENT_MAX_SIZE (1 << 20)
#define OCL_DOCUMENT_MAX_DEPTH 32

/* The key under which a file is found that has no keys, but only words or numbers. */
#define OCL_DOCUMENT_BARE_TEXT "the file"

/* Sets an error about a document's content, and is FALSE. */
#define OCL_DOCUMENT_ERROR(error, ...)                                                             \
  (g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_INVAL, __VA_ARGS__), FALSE)

/* A scalar, a list or a mapping. A document is its outermost mapping. */
typedef struct OclNode OclNode;

OclNode *ocl_document_load (const char *path, GError **error);
OclNode *ocl_document_parse (const char *bytes, gsize size, GError **error);
OclNode *ocl_node_ref (OclNode *node);
void ocl_node_unref (OclNode *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (OclNode, ocl_node_unref)

/* Whether @node is a mapping in which @key has a value other than null. */
gboolean ocl_node_has (const OclNode *node, const char *key);

/* The items of the list under @key. Any other value, or none, has no items. */
const OclNode *const *ocl_node_get_items (const OclNode *node, const char *key, guint *count);

/* These look @key up in the mapping @node, and fail if it is missing, is given twice, or has
 * another kind of value. What they return belongs to @node. */
const OclNode *ocl_node_get_mapping (const OclNode *node, const char *key, GError **error);
const char *ocl_node_get_text (const OclNode *node, const char *key, GError **error);
/* Takes numbers between spaces, a list, a list of rows, or a matrix as OpenCV and ROS write it,
 * with its numbers under the key data. Returns how many there are, of which the first @room are
 * stored, or -1. All must be finite. */
int ocl_node_get_list (const OclNode *node, const char *key, double *numbers, int room,
                       GError **error);
/* The same, for exactly @count numbers. */
gboolean ocl_node_get_numbers (const OclNode *node, const char *key, double *numbers, int count,
                               GError **error);
