/* Builds a document's tree from libyaml's events. Its own loader would limit neither the nesting
 * nor what aliases expand to. */
#include "opencl/geometry/camera/document-private.h"

#include <errno.h>
#include <stdio.h>
#include <yaml.h>

/* Only aliases can bring a file of the greatest size to this size in the tree. */
#define MAX_EXPANDED_SIZE (4 * OCL_DOCUMENT_MAX_SIZE)

typedef struct {
  yaml_parser_t yaml;
  GHashTable *anchors;
} Parser;

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (yaml_event_t, yaml_event_delete)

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

static gboolean
next_event (Parser *parser, yaml_event_t *event, GError **error)
{
  const yaml_parser_t *yaml = &parser->yaml;

  if (yaml_parser_parse (&parser->yaml, event))
    return TRUE;
  if (yaml->error == YAML_READER_ERROR)
    return OCL_DOCUMENT_ERROR (error, "it is not text: %s", yaml->problem);
  return OCL_DOCUMENT_ERROR (error, "line %zu is not valid YAML or JSON: %s",
                             yaml->problem_mark.line + 1,
                             yaml->problem ? yaml->problem : "out of memory");
}

static gboolean
check_depth (guint depth, GError **error)
{
  return depth <= OCL_DOCUMENT_MAX_DEPTH ||
         OCL_DOCUMENT_ERROR (error, "it is nested more than %d deep", OCL_DOCUMENT_MAX_DEPTH);
}

static gboolean
check_size (const OclNode *node, GError **error)
{
  return node->size <= MAX_EXPANDED_SIZE ||
         OCL_DOCUMENT_ERROR (error, "its aliases expand to more than 4 MiB");
}

/* NOLINTBEGIN(misc-no-recursion): check_depth() bounds it. */
static OclNode *read_node (Parser *parser, const yaml_event_t *event, guint level, GError **error);

static gboolean
read_items (Parser *parser, OclNode *node, guint level, GError **error)
{
  node->items = g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_node_unref);
  node->depth = 1;
  while (check_depth (level + node->depth, error)) {
    g_auto (yaml_event_t) event = { 0 };
    if (!next_event (parser, &event, error))
      return FALSE;
    if (event.type == YAML_SEQUENCE_END_EVENT || event.type == YAML_MAPPING_END_EVENT)
      return TRUE;

    OclNode *item = read_node (parser, &event, level + 1, error);
    if (!item)
      return FALSE;
    g_ptr_array_add (node->items, item);
    node->depth = MAX (node->depth, item->depth + 1);
    node->size += item->size;
    if (!check_size (node, error))
      return FALSE;
  }
  return FALSE;
}

/* The node that starts with @event, inside @level lists and mappings. An anchor is known only once
 * its node is complete, so no node can contain itself. */
static OclNode *
read_node (Parser *parser, const yaml_event_t *event, guint level, GError **error)
{
  guint line = (guint) event->start_mark.line + 1;

  if (event->type == YAML_ALIAS_EVENT) {
    OclNode *named = g_hash_table_lookup (parser->anchors, event->data.alias.anchor);
    if (!named)
      (void) OCL_DOCUMENT_ERROR (
          error, "the alias in line %u names nothing, or the value that it is part of", line);
    return named ? ocl_node_ref (named) : NULL;
  }

  g_autoptr (OclNode) node = g_rc_box_new (OclNode);
  const yaml_char_t *anchor;
  *node =
      (OclNode){ .is_mapping = event->type == YAML_MAPPING_START_EVENT, .line = line, .size = 1 };
  if (event->type == YAML_SCALAR_EVENT) {
    anchor = event->data.scalar.anchor;
    node->text = g_strdup ((const char *) event->data.scalar.value);
    node->size += (guint) event->data.scalar.length;
  } else {
    anchor =
        node->is_mapping ? event->data.mapping_start.anchor : event->data.sequence_start.anchor;
    if (!read_items (parser, node, level, error))
      return NULL;
  }

  if (anchor)
    g_hash_table_insert (parser->anchors, g_strdup ((const char *) anchor), ocl_node_ref (node));
  return g_steal_pointer (&node);
}
/* NOLINTEND(misc-no-recursion) */

/* OpenCV starts a new YAML document each time that it appends to a file, so the keys of all the
 * documents count as one mapping. */
static OclNode *
read_stream (Parser *parser, GError **error)
{
  g_autoptr (OclNode) root = g_rc_box_new0 (OclNode);

  root->is_mapping = TRUE;
  root->items = g_ptr_array_new_with_free_func ((GDestroyNotify) ocl_node_unref);
  for (gboolean starts_node = FALSE;;) {
    g_auto (yaml_event_t) event = { 0 };
    if (!next_event (parser, &event, error))
      return NULL;
    if (event.type == YAML_STREAM_END_EVENT)
      return g_steal_pointer (&root);

    if (starts_node) {
      g_autoptr (OclNode) node = read_node (parser, &event, 0, error);
      if (!node)
        return NULL;
      root->size += node->size;
      if (!check_size (root, error))
        return NULL;
      for (guint i = 0; node->is_mapping && i < node->items->len; i++)
        g_ptr_array_add (root->items, ocl_node_ref (node->items->pdata[i]));
    }
    starts_node = event.type == YAML_DOCUMENT_START_EVENT;
  }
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

/* OpenCV reads three kinds of line that libyaml refuses: "%YAML:1.0", comments that start with "//"
 * in JSON, and blank or comment lines with tabs. This makes them plain comments or blank lines. */
static void
mend_lines (char *text)
{
  for (char *line = g_str_has_prefix (text, "\xef\xbb\xbf") ? text + 3 : text; *line;) {
    char *start = line + strspn (line, " \t");
    if (strncmp (start, "%YAML", 5) == 0 || strncmp (start, "//", 2) == 0)
      *start = '#';
    if (strchr ("#\r\n", *start))
      memset (line, ' ', start - line);
    line = start + strcspn (start, "\r\n");
    line += strspn (line, "\r\n");
  }
}

/* JSON spells an emoji as two escaped surrogates, which libyaml refuses. Such text has no meaning
 * here, so other characters can stand in. */
static void
replace_surrogates (char *text)
{
  for (char *escape = text; (escape = strstr (escape, "\\u")); escape += 2) {
    if (g_ascii_tolower (escape[2]) == 'd')
      escape[2] = 'e';
  }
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
  if (g_str_has_prefix (text, "<?xml")) {
    (void) OCL_DOCUMENT_ERROR (error, "it is XML, but only YAML and JSON are read. OpenCV writes "
                                      "YAML if the file's name ends in .yml");
    return NULL;
  }
  mend_lines (text);
  replace_surrogates (text);

  g_autoptr (GHashTable) anchors =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) ocl_node_unref);
  Parser parser = { .anchors = anchors };
  if (!yaml_parser_initialize (&parser.yaml))
    g_error ("libyaml is out of memory");
  yaml_parser_set_input_string (&parser.yaml, (const guchar *) text, strlen (text));

  OclNode *root = read_stream (&parser, error);
  yaml_parser_delete (&parser.yaml);
  return root;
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
