/* Builds a document's tree from libyaml's events. Its own loader would limit neither the nesting
 * nor what aliases expand to. */
#include "opencl/geometry/camera/document-private.h"

#include <yaml.h>

/* Only aliases can bring a file of the greatest size to this size in the tree. */
#define MAX_EXPANDED_SIZE (4 * OCL_DOCUMENT_MAX_SIZE)

typedef struct {
  yaml_parser_t yaml;
  GHashTable *anchors;
} Parser;

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (yaml_event_t, yaml_event_delete)

static gboolean
next_event (Parser *parser, yaml_event_t *event, GError **error)
{
  const yaml_parser_t *yaml = &parser->yaml;

  if (yaml_parser_parse (&parser->yaml, event))
    return TRUE;
  return ocl_document_fail_to_parse (yaml->problem_mark.line + 1,
                                     yaml->problem ? yaml->problem : "out of memory", error);
}

static gboolean
check_size (const OclNode *node, GError **error)
{
  return node->size <= MAX_EXPANDED_SIZE ||
         OCL_DOCUMENT_ERROR (error, "its aliases expand to more than 4 MiB");
}

/* NOLINTBEGIN(misc-no-recursion): the depth is checked. */
static OclNode *read_node (Parser *parser, const yaml_event_t *event, guint level, GError **error);

static gboolean
read_items (Parser *parser, OclNode *node, guint level, GError **error)
{
  node->depth = 1;
  while (ocl_document_check_depth (level + node->depth, error)) {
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

  gboolean is_scalar = event->type == YAML_SCALAR_EVENT;
  g_autoptr (OclNode) node =
      ocl_node_new (is_scalar ? (const char *) event->data.scalar.value : NULL, line);
  const yaml_char_t *anchor;
  if (is_scalar) {
    anchor = event->data.scalar.anchor;
    node->size += (guint) event->data.scalar.length;
  } else {
    node->is_mapping = event->type == YAML_MAPPING_START_EVENT;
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

static void
add_document (OclNode *root, OclNode *document)
{
  if (document->text) {
    g_ptr_array_add (root->items, ocl_node_new (OCL_DOCUMENT_BARE_TEXT, document->line));
    g_ptr_array_add (root->items, ocl_node_ref (document));
  }
  for (guint i = 0; document->is_mapping && i < document->items->len; i++)
    g_ptr_array_add (root->items, ocl_node_ref (document->items->pdata[i]));
}

/* OpenCV starts a new YAML document each time that it appends to a file, so the keys of all the
 * documents count as one mapping. ROS's topic echo prints one message after another until it is
 * interrupted, so there the first one is all. */
static OclNode *
read_stream (Parser *parser, GError **error)
{
  g_autoptr (OclNode) root = ocl_node_new (NULL, 1);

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
      add_document (root, node);
      if (ocl_node_has (node, "header") && ocl_node_has (node, "K"))
        return g_steal_pointer (&root);
    }
    starts_node = event.type == YAML_DOCUMENT_START_EVENT;
  }
}

/* OpenCV reads three kinds of line that libyaml refuses: "%YAML:1.0", comments that start with "//"
 * in JSON, and blank or comment lines with tabs. This makes them plain comments or blank lines. */
static void
mend_lines (char *text)
{
  for (char *line = text; *line;) {
    char *start = line + strspn (line, " \t");
    if (strncmp (start, "%YAML", 5) == 0 || strncmp (start, "//", 2) == 0)
      *start = '#';
    if (strchr ("#\r\n", *start))
      memset (line, ' ', start - line);
    line = start + strcspn (start, "\r\n");
    line += strspn (line, "\r\n");
  }
}

/* libyaml refuses the two escaped surrogates with which JSON spells an emoji, and the backslash
 * that OpenCV puts before an apostrophe. Such text has no meaning here, so other characters can
 * stand in. */
static void
mend_escapes (char *text)
{
  for (char *escape = text; (escape = strchr (escape, '\\')); escape++) {
    if (escape[1] == 'u' && g_ascii_tolower (escape[2]) == 'd')
      escape[2] = 'e';
    if (escape[1] == '\'')
      escape[0] = ' ';
  }
}

OclNode *
ocl_document_parse_yaml (char *text, GError **error)
{
  mend_lines (text);
  mend_escapes (text);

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
