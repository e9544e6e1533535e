#include "gst/base/gstclproperties.h"

#include <math.h>

static G_DEFINE_QUARK (gst_cl_properties, properties)

GST_CL_DEFINE_ENUM (gst_cl_border_get_type, "GstClBorder",
                    { OCL_BORDER_REFLECT_101, "Mirror the picture about its edge pixels",
                      "reflect-101" },
                    { OCL_BORDER_REPLICATE, "Repeat the edge pixels", "replicate" },
                    { OCL_BORDER_CONSTANT, "Use border-value", "constant" },
                    { OCL_BORDER_UNDEFINED, "Give no result that would depend on it",
                      "undefined" });

const GstClProperties *
gst_cl_element_get_properties (gpointer element)
{
  return g_type_get_qdata (G_OBJECT_TYPE (element), properties_quark ());
}

static gpointer
get_field (gpointer element, const GstClSetting *setting)
{
  return G_STRUCT_MEMBER_P (element,
                            gst_cl_element_get_properties (element)->offset + setting->offset);
}

static gboolean
is_text (const GstClSetting *setting)
{
  return setting->kind == GST_CL_SETTING_STRING || setting->kind == GST_CL_SETTING_STRUCTURE;
}

static void
set_text (char **field, const GValue *value)
{
  const GstStructure *structure = G_VALUE_HOLDS_STRING (value) ? NULL : g_value_get_boxed (value);
  g_autofree char *serialized = structure ? gst_structure_to_string (structure) : NULL;
  const char *text = G_VALUE_HOLDS_STRING (value) ? g_value_get_string (value) : serialized;

  g_clear_pointer (field, g_ref_string_release);
  *field = text ? g_ref_string_new (text) : NULL;
}

static GstClList
parse_list (const GstClSetting *setting, const GValue *array)
{
  GstClList list = { .length = (int) gst_value_array_get_size (array) };

  if (list.length == 0 && setting->kind == GST_CL_SETTING_CHANNELS)
    return (GstClList){ 1, { setting->initial } };
  if (list.length == 0 && setting->initial != 0) {
    for (; list.length < setting->length; list.length++)
      list.items[list.length] = setting->initial;
    return list;
  }
  for (int i = 0; i < MIN (list.length, GST_CL_MAX_LIST); i++) {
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
  for (int i = 0; i < MIN (list->length, GST_CL_MAX_LIST); i++) {
    GValue item = G_VALUE_INIT;
    if (setting->kind == GST_CL_SETTING_INTEGERS && fabs (list->items[i]) <= G_MAXINT)
      g_value_set_int (g_value_init (&item, G_TYPE_INT), (int) list->items[i]);
    else
      g_value_set_double (g_value_init (&item, G_TYPE_DOUBLE), list->items[i]);
    gst_value_array_append_and_take_value (array, &item);
  }
}

static void
clear_settings (gpointer element)
{
  const GstClProperties *properties = gst_cl_element_get_properties (element);
  gst_cl_properties_clear (properties, G_STRUCT_MEMBER_P (element, properties->offset));
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  const GstClSetting *setting = &gst_cl_element_get_properties (object)->table[id - 1];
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
    case GST_CL_SETTING_UINT64:
      *(guint64 *) field = g_value_get_uint64 (value);
      break;
    case GST_CL_SETTING_STRING:
    case GST_CL_SETTING_STRUCTURE:
      set_text (field, value);
      /* This frees the strings when the element is finalised. */
      if (!g_object_get_qdata (object, properties_quark ()))
        g_object_set_qdata_full (object, properties_quark (), object, clear_settings);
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
  const GstClSetting *setting = &gst_cl_element_get_properties (object)->table[id - 1];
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
    case GST_CL_SETTING_UINT64:
      g_value_set_uint64 (value, *(const guint64 *) field);
      break;
    case GST_CL_SETTING_STRING:
      g_value_set_string (value, *(const char *const *) field);
      break;
    case GST_CL_SETTING_STRUCTURE:
      if (*(const char *const *) field)
        g_value_take_boxed (value, gst_structure_from_string (*(const char *const *) field, NULL));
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

/* Bit n is set if a list may have n numbers. */
static guint
get_lengths (const GstClSetting *setting)
{
  if (setting->kind == GST_CL_SETTING_CHANNELS)
    return (2U << OCL_MAX_CHANNELS) - 1;
  return setting->lengths | 1U << setting->length | 1;
}

/* Such as "4, 5 or 8". */
static char *
describe_lengths (const GstClSetting *setting)
{
  guint lengths = get_lengths (setting);
  GString *text = g_string_new (NULL);

  for (int n = 1; lengths >> n; n++) {
    if (lengths & (1U << n))
      g_string_append_printf (text, "%s%d",
                              !text->len           ? ""
                              : lengths >> (n + 1) ? ", "
                                                   : " or ",
                              n);
  }
  return g_string_free (text, FALSE);
}

/* Adds the rules that a GParamSpec cannot declare. */
static char *
make_blurb (const GstClSetting *s)
{
  GString *text = g_string_new (s->blurb);
  g_autofree char *lengths = describe_lengths (s);

  if (s->kind == GST_CL_SETTING_CHANNELS)
    g_string_append (text, ". A list such as <1> for all channels, or <1,2,3> for each");
  else if (s->kind > GST_CL_SETTING_CHANNELS)
    g_string_append_printf (text, ". A list of %s numbers", lengths);

  if ((s->odd || s->kind >= GST_CL_SETTING_CHANNELS) && s->lowest != s->highest &&
      s->lowest > G_MININT) {
    g_string_append_printf (text, ". Valid: %s%g", s->odd ? "odd numbers from " : "", s->lowest);
    if (s->highest < G_MAXINT)
      g_string_append_printf (text, " to %g", s->highest);
    else
      g_string_append (text, " or more");
  }
  if (s->nonzero)
    g_string_append (text, ". Never 0");
  return g_string_free (text, FALSE);
}

static void
remove_validation (gpointer klass, gpointer unused)
{
  G_PARAM_SPEC_CLASS (klass)->value_validate = NULL;
#if GLIB_CHECK_VERSION(2, 74, 0)
  G_PARAM_SPEC_CLASS (klass)->value_is_valid = NULL;
#endif
}

/* GLib only prints a warning for a number outside its declared range, and goes on with the old one.
 * A subtype of @parent that validates nothing lets the number through to our own check. */
static gpointer
new_number_pspec (GType parent, const char *name, const char *blurb, GParamFlags flags)
{
  g_autofree char *type_name = g_strconcat ("GstCl", g_type_name (parent), NULL);
  GType type = g_type_from_name (type_name);
  GTypeQuery query;

  g_type_query (parent, &query);
  if (!type)
    type = g_type_register_static_simple (parent, type_name, query.class_size, remove_validation,
                                          query.instance_size, NULL, 0);
  return g_param_spec_internal (type, name, name, blurb, flags);
}

#define RETURN_NUMBER_PSPEC(Spec, parent, Number, least, most)                                     \
  G_STMT_START                                                                                     \
  {                                                                                                \
    __typeof__ (Spec) *spec = new_number_pspec (parent, s->name, blurb, numeric);                  \
    spec->minimum = s->lowest == s->highest ? (least) : (Number) s->lowest;                        \
    spec->maximum =                                                                                \
        s->lowest == s->highest || s->highest >= (double) (most) ? (most) : (Number) s->highest;   \
    spec->default_value = (Number) s->initial;                                                     \
    return G_PARAM_SPEC (spec);                                                                    \
  }                                                                                                \
  G_STMT_END

static GParamSpec *
make_pspec (const GstClSetting *s)
{
  /* A new element is all zeros. Leaving those alone lets it tell by "notify" that one was set. */
  gboolean is_zeros = s->initial == 0 && s->kind != GST_CL_SETTING_CHANNELS;
  GParamFlags flags =
      G_PARAM_READWRITE | GST_PARAM_MUTABLE_PLAYING | (is_zeros ? 0 : G_PARAM_CONSTRUCT);
  GParamFlags numeric = flags | GST_PARAM_CONTROLLABLE;
  g_autofree char *blurb = make_blurb (s);

  switch (s->kind) {
    case GST_CL_SETTING_BOOLEAN:
      return g_param_spec_boolean (s->name, s->name, blurb, s->initial != 0, numeric);
    case GST_CL_SETTING_INT:
      RETURN_NUMBER_PSPEC (GParamSpecInt, G_TYPE_PARAM_INT, int, G_MININT, G_MAXINT);
    case GST_CL_SETTING_UINT:
      RETURN_NUMBER_PSPEC (GParamSpecUInt, G_TYPE_PARAM_UINT, guint, 0, G_MAXUINT);
    case GST_CL_SETTING_UINT64:
      RETURN_NUMBER_PSPEC (GParamSpecUInt64, G_TYPE_PARAM_UINT64, guint64, 0, G_MAXUINT64);
    case GST_CL_SETTING_DOUBLE:
      RETURN_NUMBER_PSPEC (GParamSpecDouble, G_TYPE_PARAM_DOUBLE, double, -G_MAXDOUBLE,
                           G_MAXDOUBLE);
    case GST_CL_SETTING_STRUCTURE:
      return g_param_spec_boxed (s->name, s->name, blurb, GST_TYPE_STRUCTURE, flags);
    case GST_CL_SETTING_ENUM:
      return g_param_spec_enum (s->name, s->name, blurb, s->enum_type (), (int) s->initial, flags);
    case GST_CL_SETTING_STRING:
      return g_param_spec_string (s->name, s->name, blurb, NULL, flags);
    default:
      /* With no type for the items, both <1,2> and <0.5,2> will do in every language. */
      return gst_param_spec_array (s->name, s->name, blurb, NULL, flags);
  }
}

static gsize
get_field_size (const GstClSetting *setting)
{
  switch (setting->kind) {
    case GST_CL_SETTING_UINT64:
    case GST_CL_SETTING_DOUBLE:
      return sizeof (guint64);
    case GST_CL_SETTING_STRING:
    case GST_CL_SETTING_STRUCTURE:
      return sizeof (char *);
    default:
      return setting->kind >= GST_CL_SETTING_CHANNELS ? sizeof (GstClList) : sizeof (int);
  }
}

void
gst_cl_settings_install (gpointer element_class, const GstClSetting *table, gsize offset)
{
  GObjectClass *klass = element_class;
  GstClProperties properties = { table, offset, 0 };

  klass->set_property = set_property;
  klass->get_property = get_property;
  for (guint i = 0; table[i].name; i++) {
    properties.size = MAX (properties.size, table[i].offset + get_field_size (&table[i]));
    if (table[i].overrides)
      g_object_class_override_property (klass, i + 1, table[i].name);
    else
      g_object_class_install_property (klass, i + 1, make_pspec (&table[i]));
  }
  g_type_set_qdata (G_TYPE_FROM_CLASS (klass), properties_quark (),
                    g_memdup2 (&properties, sizeof properties));
}

void
gst_cl_setting_copy (const GstClSetting *setting, gpointer to, gconstpointer from)
{
  gpointer target = G_STRUCT_MEMBER_P (to, setting->offset);
  gconstpointer source = G_STRUCT_MEMBER_P (from, setting->offset);

  if (is_text (setting) && *(char *const *) source)
    g_ref_string_acquire (*(char *const *) source);
  if (is_text (setting))
    g_clear_pointer ((char **) target, g_ref_string_release);
  memcpy (target, source, get_field_size (setting));
}

void
gst_cl_properties_copy (const GstClProperties *properties, gpointer to, gconstpointer from,
                        gconstpointer unchanged)
{
  for (const GstClSetting *s = properties->table; s->name; s++) {
    if (!unchanged || memcmp (G_STRUCT_MEMBER_P (to, s->offset),
                              G_STRUCT_MEMBER_P (unchanged, s->offset), get_field_size (s)) == 0)
      gst_cl_setting_copy (s, to, from);
  }
  if (!unchanged)
    memcpy (to, from, properties->size);
}

void
gst_cl_properties_clear (const GstClProperties *properties, gpointer settings)
{
  g_autofree gpointer zeros = g_malloc0 (properties->size);
  gst_cl_properties_copy (properties, settings, zeros, NULL);
}

static gboolean
check_number (const GstClSetting *setting, double number, GError **error)
{
  const char *name = setting->name;

  if (setting->lowest != setting->highest &&
      !(number >= setting->lowest && number <= setting->highest)) {
    if (setting->highest >= G_MAXINT && number < setting->lowest)
      return GST_CL_SETTINGS_ERROR (error, "The property %s cannot be %g: it must be %g or more.",
                                    name, number, setting->lowest);
    return GST_CL_SETTINGS_ERROR (error, "The property %s cannot be %g: it must be from %g to %g.",
                                  name, number, setting->lowest, setting->highest);
  }
  if (setting->odd && fmod (number, 2) == 0)
    return GST_CL_SETTINGS_ERROR (error,
                                  "The property %s cannot be %g: it must be odd, from %g to %g.",
                                  name, number, setting->lowest, setting->highest);
  if (setting->nonzero && (float) number == 0)
    return GST_CL_SETTINGS_ERROR (error, "The property %s cannot be 0.", name);
  if (setting->kind == GST_CL_SETTING_NUMBERS && !isfinite (number))
    return GST_CL_SETTINGS_ERROR (error, "The property %s takes finite numbers, not %g.", name,
                                  number);
  if (setting->kind == GST_CL_SETTING_INTEGERS && number != floor (number))
    return GST_CL_SETTINGS_ERROR (error, "The property %s takes whole numbers, not %g.", name,
                                  number);
  return TRUE;
}

static gboolean
check_list (const GstClSetting *setting, const GstClList *list, GError **error)
{
  if (list->length < 0 || list->length > GST_CL_MAX_LIST ||
      !(get_lengths (setting) >> list->length & 1)) {
    g_autofree char *lengths = describe_lengths (setting);
    return GST_CL_SETTINGS_ERROR (error,
                                  "The property %s takes a list of %s numbers, or an empty one.",
                                  setting->name, lengths);
  }

  for (int i = 0; i < list->length; i++) {
    if (!check_number (setting, list->items[i], error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_cl_setting_check (const GstClSetting *setting, gconstpointer settings, GError **error)
{
  gconstpointer field = G_STRUCT_MEMBER_P (settings, setting->offset);

  if (setting->kind == GST_CL_SETTING_INT)
    return check_number (setting, *(const int *) field, error);
  if (setting->kind == GST_CL_SETTING_UINT)
    return check_number (setting, *(const guint *) field, error);
  if (setting->kind == GST_CL_SETTING_UINT64)
    return check_number (setting, (double) *(const guint64 *) field, error);
  if (setting->kind == GST_CL_SETTING_DOUBLE)
    return check_number (setting, *(const double *) field, error);
  return setting->kind < GST_CL_SETTING_CHANNELS || check_list (setting, field, error);
}

gboolean
gst_cl_list_get_channels (const GstClList *list, const char *name, int count,
                          double values[OCL_MAX_CHANNELS], GError **error)
{
  if (list->length != 1 && list->length != count)
    return GST_CL_SETTINGS_ERROR (
        error,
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
  return roi->width > 0 ||
         GST_CL_SETTINGS_ERROR (error,
                                "The property roi, <%d,%d,%d,%d>, holds no pixel of the "
                                "%dx%d frame. Give <x,y,width,height>.",
                                asked.x, asked.y, asked.width, asked.height, picture->width,
                                picture->height);
}
