#include "gst/base/gstclsettings.h"

#include "gst/base/gstclpads.h"
#include "opencl/runtime/kernel.h"

/* The ways to process a frame, in the order in which they are tried. */
typedef enum { TRY_PROPERTIES, TRY_WITH_REFUSED, KEEP_EARLIER } Step;

/* Only the streaming thread writes to it, and holds the object's lock to change what
 * gst_cl_settings_read() looks at. */
typedef struct {
  const GstClProperties *properties;
  /* Copies of the element's struct of settings. */
  gpointer seen;    /* The properties at the start of this frame. */
  gpointer current; /* What is in use. */
  gpointer good;    /* What the last frame used. */
  gpointer refused; /* The last change that was set back, or else the same as @good. */
  gboolean has_current, has_good;
  Step step;
  GError *refusal; /* Why this frame failed with the seen settings. */
} State;

static G_DEFINE_QUARK (gst_cl_settings_state, state)

/* NULL for an element that has no properties or was never started. */
static State *
get_state (gpointer element)
{
  return g_object_get_qdata (element, state_quark ());
}

static void
state_free (gpointer data)
{
  State *state = data;
  gpointer copies[] = { state->seen, state->current, state->good, state->refused };

  for (gsize i = 0; i < G_N_ELEMENTS (copies); i++) {
    gst_cl_properties_clear (state->properties, copies[i]);
    g_free (copies[i]);
  }
  g_free (state);
}

static gboolean
check_all (const GstClProperties *properties, gconstpointer settings, GError **error)
{
  for (const GstClSetting *setting = properties->table; setting->name; setting++) {
    if (!gst_cl_setting_check (setting, settings, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_cl_settings_start (gpointer element, GError **error)
{
  const GstClProperties *properties = gst_cl_element_get_properties (element);
  if (!properties)
    return TRUE;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (GST_OBJECT_GET_LOCK (element));
  gsize size = properties->size;
  State state = { .properties = properties,
                  .seen = g_malloc0 (size),
                  .current = g_malloc0 (size),
                  .good = g_malloc0 (size),
                  .refused = g_malloc0 (size) };
  g_object_set_qdata_full (element, state_quark (), g_memdup2 (&state, sizeof state), state_free);
  return check_all (properties, G_STRUCT_MEMBER_P (element, properties->offset), error);
}

static void
warn (gpointer element, const GError *error)
{
  GST_ELEMENT_WARNING (element, LIBRARY, SETTINGS,
                       ("%s The earlier settings stay in use.", error->message), (NULL));
}

static gboolean
differ (const State *state, gconstpointer a, gconstpointer b)
{
  return memcmp (a, b, state->properties->size) != 0;
}

void
gst_cl_settings_begin_frame (gpointer element, GstClockTime stream_time)
{
  State *state = get_state (element);
  g_autoslist (GError) refusals = NULL;

  if (!state)
    return;
  if (GST_CLOCK_TIME_IS_VALID (stream_time))
    gst_object_sync_values (element, stream_time);

  gpointer settings = G_STRUCT_MEMBER_P (element, state->properties->offset);
  GST_OBJECT_LOCK (element);
  gboolean has_change = state->has_good && differ (state, settings, state->good);
  for (const GstClSetting *s = state->properties->table; has_change && s->name; s++) {
    GError *error = NULL;
    if (!gst_cl_setting_check (s, settings, &error)) {
      gst_cl_setting_copy (s, settings, state->good);
      refusals = g_slist_append (refusals, error);
    }
  }
  gst_cl_properties_copy (state->properties, state->seen, settings, NULL);
  gst_cl_properties_copy (state->properties, state->current, settings, NULL);
  state->has_current = TRUE;
  GST_OBJECT_UNLOCK (element);

  for (GSList *link = refusals; link; link = link->next)
    warn (element, link->data);
  state->step = TRY_PROPERTIES;
  ocl_kernel_allow_pending (has_change);
}

/* Returns FALSE, to stop, at a live input. */
static gboolean
check_not_live (GstElement *element, GstPad *pad, gpointer unused)
{
  return !gst_cl_pad_is_live (pad);
}

static void
take_step (gpointer element, State *state, Step step)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (GST_OBJECT_GET_LOCK (element));

  state->step = step;
  gst_cl_properties_copy (state->properties, state->current,
                          step == KEEP_EARLIER ? state->good : state->seen, NULL);
  if (step == TRY_WITH_REFUSED)
    gst_cl_properties_copy (state->properties, state->current, state->refused, state->good);
  else
    ocl_kernel_allow_pending (FALSE);
}

/* Returns whether there is another way to process the frame that failed with @error. */
static gboolean
try_another_way (gpointer element, State *state, const GError *error)
{
  if (g_error_matches (error, OCL_ERROR, OCL_ERROR_PENDING)) {
    gboolean is_live = !gst_element_foreach_sink_pad (element, check_not_live, NULL);
    g_clear_error (&state->refusal);
    take_step (element, state, is_live ? KEEP_EARLIER : TRY_PROPERTIES);
    return TRUE;
  }
  if (!state->has_good || !g_error_matches (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS))
    return FALSE;

  if (state->step == KEEP_EARLIER) {
    if (state->refusal)
      return FALSE;
    /* The earlier settings do not fit this frame, so it waits for the new kernel after all. */
    take_step (element, state, TRY_PROPERTIES);
    return TRUE;
  }
  if (state->step == TRY_PROPERTIES) {
    state->refusal = g_error_copy (error);
    take_step (element, state, TRY_WITH_REFUSED);
    if (differ (state, state->current, state->seen))
      return TRUE;
  }
  take_step (element, state, KEEP_EARLIER);
  return TRUE;
}

/* Makes the properties show what the frame has used, unless they wait for a kernel. */
static void
settle (gpointer element, State *state)
{
  const GstClProperties *properties = state->properties;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (GST_OBJECT_GET_LOCK (element));

  if (state->refusal)
    gst_cl_properties_copy (properties, G_STRUCT_MEMBER_P (element, properties->offset),
                            state->current, state->seen);
  if (state->refusal && state->step == KEEP_EARLIER) {
    gst_cl_properties_copy (properties, state->refused, state->seen, NULL);
  } else if (differ (state, state->current, state->good)) {
    gst_cl_properties_copy (properties, state->good, state->current, NULL);
    gst_cl_properties_copy (properties, state->refused, state->current, NULL);
  }
  state->has_good = TRUE;
}

gboolean
gst_cl_settings_end_frame (gpointer element, gboolean ok, GError **error)
{
  State *state = get_state (element);

  if (!state)
    return FALSE;
  if (!ok && try_another_way (element, state, *error)) {
    g_clear_error (error);
    return TRUE;
  }

  ocl_kernel_allow_pending (FALSE);
  if (ok)
    settle (element, state);
  if (ok && state->refusal && state->step == KEEP_EARLIER)
    warn (element, state->refusal);
  g_clear_error (&state->refusal);
  return FALSE;
}

gboolean
gst_cl_settings_read (gpointer element, gpointer settings, gsize size, GError **error)
{
  const GstClProperties *properties = gst_cl_element_get_properties (element);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (GST_OBJECT_GET_LOCK (element));
  const State *state = get_state (element);
  gconstpointer in_use = state && state->has_current
                             ? state->current
                             : G_STRUCT_MEMBER_P (element, properties->offset);

  memcpy (settings, in_use, MIN (size, properties->size));
  return (state && state->has_good) || check_all (properties, settings, error);
}
