/* Builds a document's tree from XML as OpenCV writes it. An element's name is a key, and its
 * content is the value. The items of a list are all named "_". */
#include "opencl/geometry/camera/document-private.h"

typedef struct {
  /* The elements that are open, from the outermost. Those inside belong to the one around them. */
  OclNode *open[OCL_DOCUMENT_MAX_DEPTH + 1];
  guint depth;
  OclNode *root;
  /* The text since an element last started. */
  GString *text;
} Parser;

static guint
get_line (GMarkupParseContext *context)
{
  int line;

  g_markup_parse_context_get_position (context, &line, NULL);
  return line;
}

static void
start_element (GMarkupParseContext *context, const char *name, const char **attributes,
               const char **values, gpointer data, GError **error)
{
  Parser *parser = data;

  g_string_truncate (parser->text, 0);
  if (parser->depth == 0) {
    parser->open[parser->depth++] = parser->root;
    return;
  }
  /* The innermost element is a scalar, which does not count as a level. */
  if (!ocl_document_check_depth (parser->depth, error))
    return;

  OclNode *parent = parser->open[parser->depth - 1],
          *node = ocl_node_new (NULL, get_line (context));
  if (parent->items->len == 0 && parent != parser->root)
    parent->is_mapping = !g_str_equal (name, "_");
  if (parent->is_mapping)
    g_ptr_array_add (parent->items, ocl_node_new (name, node->line));
  g_ptr_array_add (parent->items, node);
  parser->open[parser->depth++] = node;
}

/* An element with no elements in it turns out to be a scalar. */
static void
end_element (GMarkupParseContext *context, const char *name, gpointer data, GError **error)
{
  Parser *parser = data;
  OclNode *node = parser->open[--parser->depth];

  if (node == parser->root || node->items->len > 0)
    return;
  g_clear_pointer (&node->items, g_ptr_array_unref);
  node->is_mapping = FALSE;
  node->text = g_strstrip (g_strdelimit (g_strdup (parser->text->str), "\"", ' '));
}

static void
add_text (GMarkupParseContext *context, const char *text, gsize length, gpointer data,
          GError **error)
{
  g_string_append_len (((Parser *) data)->text, text, (gssize) length);
}

OclNode *
ocl_document_parse_xml (const char *text, GError **error)
{
  static const GMarkupParser callbacks = { .start_element = start_element,
                                           .end_element = end_element,
                                           .text = add_text };
  g_autoptr (OclNode) root = ocl_node_new (NULL, 1);
  g_autoptr (GString) content = g_string_new (NULL);
  Parser parser = { .root = root, .text = content };
  g_autoptr (GMarkupParseContext) context =
      g_markup_parse_context_new (&callbacks, G_MARKUP_TREAT_CDATA_AS_TEXT, &parser, NULL);
  g_autoptr (GError) cause = NULL;

  if (g_markup_parse_context_parse (context, text, -1, &cause) &&
      g_markup_parse_context_end_parse (context, &cause))
    return g_steal_pointer (&root);

  if (cause->domain == G_MARKUP_ERROR)
    ocl_document_fail_to_parse (get_line (context), "its XML is not well-formed", error);
  else
    g_propagate_error (error, g_steal_pointer (&cause));
  return NULL;
}
