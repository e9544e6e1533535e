#include "gst/base/gstclelement.h"

#include "gst/base/gstclsharing.h"
#include "gst/cl/gstclbufferpool-private.h"
#include "gst/cl/gstclmemory-private.h"
#include "gst/cl/gstcltensor-private.h"

enum { PROP_DEVICE = 1, PROP_DEVICE_NAME, PROP_STATS };

/* Guarded by the object's lock. The context changes only while nothing streams. */
typedef struct {
  char *device; /* NULL until it is set. */
  GstClContext *context;
  GstCaps *refused_caps;
  guint64 counters[OCL_N_COUNTERS]; /* As last seen, which keeps them readable after the end. */
} State;

static G_DEFINE_QUARK (gst_cl_element_state, state)

static State *
get_state (gpointer element)
{
  return g_object_get_qdata (element, state_quark ());
}

static void
state_free (gpointer data)
{
  State *state = data;

  gst_clear_object (&state->context);
  gst_clear_caps (&state->refused_caps);
  g_free (state->device);
  g_free (state);
}

static void
update_counters (State *state)
{
  for (int i = 0; state->context && i < OCL_N_COUNTERS; i++)
    state->counters[i] = ocl_queue_get_count (state->context->queue, i);
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  State *state = get_state (object);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (GST_OBJECT_GET_LOCK (object));

  g_free (state->device);
  state->device = g_value_dup_string (value);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  State *state = get_state (object);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (GST_OBJECT_GET_LOCK (object));

  if (id == PROP_DEVICE) {
    g_value_set_string (value, state->device ? state->device : gst_cl_get_default_device ());
  } else if (id == PROP_DEVICE_NAME) {
    g_value_set_string (value, state->context ? state->context->queue->device->name : NULL);
  } else {
    update_counters (state);
    g_value_take_boxed (
        value, gst_structure_new ("application/x-gst-cl-stats", "uploaded-bytes", G_TYPE_UINT64,
                                  state->counters[OCL_UPLOADED_BYTES], "downloaded-bytes",
                                  G_TYPE_UINT64, state->counters[OCL_DOWNLOADED_BYTES],
                                  "allocations", G_TYPE_UINT64, state->counters[OCL_ALLOCATIONS],
                                  "launches", G_TYPE_UINT64, state->counters[OCL_LAUNCHES], NULL));
  }
}

void
gst_cl_element_class_init (gpointer base_class)
{
  GObjectClass *klass = base_class;

  klass->set_property = set_property;
  klass->get_property = get_property;
  g_object_class_install_property (
      klass, PROP_DEVICE,
      g_param_spec_string ("device", "Device",
                           "auto, gpu, cpu, an index, or part of a name. Naming it on one element "
                           "of a pipeline is enough. Default: GST_CL_DEVICE, else auto",
                           "auto", G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS));
  g_object_class_install_property (klass, PROP_DEVICE_NAME,
                                   g_param_spec_string ("device-name", "Device name",
                                                        "The device in use", NULL,
                                                        G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
  g_object_class_install_property (
      klass, PROP_STATS,
      g_param_spec_boxed (
          "stats", "Statistics",
          "Of the pipeline's queue: uploaded-bytes, downloaded-bytes, allocations and launches",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}

/* A pad drops caps that fail its accept-caps query before the element sees the event, and a query
 * must post nothing. A probe comes earlier. */
static GstPadProbeReturn
explain_bad_tensor (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  GstEvent *event = gst_pad_probe_info_get_event (probe);
  if (GST_EVENT_TYPE (event) != GST_EVENT_CAPS)
    return GST_PAD_PROBE_OK;

  g_autoptr (GstElement) element = gst_pad_get_parent_element (pad);
  GstClFrameInfo info;
  GstCaps *caps;
  gst_event_parse_caps (event, &caps);
  if (!element || !gst_cl_is_tensor (gst_caps_get_structure (caps, 0)))
    return GST_PAD_PROBE_OK;

  g_autoptr (GstStructure) normal = gst_cl_tensor_normalize (gst_caps_get_structure (caps, 0));
  if (!normal)
    gst_cl_element_read_caps (element, &info, caps);
  return GST_PAD_PROBE_OK;
}

static gboolean
watch_caps (GstElement *element, GstPad *pad, gpointer unused)
{
  if (GST_PAD_IS_SINK (pad))
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, explain_bad_tensor, NULL, NULL);
  return TRUE;
}

static void
on_pad_added (GstElement *element, GstPad *pad, gpointer unused)
{
  watch_caps (element, pad, NULL);
}

void
gst_cl_element_init (gpointer element)
{
  g_object_set_qdata_full (element, state_quark (), g_new0 (State, 1), state_free);
  gst_element_foreach_sink_pad (element, watch_caps, NULL);
  g_signal_connect (element, "pad-added", G_CALLBACK (on_pad_added), NULL);
}

static void
take_context (GstElement *element, GstClContext *context)
{
  State *state = get_state (element);

  GST_OBJECT_LOCK (element);
  update_counters (state);
  GstClContext *old = state->context;
  state->context = context;
  GST_OBJECT_UNLOCK (element);
  gst_clear_object (&old);
}

/* Those that name a device go first, so that the others find its context. */
static gboolean
open_device (GstElement *element, gboolean only_if_named, GError **error)
{
  GST_OBJECT_LOCK (element);
  g_autofree char *device = g_strdup (get_state (element)->device);
  GST_OBJECT_UNLOCK (element);

  gboolean is_named = device && *device && g_ascii_strcasecmp (device, "auto") != 0;
  if (only_if_named && !is_named)
    return TRUE;

  GstClContext *context = gst_cl_share_context (element, device, is_named, error);
  if (!context)
    return FALSE;
  GST_CAT_INFO_OBJECT (gst_cl_debug, element, "using %s", context->queue->device->name);
  take_context (element, context);
  return ocl_queue_check (context->queue, error);
}

/* Returns whether @caps are others than those refused before. */
static gboolean
set_refused_caps (gpointer element, GstCaps *caps)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (GST_OBJECT_GET_LOCK (element));
  return gst_caps_replace (&get_state (element)->refused_caps, caps);
}

gboolean
gst_cl_element_read_caps (gpointer element, GstClFrameInfo *info, GstCaps *caps)
{
  g_autoptr (GError) error = NULL;

  if (gst_cl_frame_info_from_caps (info, caps, &error))
    return TRUE;
  if (set_refused_caps (element, caps))
    gst_cl_post_error (element, error);
  return FALSE;
}

GstStateChangeReturn
gst_cl_element_change_state (GstElement *element, GstStateChange transition, gpointer parent_class)
{
  gboolean starts = transition == GST_STATE_CHANGE_READY_TO_PAUSED;

  if (starts || transition == GST_STATE_CHANGE_NULL_TO_READY) {
    g_autoptr (GError) error = NULL;
    gst_cl_forget_errors (element);
    set_refused_caps (element, NULL);
    if ((starts && !gst_cl_settings_start (element, &error)) ||
        !open_device (element, !starts, &error)) {
      gst_cl_post_error (element, error);
      return GST_STATE_CHANGE_FAILURE;
    }
  }

  GstStateChangeReturn result =
      GST_ELEMENT_CLASS (parent_class)->change_state (element, transition);
  if (transition == GST_STATE_CHANGE_READY_TO_NULL)
    take_context (element, NULL);
  return result;
}

static GstClContext *
ref_context (gpointer element)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (GST_OBJECT_GET_LOCK (element));
  GstClContext *context = get_state (element)->context;

  return context ? gst_object_ref (context) : NULL;
}

gboolean
gst_cl_element_answer_context (gpointer element, GstQuery *query)
{
  const char *type;

  if (GST_QUERY_TYPE (query) != GST_QUERY_CONTEXT || !gst_query_parse_context_type (query, &type) ||
      !g_str_equal (type, GST_CL_CONTEXT_TYPE))
    return FALSE;

  g_autoptr (GstClContext) context = ref_context (element);
  if (context) {
    g_autoptr (GstContext) gst_context = gst_cl_context_make_gst_context (context, FALSE);
    gst_query_set_context (query, gst_context);
  }
  return context != NULL;
}

/* Without the crop meta: whoever gets the frame after a tee might not know it. */
static void
add_downstream_metas (GstQuery *query, GstPad *onward)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (onward);
  if (!caps)
    return;

  g_autoptr (GstQuery) answer = gst_query_new_allocation (caps, FALSE);
  if (!gst_pad_peer_query (onward, answer))
    return;
  for (guint i = 0; i < gst_query_get_n_allocation_metas (answer); i++) {
    const GstStructure *params;
    GType api = gst_query_parse_nth_allocation_meta (answer, i, &params);
    if (api != GST_VIDEO_CROP_META_API_TYPE)
      gst_query_add_allocation_meta (query, api, api == GST_VIDEO_META_API_TYPE ? NULL : params);
  }
}

gboolean
gst_cl_element_propose_allocation (gpointer element, GstQuery *query, GstPad *onward)
{
  g_autoptr (GstClContext) context = ref_context (element);
  GstClFrameInfo info;
  GstCaps *caps;
  gboolean needs_pool;

  gst_query_parse_allocation (query, &caps, &needs_pool);
  if (!context || !caps || !gst_cl_frame_info_from_caps (&info, caps, NULL) ||
      info.size > G_MAXUINT)
    return FALSE;

  /* Two, so that upstream fills one while the other is uploaded; and no limit. */
  const guint least = 2;
  g_autoptr (GstBufferPool) pool =
      needs_pool ? gst_cl_buffer_pool_new_reported (context, element) : NULL;
  if (pool) {
    GstStructure *config = gst_buffer_pool_get_config (pool);
    gst_buffer_pool_config_set_params (config, caps, info.size, least, 0);
    gst_buffer_pool_set_config (pool, config);
  }
  gst_query_add_allocation_pool (query, pool, info.size, least, 0);

  if (onward) {
    add_downstream_metas (query, onward);
  } else if (!info.is_tensor) {
    gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
    gst_query_add_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL);
  }
  return TRUE;
}

GstClContext *
gst_cl_element_get_context (gpointer element)
{
  return get_state (element)->context;
}

OclQueue *
gst_cl_element_get_queue (gpointer element)
{
  return get_state (element)->context->queue;
}

GstBuffer *
gst_cl_element_new_frame (gpointer element, const GstClFrameInfo *info, OclImage *image,
                          GError **error)
{
  g_autoptr (OclBuffer) bytes =
      ocl_buffer_new (gst_cl_element_get_queue (element), OCL_BUFFER_DEVICE, info->size, error);
  if (!bytes)
    return NULL;

  *image = info->layout;
  ocl_image_set_buffer (image, bytes);
  return gst_cl_memory_new_buffer (bytes, element);
}
