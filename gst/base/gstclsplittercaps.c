/* How GstClSplitter answers caps queries. */
#include "gst/base/gstclpads.h"
#include "gst/base/gstclsplitter-private.h"

GstCaps *
gst_cl_splitter_get_pad_caps (GstClSplitter *self, GstPad *pad, GstCaps *input, GError **error)
{
  GstClFrameInfo info;

  if (pad == self->onward)
    return gst_caps_ref (input);
  if (!gst_cl_frame_info_from_caps (&info, input, error))
    return NULL;
  return GST_CL_SPLITTER_GET_CLASS (self)->get_output_caps (
      input, &info, GST_CL_SPLITTER_PAD (pad)->index, error);
}

/* Whether the request pads' peers take what an input of this format or type gives, at some size. */
static gboolean
suits_peers (GstClSplitter *self, GPtrArray *pads, GPtrArray *peer_caps, const GstStructure *kind)
{
  g_autoptr (GstCaps) example =
      gst_caps_fixate (gst_caps_new_full (gst_structure_copy (kind), NULL));

  for (guint i = 0; i < pads->len; i++) {
    /* A pad that the format lacks is left to give its own, clearer error. */
    g_autoptr (GstCaps) outputs =
        pads->pdata[i] == self->onward
            ? NULL
            : gst_cl_splitter_get_pad_caps (self, pads->pdata[i], example, NULL);
    if (!outputs)
      continue;

    const GstStructure *output = gst_caps_get_structure (outputs, 0);
    g_autoptr (GstCaps) format = gst_caps_new_empty_simple (gst_structure_get_name (output));
    gst_cl_structure_copy_field (gst_caps_get_structure (format, 0), "format", output, "format");
    gst_cl_structure_copy_field (gst_caps_get_structure (format, 0), "types", output, "types");
    g_autoptr (GstCaps) common = gst_cl_caps_from_plain (format, peer_caps->pdata[i], FALSE);
    if (gst_caps_is_empty (common))
      return FALSE;
  }
  return TRUE;
}

/* Takes @caps. Every output has the input's frame rate. */
static GstCaps *
limit_frame_rate (GstCaps *caps, const GstCaps *peer_caps)
{
  if (gst_caps_is_any (peer_caps))
    return caps;

  g_autoptr (GstCaps) unlimited = caps, rates = gst_caps_new_empty ();
  for (guint i = 0; i < gst_caps_get_size (peer_caps); i++) {
    const GstStructure *wanted = gst_caps_get_structure (peer_caps, i);
    GstStructure *rate = gst_structure_new_empty (gst_structure_get_name (wanted));
    gst_cl_structure_copy_field (rate, "framerate", wanted, "framerate");
    rates = gst_caps_merge_structure (rates, rate);
  }
  return gst_caps_intersect_full (unlimited, rates, GST_CAPS_INTERSECT_FIRST);
}

static GstCaps *
get_suited_inputs (GstClSplitter *self, GPtrArray *pads, GPtrArray *peer_caps)
{
  g_autoptr (GstCaps) all = gst_cl_pad_get_plain_template (self->sinkpad);
  g_autoptr (GstCaps) suited = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (all); i++) {
    const GstStructure *family = gst_caps_get_structure (all, i);
    const char *field = gst_cl_is_tensor (family) ? "types" : "format";
    g_autoptr (GPtrArray) names = gst_cl_structure_get_strings (family, field);
    g_autoptr (GstStructure) kind = gst_structure_copy (family);
    g_auto (GValue) kept = G_VALUE_INIT;

    gst_value_list_init (&kept, names->len);
    for (guint j = 0; j < names->len; j++) {
      gst_structure_set (kind, field, G_TYPE_STRING, names->pdata[j], NULL);
      if (suits_peers (self, pads, peer_caps, kind))
        gst_value_list_append_value (&kept, gst_structure_get_value (kind, field));
    }
    gst_structure_set_value (kind, field, &kept);
    if (gst_value_list_get_size (&kept) > 0)
      gst_caps_append_structure (suited, g_steal_pointer (&kind));
  }

  for (guint i = 0; i < peer_caps->len; i++)
    suited = limit_frame_rate (suited, peer_caps->pdata[i]);

  guint onward;
  if (!self->onward || !g_ptr_array_find (pads, self->onward, &onward))
    return g_steal_pointer (&suited);
  g_autoptr (GstCaps) passable = gst_cl_caps_from_plain (suited, peer_caps->pdata[onward], FALSE);
  return gst_cl_caps_to_plain (passable);
}

/* Inputs that give each request pad's peer its first choice come first. */
static GstCaps *
get_sink_caps (GstClSplitter *self)
{
  g_autoptr (GPtrArray) pads = gst_cl_ref_pads (self, GST_PAD_SRC);
  g_autoptr (GPtrArray) preferred =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_caps_unref);
  g_autoptr (GPtrArray) allowed = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_caps_unref);

  for (guint i = 0; i < pads->len; i++) {
    GstCaps *caps = gst_pad_peer_query_caps (pads->pdata[i], NULL);
    gboolean has_choices = pads->pdata[i] != self->onward && gst_caps_get_size (caps) > 1;
    g_ptr_array_add (preferred, has_choices ? gst_caps_copy_nth (caps, 0) : gst_caps_ref (caps));
    g_ptr_array_add (allowed, caps);
  }
  return gst_caps_merge (get_suited_inputs (self, pads, preferred),
                         get_suited_inputs (self, pads, allowed));
}

gboolean
gst_cl_splitter_answer_sink_caps (GstClSplitter *self, GstQuery *query)
{
  g_autoptr (GstCaps) caps = GST_QUERY_TYPE (query) == GST_QUERY_CAPS
                                 ? get_sink_caps (self)
                                 : gst_cl_pad_get_plain_template (self->sinkpad);
  return gst_cl_caps_answer (query, caps);
}

gboolean
gst_cl_splitter_answer_src_caps (GstClSplitter *self, GstPad *pad, GstQuery *query)
{
  GST_OBJECT_LOCK (self);
  g_autoptr (GstCaps) input = self->caps && pad != self->onward ? gst_caps_ref (self->caps) : NULL;
  GST_OBJECT_UNLOCK (self);
  g_autoptr (GstCaps) caps = input ? gst_cl_splitter_get_pad_caps (self, pad, input, NULL) : NULL;
  if (!caps)
    caps = gst_cl_pad_get_plain_template (pad);
  return gst_cl_caps_answer (query, caps);
}
