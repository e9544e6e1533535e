#include "gst/base/gstclsettings.h"

#include "gst/base/gstclelement.h"
#include "gst/base/gstclpacing.h"
#include "opencl/runtime/attempt.h"

typedef enum {
  /* Frames use the good settings. */
  SETTLED,
  /* Frames use the seen settings, with which none has succeeded yet. */
  ON_TRIAL,
  /* Frames use the good settings, while a kernel for the seen ones is being built. */
  WAITING,
} Phase;

/* The object's lock guards it. Only the streaming thread writes the members before @thread, so it
 * reads them without the lock. */
typedef struct {
  /* Copies of the element's struct of settings. */
  gpointer seen; /* The properties at the start of the last frame. */
  gpointer good; /* What the last frame that succeeded used. */
  gboolean has_good;
  Phase phase;
  gboolean builds_in_background;
  /* The seen settings were made by the streaming thread, or while the element was paused. */
  gboolean is_tied_to_frame;

  GThread *thread; /* That of the last frame. */
  gboolean next_is_tied_to_frame;
  gboolean has_new_caps; /* Since the last frame. */
} State;

static G_DEFINE_QUARK (gst_cl_settings_state, state)

static void
state_free (gpointer data)
{
  State *state = data;

  g_free (state->seen);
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

static void
on_notify (GObject *element, GParamSpec *pspec, gpointer unused)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (GST_OBJECT_GET_LOCK (element));
  State *state = get_state (element);

  state->next_is_tied_to_frame |=
      state->thread == g_thread_self () || GST_STATE (element) != GST_STATE_PLAYING;
}

void
gst_cl_settings_note_new_caps (gpointer element)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (GST_OBJECT_GET_LOCK (element));
  State *state = get_state (element);

  if (state)
    state->has_new_caps = TRUE;
}

gboolean
gst_cl_settings_start (gpointer element, GError **error)
{
  const GstClProperties *properties = gst_cl_element_get_properties (element);
  if (!properties)
    return TRUE;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (GST_OBJECT_GET_LOCK (element));
  State state = { .seen = g_malloc0 (properties->size), .good = g_malloc0 (properties->size) };
  if (!get_state (element))
    g_signal_connect (element, "notify", G_CALLBACK (on_notify), NULL);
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

/* Starts a trial if the properties have changed, or if the kernel that they need may be ready. */
static void
take_over_changes (gpointer element, State *state, OclQueue *queue)
{
  const GstClProperties *properties = gst_cl_element_get_properties (element);
  gpointer settings = G_STRUCT_MEMBER_P (element, properties->offset);
  g_autoslist (GError) refusals = NULL;

  GST_OBJECT_LOCK (element);
  if (!state->has_good || memcmp (settings, state->seen, properties->size) != 0) {
    if (state->has_good)
      refusals = refuse_invalid (properties, settings, state->good);
    memcpy (state->seen, settings, properties->size);
    state->is_tied_to_frame = state->next_is_tied_to_frame && state->phase != WAITING;
    state->phase = ON_TRIAL;
  } else if (state->phase == WAITING &&
             (state->has_new_caps || !ocl_programs_are_building (queue->device->programs))) {
    state->phase = ON_TRIAL;
  }
  state->builds_in_background = state->has_good;
  state->next_is_tied_to_frame = FALSE;
  state->thread = g_thread_self ();
  GST_OBJECT_UNLOCK (element);

  for (GSList *link = refusals; link; link = link->next)
    warn (element, link->data);
}

static void
begin_attempt (const State *state, const OclQueue *queue)
{
  if (queue)
    ocl_attempt_begin (state && state->phase == ON_TRIAL && state->builds_in_background);
}

void
gst_cl_settings_begin_frame (gpointer element, GstClockTime stream_time)
{
  OclQueue *queue = gst_cl_element_get_queue (element);
  State *state = get_state (element);

  if (state && GST_CLOCK_TIME_IS_VALID (stream_time))
    gst_object_sync_values (element, stream_time);
  if (state)
    take_over_changes (element, state, queue);
  begin_attempt (state, queue);
}

static void
set_phase (gpointer element, State *state, Phase phase)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (GST_OBJECT_GET_LOCK (element));
  state->phase = phase;
}

/* Whether the settings on trial may take effect some frames late. */
static gboolean
may_apply_late (gpointer element, const State *state)
{
  GST_OBJECT_LOCK (element);
  gboolean is_steady = GST_STATE (element) == GST_STATE_PLAYING && !state->has_new_caps;
  GST_OBJECT_UNLOCK (element);
  if (!is_steady)
    return FALSE;

  GstClPacing pacing = gst_cl_element_get_pacing (element);
  return pacing == GST_CL_PACING_LIVE ||
         (pacing == GST_CL_PACING_SINKS && !state->is_tied_to_frame);
}

static void
accept_settings (gpointer element, State *state)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (GST_OBJECT_GET_LOCK (element));

  state->has_new_caps = FALSE;
  if (state->phase == ON_TRIAL) {
    memcpy (state->good, state->seen, gst_cl_element_get_properties (element)->size);
    state->has_good = TRUE;
    state->phase = SETTLED;
  }
}

/* Returns whether there is another way to process the frame that failed with @error. */
static gboolean
choose_another_way (gpointer element, State *state, const GError *error)
{
  if (g_error_matches (error, OCL_ERROR, OCL_ERROR_PENDING)) {
    if (may_apply_late (element, state)) {
      GST_CL_DEBUG (element, "keeping the earlier settings while a kernel is built");
      set_phase (element, state, WAITING);
    }
    state->builds_in_background = FALSE;
    return TRUE;
  }
  if (!g_error_matches (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS) || !state->has_good ||
      state->phase == SETTLED)
    return FALSE;

  if (state->phase == ON_TRIAL) {
    warn (element, error);
    set_phase (element, state, SETTLED);
  } else {
    /* The earlier settings do not fit this frame, so it has to wait for the new ones. */
    state->builds_in_background = FALSE;
    set_phase (element, state, ON_TRIAL);
  }
  return TRUE;
}

gboolean
gst_cl_settings_end_frame (gpointer element, gboolean ok, GError **error)
{
  State *state = get_state (element);

  ocl_attempt_end ();
  if (ok && state)
    accept_settings (element, state);
  if (ok || !state || !choose_another_way (element, state, *error))
    return FALSE;

  g_clear_error (error);
  begin_attempt (state, gst_cl_element_get_queue (element));
  return TRUE;
}

gboolean
gst_cl_settings_read (gpointer element, gpointer settings, gsize size, GError **error)
{
  const GstClProperties *properties = gst_cl_element_get_properties (element);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (GST_OBJECT_GET_LOCK (element));
  const State *state = get_state (element);
  gboolean has_good = state && state->has_good;
  gconstpointer in_use = has_good ? state->good : G_STRUCT_MEMBER_P (element, properties->offset);

  memcpy (settings, state && state->phase == ON_TRIAL ? state->seen : in_use,
          MIN (size, properties->size));
  return has_good || check_all (properties, settings, error);
}
