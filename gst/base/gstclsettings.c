#include "gst/base/gstclsettings.h"

/* Copies of the element's struct of settings. The object's lock guards them. */
typedef struct {
  gpointer seen;    /* The properties at the start of the last frame. */
  gpointer current; /* What frames use. */
  gpointer good;    /* What the last frame that succeeded used. */
  gboolean has_good;
  gboolean is_on_trial; /* No frame has succeeded with @current yet. */
} State;

static G_DEFINE_QUARK (gst_cl_settings_state, state)

static void
state_free (gpointer data)
{
  State *state = data;

  g_free (state->seen);
  g_free (state->current);
  g_free (state->good);
  g_free (state);
}

/* NULL for an element that has no properties or was never started. */
static State *
get_state (gpointer element)
{
  return g_object_get_qdata (element, state_quark ());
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
  State state = { .seen = g_malloc0 (properties->size),
                  .current = g_malloc0 (properties->size),
                  .good = g_malloc0 (properties->size) };
  g_object_set_qdata_full (element, state_quark (), g_memdup2 (&state, sizeof state), state_free);
  return check_all (properties, G_STRUCT_MEMBER_P (element, properties->offset), error);
}

static void
warn (gpointer element, const GError *error)
{
  GST_ELEMENT_WARNING (element, LIBRARY, SETTINGS,
                       ("%s The earlier settings stay in use.", error->message), (NULL));
}

/* Sets each invalid property back, so that it does not hold up later changes to the others. */
static GSList *
refuse_invalid (const GstClProperties *properties, gpointer settings, gconstpointer good)
{
  GSList *refusals = NULL;

  for (const GstClSetting *setting = properties->table; setting->name; setting++) {
    GError *error = NULL;
    if (!gst_cl_setting_check (setting, settings, &error)) {
      gst_cl_setting_copy (setting, settings, good);
      refusals = g_slist_append (refusals, error);
    }
  }
  return refusals;
}

void
gst_cl_settings_begin_frame (gpointer element, GstClockTime stream_time)
{
  const GstClProperties *properties = gst_cl_element_get_properties (element);
  State *state = get_state (element);
  g_autoslist (GError) refusals = NULL;

  if (!state)
    return;
  if (GST_CLOCK_TIME_IS_VALID (stream_time))
    gst_object_sync_values (element, stream_time);

  gpointer settings = G_STRUCT_MEMBER_P (element, properties->offset);
  GST_OBJECT_LOCK (element);
  if (!state->has_good || memcmp (settings, state->seen, properties->size) != 0) {
    if (state->has_good)
      refusals = refuse_invalid (properties, settings, state->good);
    memcpy (state->seen, settings, properties->size);
    memcpy (state->current, settings, properties->size);
    state->is_on_trial = TRUE;
  }
  GST_OBJECT_UNLOCK (element);

  for (GSList *link = refusals; link; link = link->next)
    warn (element, link->data);
}

gboolean
gst_cl_settings_end_frame (gpointer element, gboolean ok, GError **error)
{
  State *state = get_state (element);
  if (!state || !state->is_on_trial)
    return FALSE;

  gsize size = gst_cl_element_get_properties (element)->size;
  gboolean goes_back = !ok && state->has_good &&
                       g_error_matches (*error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS);
  GST_OBJECT_LOCK (element);
  if (ok)
    memcpy (state->good, state->current, size);
  else if (goes_back)
    memcpy (state->current, state->good, size);
  state->has_good |= ok;
  state->is_on_trial = !ok && !goes_back;
  GST_OBJECT_UNLOCK (element);

  if (goes_back) {
    warn (element, *error);
    g_clear_error (error);
  }
  return goes_back;
}

gboolean
gst_cl_settings_read (gpointer element, gpointer settings, gsize size, GError **error)
{
  const GstClProperties *properties = gst_cl_element_get_properties (element);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (GST_OBJECT_GET_LOCK (element));
  const State *state = get_state (element);
  gboolean has_frames = state && (state->has_good || state->is_on_trial);

  memcpy (settings, has_frames ? state->current : G_STRUCT_MEMBER_P (element, properties->offset),
          MIN (size, properties->size));
  return (state && state->has_good) || check_all (properties, settings, error);
}
