#include "gst/base/gstclelement.h"

#include "gst/base/gstclsharing.h"
#include "gst/cl/gstclmemory-private.h"

enum { PROP_DEVICE = 1, PROP_DEVICE_NAME, PROP_STATS };

/* Guarded by the object's lock. The context changes only while nothing streams. */
typedef struct {
  char *device; /* NULL until it is set. */
  GstClContext *context;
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

void
gst_cl_element_init (gpointer element)
{
  g_object_set_qdata_full (element, state_quark (), g_new0 (State, 1), state_free);
  gst_cl_caps_watch_init (element);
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
  return ocl_queue_check (context->queue, error);
}

GstStateChangeReturn
gst_cl_element_change_state (GstElement *element, GstStateChange transition, gpointer parent_class)
{
  gboolean starts = transition == GST_STATE_CHANGE_READY_TO_PAUSED;

  if (starts || transition == GST_STATE_CHANGE_NULL_TO_READY) {
    g_autoptr (GError) error = NULL;
    gst_cl_forget_errors (element);
    gst_cl_caps_watch_reset (element);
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

GstClContext *
gst_cl_element_ref_context (gpointer element)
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

  g_autoptr (GstClContext) context = gst_cl_element_ref_context (element);
  if (context) {
    g_autoptr (GstContext) gst_context = gst_cl_context_make_gst_context (context, FALSE);
    gst_query_set_context (query, gst_context);
  }
  return context != NULL;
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

gboolean
gst_cl_frame_check_progressive (const GstClFrame *frame, GError **error)
{
  const GstVideoInfo *video = &frame->info->video;

  if (frame->info->is_tensor || !GST_VIDEO_INFO_IS_INTERLACED (video))
    return TRUE;
  if (video->interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED &&
      !GST_BUFFER_FLAG_IS_SET (frame->buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED))
    return TRUE;

  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
               "The frame is interlaced, and this element would mix its two fields. Put "
               "deinterlace before it.");
  return FALSE;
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
