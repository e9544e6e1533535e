#include "gst/base/gstclelement.h"

#include "gst/base/gstclsharing.h"
#include "gst/cl/gstclbufferpool-private.h"
#include "gst/cl/gstclmemory-private.h"
#include "gst/cl/gstcltensor-private.h"
#include "opencl/runtime/precompile.h"

#include <stdatomic.h>

/* Upstream fills one frame while the other is uploaded. */
#define MIN_POOL_BUFFERS 2

#define TOO_LARGE                                                                                  \
  "The frames are too large: a side may be at most " G_STRINGIFY (                                 \
      OCL_MAX_SIDE) " pixels. Scale or crop them first."

enum { PROP_DEVICE = 1, PROP_DEVICE_NAME, PROP_STATS };

/* Guarded by the object's lock. The context changes only while nothing streams. */
typedef struct {
  char *device; /* NULL until it is set. */
  GstClContext *context;
  GstCaps *refused_caps;
  _Atomic gboolean has_reported_size;
  guint64 counters[OCL_N_COUNTERS]; /* A copy, which stays readable once the context is gone. */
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
      g_param_spec_string (
          "device", "Device",
          "The OpenCL device: auto, gpu, cpu, an index, or part of its name. Set it on one element "
          "of a pipeline. If it is not set, the environment variable GST_CL_DEVICE decides",
          "auto", G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS));
  g_object_class_install_property (
      klass, PROP_DEVICE_NAME,
      g_param_spec_string ("device-name", "Device name", "The name of the OpenCL device in use",
                           NULL, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
  g_object_class_install_property (
      klass, PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics",
                          "Counts for the whole pipeline: uploaded-bytes, downloaded-bytes, "
                          "allocations and launches",
                          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}

static gboolean
is_above_limit (const GstStructure *structure, const char *side)
{
  const GValue *value = gst_structure_get_value (structure, side);

  if (value && GST_VALUE_HOLDS_INT_RANGE (value))
    return gst_value_get_int_range_min (value) > OCL_MAX_SIDE;
  return value && G_VALUE_HOLDS_INT (value) && g_value_get_int (value) > OCL_MAX_SIDE;
}

/* Whether every frame that @caps allow is past the size limit. */
static gboolean
are_too_large (const GstCaps *caps)
{
  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const GstStructure *structure = gst_caps_get_structure (caps, i);
    if (!is_above_limit (structure, "width") && !is_above_limit (structure, "height"))
      return FALSE;
  }
  return gst_caps_get_size (caps) > 0;
}

static gboolean
is_bad_tensor (const GstStructure *structure)
{
  if (!gst_cl_is_tensor (structure))
    return FALSE;

  g_autoptr (GstStructure) normal = gst_cl_tensor_normalize (structure);
  return normal == NULL;
}

/* A pad drops caps that fail its accept-caps query before the element sees the event. A probe sees
 * them earlier, and can say what is wrong with them. */
static GstPadProbeReturn
watch_caps_event (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  GstEvent *event = gst_pad_probe_info_get_event (probe);
  g_autoptr (GstElement) element =
      GST_EVENT_TYPE (event) == GST_EVENT_CAPS ? gst_pad_get_parent_element (pad) : NULL;
  GstClFrameInfo info;
  GstCaps *caps;

  if (!element)
    return GST_PAD_PROBE_OK;

  gst_event_parse_caps (event, &caps);
  GST_CL_INFO (element, "caps on %s: %" GST_PTR_FORMAT, GST_PAD_NAME (pad), caps);
  if (GST_PAD_IS_SRC (pad))
    gst_cl_settings_note_new_caps (element);
  else if (are_too_large (caps) || is_bad_tensor (gst_caps_get_structure (caps, 0)))
    gst_cl_element_read_caps (element, &info, caps);
  return GST_PAD_PROBE_OK;
}

/* Behind a queue or a caps filter, a frame that is too large shows only in a query. Whoever asks
 * may still find another way, so this is a warning. */
static GstPadProbeReturn
watch_caps_query (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  GstQuery *query = gst_pad_probe_info_get_query (probe);
  GstCaps *caps = NULL;

  if (GST_QUERY_TYPE (query) == GST_QUERY_ACCEPT_CAPS)
    gst_query_parse_accept_caps (query, &caps);
  else if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS)
    gst_query_parse_caps (query, &caps);

  g_autoptr (GstElement) element =
      caps && are_too_large (caps) ? gst_pad_get_parent_element (pad) : NULL;
  if (element && !atomic_exchange (&get_state (element)->has_reported_size, TRUE))
    GST_ELEMENT_WARNING (element, CORE, NEGOTIATION, (TOO_LARGE),
                         ("offered to %s: %" GST_PTR_FORMAT, GST_PAD_NAME (pad), caps));
  return GST_PAD_PROBE_OK;
}

static gboolean
watch_caps (GstElement *element, GstPad *pad, gpointer unused)
{
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, watch_caps_event, NULL, NULL);
  if (GST_PAD_IS_SINK (pad))
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH,
                       watch_caps_query, NULL, NULL);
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
  gst_element_foreach_pad (element, watch_caps, NULL);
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

/* It lies beside the plugin, in a build folder as well as in an installation. */
static void
locate_precompiler (GstElement *element)
{
  GstElementFactory *factory = gst_element_get_factory (element);
  g_autoptr (GstPlugin) plugin =
      factory ? gst_plugin_feature_get_plugin (GST_PLUGIN_FEATURE (factory)) : NULL;
  const char *filename = plugin ? gst_plugin_get_filename (plugin) : NULL;

  if (filename) {
    g_autofree char *folder = g_path_get_dirname (filename);
    ocl_precompile_set_folder (folder);
  }
}

/* Elements that name a device open it one state earlier, so that the others find their context. */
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
  GST_CL_INFO (element, "using %s", context->queue->device->name);
  take_context (element, context);
  locate_precompiler (element);
  return ocl_queue_check (context->queue, error);
}

/* Returns whether @caps are others than those refused before. */
static gboolean
set_refused_caps (gpointer element, GstCaps *caps)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (GST_OBJECT_GET_LOCK (element));
  GstCaps **refused = &get_state (element)->refused_caps;
  gboolean is_new = !caps || !*refused || !gst_caps_is_equal (caps, *refused);

  gst_caps_replace (refused, caps);
  return is_new;
}

gboolean
gst_cl_element_read_caps (gpointer element, GstClFrameInfo *info, GstCaps *caps)
{
  g_autoptr (GError) error = NULL;

  if (are_too_large (caps)) {
    g_autofree char *text = gst_caps_to_string (caps);
    g_set_error (&error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION, TOO_LARGE " The caps are %s.",
                 text);
    get_state (element)->has_reported_size = TRUE;
  } else if (gst_cl_frame_info_from_caps (info, caps, &error)) {
    return TRUE;
  }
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
    get_state (element)->has_reported_size = FALSE;
    if ((starts && !gst_cl_settings_start (element, &error)) ||
        !open_device (element, !starts, &error)) {
      gst_cl_post_error (element, error);
      return GST_STATE_CHANGE_FAILURE;
    }
  }

  GstStateChangeReturn result =
      GST_ELEMENT_CLASS (parent_class)->change_state (element, transition);
  if (transition == GST_STATE_CHANGE_READY_TO_NULL && gst_cl_element_get_queue (element)) {
    ocl_programs_wait_for_background (gst_cl_element_get_queue (element)->device->programs);
    take_context (element, NULL);
  }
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

/* Downstream's answer to an allocation query, or NULL. */
static GstQuery *
ask_downstream (GstPad *onward)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (onward);
  g_autoptr (GstQuery) answer = caps ? gst_query_new_allocation (caps, FALSE) : NULL;

  return answer && gst_pad_peer_query (onward, answer) ? g_steal_pointer (&answer) : NULL;
}

static guint
count_wanted_buffers (GstQuery *answer)
{
  guint wanted = 0;

  for (guint i = 0; answer && i < gst_query_get_n_allocation_pools (answer); i++) {
    guint least;
    gst_query_parse_nth_allocation_pool (answer, i, NULL, NULL, &least, NULL);
    wanted = MAX (wanted, least);
  }
  return wanted;
}

/* The crop meta is left out, because another branch of a tee might not know it. */
static void
add_downstream_metas (GstQuery *query, GstQuery *answer)
{
  for (guint i = 0; answer && i < gst_query_get_n_allocation_metas (answer); i++) {
    const GstStructure *params;
    GType api = gst_query_parse_nth_allocation_meta (answer, i, &params);
    if (api != GST_VIDEO_CROP_META_API_TYPE)
      gst_query_add_allocation_meta (query, api, api == GST_VIDEO_META_API_TYPE ? NULL : params);
  }
}

static GstBufferPool *
create_pool (GstClContext *context, gpointer element, GstCaps *caps, guint size, guint least)
{
  GstBufferPool *pool = gst_cl_buffer_pool_new_reported (context, element);
  GstStructure *config = gst_buffer_pool_get_config (pool);

  gst_buffer_pool_config_set_params (config, caps, size, least, 0);
  gst_buffer_pool_set_config (pool, config);
  return pool;
}

gboolean
gst_cl_element_propose_allocation_full (gpointer element, GstQuery *query, GstPad *onward,
                                        guint n_held)
{
  g_autoptr (GstClContext) context = ref_context (element);
  GstClFrameInfo info;
  GstCaps *caps;
  gboolean needs_pool;

  gst_query_parse_allocation (query, &caps, &needs_pool);
  if (!context || !caps || !gst_cl_frame_info_from_caps (&info, caps, NULL) ||
      info.size > G_MAXUINT)
    return FALSE;

  g_autoptr (GstQuery) answer = onward ? ask_downstream (onward) : NULL;
  guint wanted = count_wanted_buffers (answer), least = MAX (wanted, MIN_POOL_BUFFERS) + n_held;

  /* NNStreamer appends its values to a pool's buffer instead of filling it, and makes a pool of its
   * own from a mere size. So tensors get no pool, and a size only if downstream gave one. */
  if (!info.is_tensor || wanted > 0) {
    g_autoptr (GstBufferPool) pool = needs_pool && !info.is_tensor
                                         ? create_pool (context, element, caps, info.size, least)
                                         : NULL;
    gst_query_add_allocation_pool (query, pool, info.size, least, 0);
    GST_CL_INFO (element, "asking upstream for %u or more buffers of %" G_GSIZE_FORMAT " bytes, %s",
                 least, info.size, pool ? "from our pool" : "with no pool");
  }

  add_downstream_metas (query, answer);
  if (!onward && !info.is_tensor) {
    gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
    gst_query_add_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL);
  }
  return TRUE;
}

gboolean
gst_cl_element_propose_allocation (gpointer element, GstQuery *query, GstPad *onward)
{
  return gst_cl_element_propose_allocation_full (element, query, onward, 0);
}

GstClContext *
gst_cl_element_get_context (gpointer element)
{
  return get_state (element)->context;
}

OclQueue *
gst_cl_element_get_queue (gpointer element)
{
  const State *state = get_state (element);
  return state && state->context ? state->context->queue : NULL;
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
