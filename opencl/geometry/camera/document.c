#include "opencl/geometry/camera/document-private.h"

#include <math.h>

/* Larger numbers would not fit the floats of a kernel. */
#define MAX_NUMBER 1e38
#define SPACES " \t\r\n"

static gboolean
is_same_key (const char *a, const char *b)
{
  for (;; a++, b++) {
    a += strspn (a, "_");
    b += strspn (b, "_");
    if (!*a || g_ascii_tolower (*a) != g_ascii_tolower (*b))
      return *a == *b;
  }
}

/* NOLINTBEGIN(misc-no-recursion): the parser limits the depth and the size of the tree. */

/* The value of @key, and in @again that of its second entry, if there is one. YAML's merge key "<<"
 * lends a mapping the entries that it lacks, from one other mapping or from a list of them. */
static const OclNode *
find (const OclNode *node, const char *key, const OclNode **again)
{
  const OclNode *found = NULL, *merged = NULL;

  for (guint i = 0; node->is_mapping && i + 1 < node->items->len; i += 2) {
    const OclNode *name = node->items->pdata[i], *value = node->items->pdata[i + 1];
    if (g_strcmp0 (name->text, "<<") == 0)
      merged = value;
    else if (name->text && is_same_key (name->text, key))
      *(found ? again : &found) = value;
  }
  if (found || !merged || !merged->items)
    return found;
  if (merged->is_mapping)
    return find (merged, key, again);
  for (guint i = 0; !found && i < merged->items->len; i++)
    found = find (merged->items->pdata[i], key, again);
  return found;
}

static gboolean
is_null (const OclNode *node)
{
  static const char *const spellings[] = { "", "~", "null", "Null", "NULL", NULL };
  return !node || (node->text && g_strv_contains (spellings, node->text));
}

gboolean
ocl_node_has (const OclNode *node, const char *key)
{
  const OclNode *again;
  return !is_null (find (node, key, &again));
}

static const OclNode *
get_value (const OclNode *node, const char *key, GError **error)
{
  const OclNode *again = NULL, *value = find (node, key, &again);

  if (again)
    (void) OCL_DOCUMENT_ERROR (error, "%s is given twice, in lines %u and %u", key, value->line,
                               again->line);
  else if (is_null (value))
    (void) OCL_DOCUMENT_ERROR (error, "%s is missing", key);
  return again || is_null (value) ? NULL : value;
}

const OclNode *
ocl_node_get_mapping (const OclNode *node, const char *key, GError **error)
{
  const OclNode *value = get_value (node, key, error);

  if (!value || value->is_mapping)
    return value;
  (void) OCL_DOCUMENT_ERROR (error, "%s in line %u must have keys of its own", key, value->line);
  return NULL;
}

const OclNode *const *
ocl_node_get_items (const OclNode *node, const char *key, guint *count)
{
  const OclNode *value = get_value (node, key, NULL);
  gboolean is_list = value && value->items && !value->is_mapping;

  *count = is_list ? value->items->len : 0;
  return is_list ? (const OclNode *const *) value->items->pdata : NULL;
}

const char *
ocl_node_get_text (const OclNode *node, const char *key, GError **error)
{
  const OclNode *value = get_value (node, key, error);

  if (value && !value->text)
    (void) OCL_DOCUMENT_ERROR (error, "%s in line %u must be a single value", key, value->line);
  return value ? value->text : NULL;
}

typedef struct {
  const char *key;
  double *numbers;
  int room, count;
} List;

static gboolean
append_numbers (List *list, const OclNode *node, GError **error)
{
  if (node->is_mapping)
    return OCL_DOCUMENT_ERROR (error, "%s has keys in line %u, where numbers belong", list->key,
                               node->line);

  if (node->items) {
    for (guint i = 0; i < node->items->len; i++) {
      if (!append_numbers (list, node->items->pdata[i], error))
        return FALSE;
    }
    return TRUE;
  }

  /* XML and KITTI's files part their numbers with spaces. */
  const char *word = node->text + strspn (node->text, SPACES);
  do {
    char *end;
    double number = g_ascii_strtod (word, &end);
    if (end == word || !strchr (SPACES, *end) || !(fabs (number) < MAX_NUMBER)) {
      g_autofree char *part = g_strndup (word, MIN (strcspn (word, SPACES), 40));
      g_autofree char *shown = g_strescape (part, NULL);
      return OCL_DOCUMENT_ERROR (
          error, "%s has \"%s\" in line %u, which is not a finite number below 1e38", list->key,
          shown, node->line);
    }
    if (list->count < list->room)
      list->numbers[list->count] = number;
    list->count++;
    word = end + strspn (end, SPACES);
  } while (*word);
  return TRUE;
}

/* A matrix that lost some numbers may still have a count that is valid for its key. */
static gboolean
append_matrix (List *list, const OclNode *matrix, GError **error)
{
  const OclNode *data = get_value (matrix, "data", error);
  double rows = 0, columns = 0;

  if (!data) {
    g_prefix_error (error, "in %s, ", list->key);
    return FALSE;
  }
  if (!append_numbers (list, data, error))
    return FALSE;
  if (!ocl_node_has (matrix, "rows") || !ocl_node_has (matrix, "cols"))
    return TRUE;

  return ocl_node_get_numbers (matrix, "rows", &rows, 1, error) &&
         ocl_node_get_numbers (matrix, "cols", &columns, 1, error) &&
         (rows * columns == list->count ||
          OCL_DOCUMENT_ERROR (error, "%s in line %u is a %.0fx%.0f matrix, but has %d numbers",
                              list->key, matrix->line, rows, columns, list->count));
}

int
ocl_node_get_list (const OclNode *node, const char *key, double *numbers, int room, GError **error)
{
  const OclNode *value = get_value (node, key, error);
  List list = { .key = key, .room = room };

  list.numbers = numbers;
  return value && (value->is_mapping ? append_matrix : append_numbers) (&list, value, error)
             ? list.count
             : -1;
}

gboolean
ocl_node_get_numbers (const OclNode *node, const char *key, double *numbers, int count,
                      GError **error)
{
  int found = ocl_node_get_list (node, key, numbers, count, error);

  return found == count ||
         (found >= 0 &&
          OCL_DOCUMENT_ERROR (error, "%s has %d numbers, but needs %d", key, found, count));
}

/* NOLINTEND(misc-no-recursion) */
