#include "gst/base/gstclpads.h"

GPtrArray *
gst_cl_ref_pads (gpointer element, GstPadDirection direction)
{
  GPtrArray *pads = g_ptr_array_new_with_free_func (gst_object_unref);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (GST_OBJECT_GET_LOCK (element));

  for (GList *link = direction == GST_PAD_SRC ? GST_ELEMENT (element)->srcpads
                                              : GST_ELEMENT (element)->sinkpads;
       link; link = link->next)
    g_ptr_array_add (pads, gst_object_ref (link->data));
  return pads;
}

char *
gst_cl_name_request_pad (GstElement *element, const char *prefix, const char *name, guint *index)
{
  guint64 number = 0;
  gboolean is_numbered =
      name && g_str_has_prefix (name, prefix) &&
      g_ascii_string_to_unsigned (name + strlen (prefix), 10, 0, G_MAXUINT, &number, NULL);

  for (*index = (guint) number;; (*index)++) {
    g_autofree char *candidate = g_strdup_printf ("%s%u", prefix, *index);
    g_autoptr (GstPad) taken = gst_element_get_static_pad (element, candidate);
    if (!taken)
      return g_steal_pointer (&candidate);
    if (is_numbered)
      return NULL;
  }
}

gboolean
gst_cl_pad_is_live (GstPad *pad)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  gboolean is_live = FALSE;

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_latency (query, &is_live, NULL, NULL);
  return is_live;
}
