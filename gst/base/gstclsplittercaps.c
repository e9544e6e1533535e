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

/* A workable input has the channel or level of every pad, and the size that the peer of src_0
 * wants. A tolerated input may lack those. It is accepted anyway, so that the error can name the
 * pad. */
typedef enum { INPUTS_WORKABLE, INPUTS_TOLERATED } Inputs;

static GstCaps *
make_example (const GstStructure *kind)
{
  return gst_caps_fixate (gst_caps_new_full (gst_structure_copy (kind), NULL));
}

static gboolean
feeds_all_pads (GstClSplitter *self, GPtrArray *pads, const GstStructure *kind)
{
  g_autoptr (GstCaps) example = make_example (kind);

  for (guint i = 0; i < pads->len; i++) {
    g_autoptr (GstCaps) outputs =
        gst_cl_splitter_get_pad_caps (self, pads->pdata[i], example, NULL);
    if (!outputs)
      return FALSE;
  }
  return TRUE;
}

/* Narrows the tensor caps @kind to those that have enough channels for all @pads. */
static void
require_channels (GstClSplitter *self, GPtrArray *pads, GstStructure *kind)
{
  for (int least = 2; least <= OCL_MAX_CHANNELS && !feeds_all_pads (self, pads, kind); least++) {
    if (least < OCL_MAX_CHANNELS)
      gst_structure_set (kind, "channels", GST_TYPE_INT_RANGE, least, OCL_MAX_CHANNELS, NULL);
    else
      gst_structure_set (kind, "channels", G_TYPE_INT, least, NULL);
  }
}

/* Whether the request pads' peers take what an input of this format or type gives, at some size. */
static gboolean
suits_peers (GstClSplitter *self, GPtrArray *pads, GPtrArray *peer_caps, const GstStructure *kind,
             Inputs inputs)
{
  g_autoptr (GstCaps) example = make_example (kind);

  for (guint i = 0; i < pads->len; i++) {
    if (pads->pdata[i] == self->onward)
      continue;

    g_autoptr (GstCaps) outputs =
        gst_cl_splitter_get_pad_caps (self, pads->pdata[i], example, NULL);
    if (!outputs && inputs == INPUTS_WORKABLE)
      return FALSE;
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

/* Takes @caps, and limits them to the peer's frame rates and, with @same_size, its sizes. */
static GstCaps *
limit_to_peer (GstCaps *caps, const GstCaps *peer_caps, gboolean same_size)
{
  if (gst_caps_is_any (peer_caps))
    return caps;

  g_autoptr (GstCaps) unlimited = caps, limits = gst_caps_new_empty ();
  g_autoptr (GstCaps) plain = gst_cl_caps_to_plain (peer_caps);
  for (guint i = 0; i < gst_caps_get_size (plain); i++) {
    const GstStructure *wanted = gst_caps_get_structure (plain, i);
    GstStructure *limit = gst_structure_new_empty (gst_structure_get_name (wanted));
    gst_cl_structure_copy_field (limit, "framerate", wanted, "framerate");
    if (same_size) {
      gst_cl_structure_copy_field (limit, "width", wanted, "width");
      gst_cl_structure_copy_field (limit, "height", wanted, "height");
    }
    limits = gst_caps_merge_structure (limits, limit);
  }
  return gst_caps_intersect_full (unlimited, limits, GST_CAPS_INTERSECT_FIRST);
}

static GstCaps *
get_suited_inputs (GstClSplitter *self, GPtrArray *pads, GPtrArray *peer_caps, Inputs inputs)
{
  g_autoptr (GstCaps) all = gst_cl_pad_get_plain_template (self->sinkpad);
  g_autoptr (GstCaps) suited = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (all); i++) {
    const GstStructure *family = gst_caps_get_structure (all, i);
    const char *field = gst_cl_is_tensor (family) ? "types" : "format";
    g_autoptr (GPtrArray) names = gst_cl_structure_get_strings (family, field);
    g_autoptr (GstStructure) kind = gst_structure_copy (family);
    g_auto (GValue) kept = G_VALUE_INIT;

    if (inputs == INPUTS_WORKABLE && gst_cl_is_tensor (kind))
      require_channels (self, pads, kind);
    gst_value_list_init (&kept, names->len);
    for (guint j = 0; j < names->len; j++) {
      gst_structure_set (kind, field, G_TYPE_STRING, names->pdata[j], NULL);
      if (suits_peers (self, pads, peer_caps, kind, inputs))
        gst_value_list_append_value (&kept, gst_structure_get_value (kind, field));
    }
    gst_structure_set_value (kind, field, &kept);
    if (gst_value_list_get_size (&kept) > 0)
      gst_caps_append_structure (suited, g_steal_pointer (&kind));
  }

  /* Every output has the input's frame rate, and the first has its size. */
  for (guint i = 0; i < pads->len; i++) {
    gboolean is_first = GST_CL_SPLITTER_PAD (pads->pdata[i])->index == 0;
    suited = limit_to_peer (suited, peer_caps->pdata[i], is_first && inputs == INPUTS_WORKABLE);
  }

  guint onward;
  if (!self->onward || !g_ptr_array_find (pads, self->onward, &onward))
    return g_steal_pointer (&suited);
  g_autoptr (GstCaps) passable = gst_cl_caps_from_plain (suited, peer_caps->pdata[onward], FALSE);
  return gst_cl_caps_to_plain (passable);
}

/* Inputs that give each request pad's peer its first choice come first. */
static GstCaps *
get_sink_caps (GstClSplitter *self, GstCaps *filter)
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
  GstCaps *workable = gst_caps_merge (get_suited_inputs (self, pads, preferred, INPUTS_WORKABLE),
                                      get_suited_inputs (self, pads, allowed, INPUTS_WORKABLE));

  /* A converter picks what is nearest to its input, whatever the order. So where the filter shows
   * that upstream can give a workable input, it is offered no other. */
  if (filter) {
    g_autoptr (GstCaps) possible = gst_cl_caps_from_plain (workable, filter, FALSE);
    if (!gst_caps_is_empty (possible))
      return workable;
  }
  return gst_caps_merge (workable, get_suited_inputs (self, pads, allowed, INPUTS_TOLERATED));
}

static gboolean
suits_all_peers (GstClSplitter *self, GPtrArray *pads, GstCaps *input)
{
  for (guint i = 0; i < pads->len; i++) {
    g_autoptr (GstCaps) outputs = gst_cl_splitter_get_pad_caps (self, pads->pdata[i], input, NULL);
    g_autoptr (GstCaps) chosen = outputs ? gst_cl_caps_negotiate (pads->pdata[i], outputs) : NULL;
    if (!chosen)
      return FALSE;
  }
  return TRUE;
}

/* Returns those of the @filter's fixed choices that work, or NULL. A query about fixed caps ends at
 * the next clmerge, whereas one about preferences goes on to the end of the pipeline. */
static GstCaps *
try_fixed_choices (GstClSplitter *self, GstCaps *filter)
{
  g_autoptr (GPtrArray) pads = gst_cl_ref_pads (self, GST_PAD_SRC);
  g_autoptr (GstCaps) all = gst_cl_pad_get_plain_template (self->sinkpad);
  g_autoptr (GstCaps) offered = gst_cl_caps_from_plain (all, filter, FALSE);
  g_autoptr (GstCaps) choices = gst_cl_caps_to_plain (offered), workable = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (choices); i++) {
    g_autoptr (GstCaps) choice = gst_caps_fixate (gst_caps_copy_nth (choices, i));
    if (suits_all_peers (self, pads, choice))
      gst_caps_append (workable, gst_caps_copy_nth (choices, i));
  }
  return gst_caps_is_empty (workable) ? NULL : g_steal_pointer (&workable);
}

gboolean
gst_cl_splitter_answer_sink_caps (GstClSplitter *self, GstQuery *query)
{
  g_autoptr (GstCaps) caps = NULL;
  GstCaps *filter;

  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS) {
    gst_query_parse_caps (query, &filter);
    caps = gst_cl_query_has_fixed_choices (query) ? try_fixed_choices (self, filter) : NULL;
    caps = caps ? caps : get_sink_caps (self, filter);
  } else {
    caps = gst_cl_pad_get_plain_template (self->sinkpad);
  }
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
