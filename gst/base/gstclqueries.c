#include "gst/base/gstclqueries.h"

typedef struct {
  GstPad *pad;
  GstClQueryFunc ask;
  GstStructure *question, *answer;
  gboolean result;
} Exchange;

/* A GArray of Exchange while the thread is inside gst_cl_query_branches(). */
static GPrivate thread_exchanges;

static void
exchange_clear (gpointer data)
{
  Exchange *exchange = data;

  gst_object_unref (exchange->pad);
  gst_structure_free (exchange->question);
  gst_structure_free (exchange->answer);
}

static void
copy_answer (GstQuery *query, const GstStructure *answer)
{
  for (int i = 0; i < gst_structure_n_fields (answer); i++) {
    const char *name = gst_structure_nth_field_name (answer, i);
    gst_structure_set_value (gst_query_writable_structure (query), name,
                             gst_structure_get_value (answer, name));
  }
}

/* GStreamer cannot compare the empty results that a query holds, so only these fields count. */
static gboolean
is_same_question (const GstStructure *a, const GstStructure *b)
{
  static const char *const fields[] = { "format", "context-type" };
  gboolean same = gst_structure_has_name (a, gst_structure_get_name (b));

  for (gsize i = 0; same && i < G_N_ELEMENTS (fields); i++) {
    const GValue *first = gst_structure_get_value (a, fields[i]),
                 *second = gst_structure_get_value (b, fields[i]);
    same = first && second ? gst_value_compare (first, second) == GST_VALUE_EQUAL : first == second;
  }
  return same;
}

static gboolean
ask_or_repeat (GArray *exchanges, GstPad *pad, GstQuery *query, GstClQueryFunc ask)
{
  const GstStructure *question = gst_query_get_structure (query);

  for (guint i = 0; i < exchanges->len; i++) {
    const Exchange *earlier = &g_array_index (exchanges, Exchange, i);
    if (earlier->pad == pad && earlier->ask == ask &&
        is_same_question (earlier->question, question)) {
      if (earlier->result)
        copy_answer (query, earlier->answer);
      return earlier->result;
    }
  }

  Exchange exchange = { gst_object_ref (pad), ask, gst_structure_copy (question), NULL, FALSE };
  exchange.result = ask (pad, query);
  exchange.answer = gst_structure_copy (gst_query_get_structure (query));
  g_array_append_val (exchanges, exchange);
  return exchange.result;
}

/* For these, is_same_question() sees all that is asked. */
static gboolean
can_repeat (GstQuery *query)
{
  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_CAPS:
    case GST_QUERY_CONTEXT:
    case GST_QUERY_DURATION:
    case GST_QUERY_LATENCY:
    case GST_QUERY_POSITION:
      return TRUE;
    default:
      return FALSE;
  }
}

gboolean
gst_cl_query_branches (GstPad *pad, GstQuery *query, GstClQueryFunc ask)
{
  if (g_private_get (&thread_exchanges))
    return ask (pad, query);

  g_autoptr (GArray) exchanges = g_array_new (FALSE, FALSE, sizeof (Exchange));
  g_array_set_clear_func (exchanges, exchange_clear);
  g_private_set (&thread_exchanges, exchanges);
  gboolean result = ask (pad, query);
  g_private_set (&thread_exchanges, NULL);
  return result;
}

gboolean
gst_cl_query_once (GstPad *pad, GstQuery *query, GstClQueryFunc ask)
{
  GArray *exchanges = g_private_get (&thread_exchanges);

  return exchanges && can_repeat (query) ? ask_or_repeat (exchanges, pad, query, ask)
                                         : gst_cl_query_branches (pad, query, ask);
}

gboolean
gst_cl_query_has_fixed_choices (GstQuery *query)
{
  GstCaps *filter;

  gst_query_parse_caps (query, &filter);
  if (!filter || gst_caps_is_any (filter))
    return FALSE;

  for (guint i = 0; i < gst_caps_get_size (filter); i++) {
    g_autoptr (GstCaps) choice = gst_caps_copy_nth (filter, i);
    if (!gst_caps_is_fixed (choice) ||
        !gst_structure_has_field (gst_caps_get_structure (choice, 0), "width"))
      return FALSE;
  }
  return TRUE;
}
