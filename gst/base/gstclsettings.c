#include "gst/base/gstclsettings.h"

#include <math.h>

#define SETTINGS_ERROR(error, ...)                                                                 \
  (g_set_error (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS, __VA_ARGS__), FALSE)

typedef struct {
  const GstClSetting *table;
  gsize offset;
} Declaration;

static G_DEFINE_QUARK (gst_cl_settings, declaration)

GST_CL_DEFINE_ENUM (gst_cl_border_get_type, "GstClBorder",
                    { OCL_BORDER_REFLECT_101, "Mirror the picture about its edge pixels",
                      "reflect-101" },
                    { OCL_BORDER_REPLICATE, "Repeat the edge pixels", "replicate" },
                    { OCL_BORDER_CONSTANT, "Use border-value", "constant" },
                    { OCL_BORDER_UNDEFINED, "Give no result that would depend on it",
                      "undefined" });

static const Declaration *
get_declaration (gpointer element)
{
  return g_type_get_qdata (G_OBJECT_TYPE (element), declaration_quark ());
}

static gpointer
get_field (gpointer element, const GstClSetting *setting)
{
  return G_STRUCT_MEMBER_P (element, get_declaration (element)->offset + setting->offset);
}

static GstClList
parse_list (const GstClSetting *setting, const GValue *array)
{
  GstClList list = { .length = (int) gst_value_array_get_size (array) };

  if (list.length == 0 && setting->kind == GST_CL_SETTING_CHANNELS)
    return (GstClList){ 1, { setting->initial } };
  for (int i = 0; i < MIN (list.length, OCL_MAX_CHANNELS); i++) {
    g_auto (GValue) number = G_VALUE_INIT;
    if (!g_value_transform (gst_value_array_get_value (array, i),
                            g_value_init (&number, G_TYPE_DOUBLE)))
      return (GstClList){ .length = -1 };
    list.items[i] = g_value_get_double (&number);
  }
  return list;
}

static void
format_list (const GstClSetting *setting, const GstClList *list, GValue *array)
{
  for (int i = 0; i < MIN (list->length, OCL_MAX_CHANNELS); i++) {
    GValue item = G_VALUE_INIT;
    if (setting->kind == GST_CL_SETTING_INTEGERS && fabs (list->items[i]) <= G_MAXINT)
      g_value_set_int (g_value_init (&item, G_TYPE_INT), (int) list->items[i]);
    else
      g_value_set_double (g_value_init (&item, G_TYPE_DOUBLE), list->items[i]);
    gst_value_array_append_and_take_value (array, &item);
  }
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  const GstClSetting *setting = &get_declaration (object)->table[id - 1];
  gpointer field = get_field (object, setting);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (GST_OBJECT_GET_LOCK (object));

  switch (setting->kind) {
    case GST_CL_SETTING_BOOLEAN:
      *(gboolean *) field = g_value_get_boolean (value);
      break;
    case GST_CL_SETTING_INT:
      *(int *) field = g_value_get_int (value);
      break;
    case GST_CL_SETTING_UINT:
      *(guint *) field = g_value_get_uint (value);
      break;
    case GST_CL_SETTING_DOUBLE:
      *(double *) field = g_value_get_double (value);
      break;
    case GST_CL_SETTING_ENUM:
      *(int *) field = g_value_get_enum (value);
      break;
    default:
      *(GstClList *) field = parse_list (setting, value);
  }
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  const GstClSetting *setting = &get_declaration (object)->table[id - 1];
  gconstpointer field = get_field (object, setting);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (GST_OBJECT_GET_LOCK (object));

  switch (setting->kind) {
    case GST_CL_SETTING_BOOLEAN:
      g_value_set_boolean (value, *(const gboolean *) field);
      break;
    case GST_CL_SETTING_INT:
      g_value_set_int (value, *(const int *) field);
      break;
    case GST_CL_SETTING_UINT:
      g_value_set_uint (value, *(const guint *) field);
      break;
    case GST_CL_SETTING_DOUBLE:
      g_value_set_double (value, *(const double *) field);
      break;
    case GST_CL_SETTING_ENUM:
      g_value_set_enum (value, *(const int *) field);
      break;
    default:
      format_list (setting, field, value);
  }
}

static GParamSpec *
make_pspec (const GstClSetting *s)
{
  GParamFlags flags =
      G_PARAM_READWRITE | G_PARAM_CONSTRUCT | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING;

  switch (s->kind) {
    case GST_CL_SETTING_BOOLEAN:
      return g_param_spec_boolean (s->name, s->name, s->blurb, s->initial != 0, flags);
    case GST_CL_SETTING_INT:
      return g_param_spec_int (s->name, s->name, s->blurb, G_MININT, G_MAXINT, (int) s->initial,
                               flags);
    case GST_CL_SETTING_UINT:
      return g_param_spec_uint (s->name, s->name, s->blurb, 0, G_MAXUINT, (guint) s->initial,
                                flags);
    case GST_CL_SETTING_DOUBLE:
      /* So that NaN, too, comes through to the check. */
      return g_param_spec_double (s->name, s->name, s->blurb, -INFINITY, INFINITY, s->initial,
                                  flags | G_PARAM_LAX_VALIDATION);
    case GST_CL_SETTING_ENUM:
      return g_param_spec_enum (s->name, s->name, s->blurb, s->enum_type (), (int) s->initial,
                                flags);
    default:
      /* With no type for the items, both <1,2> and <0.5,2> will do in every language. */
      return gst_param_spec_array (s->name, s->name, s->blurb, NULL, flags);
  }
}

void
gst_cl_settings_install (gpointer element_class, const GstClSetting *table, gsize offset)
{
  GObjectClass *klass = element_class;
  Declaration declaration = { table, offset };

  g_type_set_qdata (G_TYPE_FROM_CLASS (klass), declaration_quark (),
                    g_memdup2 (&declaration, sizeof declaration));
  klass->set_property = set_property;
  klass->get_property = get_property;
  for (guint i = 0; table[i].name; i++)
    g_object_class_install_property (klass, i + 1, make_pspec (&table[i]));
}

static gboolean
check_number (const GstClSetting *setting, double number, GError **error)
{
  const char *name = setting->name;

  if (setting->lowest != setting->highest &&
      !(number >= setting->lowest && number <= setting->highest)) {
    if (setting->highest >= G_MAXINT && number < setting->lowest)
      return SETTINGS_ERROR (error, "The property %s cannot be %g: it must be %g or more.", name,
                             number, setting->lowest);
    return SETTINGS_ERROR (error, "The property %s cannot be %g: it must be from %g to %g.", name,
                           number, setting->lowest, setting->highest);
  }
  if (setting->odd && fmod (number, 2) == 0)
    return SETTINGS_ERROR (error, "The property %s cannot be %g: it must be odd, from %g to %g.",
                           name, number, setting->lowest, setting->highest);
  if (setting->nonzero && (float) number == 0)
    return SETTINGS_ERROR (error, "The property %s cannot be 0.", name);
  if (setting->kind == GST_CL_SETTING_INTEGERS && number != floor (number))
    return SETTINGS_ERROR (error, "The property %s takes whole numbers, not %g.", name, number);
  return TRUE;
}

static gboolean
check_list (const GstClSetting *setting, const GstClList *list, GError **error)
{
  if (setting->kind == GST_CL_SETTING_CHANNELS &&
      (list->length < 0 || list->length > OCL_MAX_CHANNELS))
    return SETTINGS_ERROR (error, "The property %s takes a list of 1 to %d numbers.", setting->name,
                           OCL_MAX_CHANNELS);
  if (setting->kind == GST_CL_SETTING_INTEGERS && list->length != 0 &&
      list->length != setting->length)
    return SETTINGS_ERROR (error, "The property %s takes a list of %d numbers, or an empty one.",
                           setting->name, setting->length);

  for (int i = 0; i < list->length; i++) {
    if (!check_number (setting, list->items[i], error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_cl_settings_read (gpointer element, gpointer settings, gsize size, GError **error)
{
  const Declaration *declaration = get_declaration (element);
  if (!declaration)
    return TRUE;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (GST_OBJECT_GET_LOCK (element));
  gconstpointer current = G_STRUCT_MEMBER_P (element, declaration->offset);
  for (const GstClSetting *setting = declaration->table; setting->name; setting++) {
    gconstpointer field = G_STRUCT_MEMBER_P (current, setting->offset);
    if ((setting->kind == GST_CL_SETTING_INT &&
         !check_number (setting, *(const int *) field, error)) ||
        (setting->kind == GST_CL_SETTING_DOUBLE &&
         !check_number (setting, *(const double *) field, error)) ||
        (setting->kind >= GST_CL_SETTING_CHANNELS && !check_list (setting, field, error)))
      return FALSE;
  }
  if (settings)
    memcpy (settings, current, size);
  return TRUE;
}

gboolean
gst_cl_settings_check (gpointer element, GError **error)
{
  return gst_cl_settings_read (element, NULL, 0, error);
}

gboolean
gst_cl_list_get_channels (const GstClList *list, const char *name, int count,
                          double values[OCL_MAX_CHANNELS], GError **error)
{
  if (list->length != 1 && list->length != count)
    return SETTINGS_ERROR (error,
                           "The property %s has %d numbers, but the frame has %d channels. Give "
                           "one for all, or one for each.",
                           name, list->length, count);

  for (int c = 0; c < count; c++)
    values[c] = list->items[list->length == 1 ? 0 : c];
  return TRUE;
}

gboolean
gst_cl_list_get_roi (const GstClList *list, const OclImage *picture, OclRect *roi, GError **error)
{
  OclRect asked = { (int) list->items[0], (int) list->items[1], (int) list->items[2],
                    (int) list->items[3] };

  *roi = list->length ? ocl_rect_intersect (asked, ocl_image_get_rect (picture))
                      : ocl_image_get_rect (picture);
  return roi->width > 0 || SETTINGS_ERROR (error,
                                           "The property roi, <%d,%d,%d,%d>, holds no pixel of the "
                                           "%dx%d frame. Give <x,y,width,height>.",
                                           asked.x, asked.y, asked.width, asked.height,
                                           picture->width, picture->height);
}
