#include "gst/elements/pixels/gstclkernelparameters.h"

#include "gst/base/gstclproperties.h"

/* Sets *@is_float if the number is no int, and otherwise leaves it alone. */
static gboolean
get_number (const GValue *value, double *number, gboolean *is_float)
{
  g_auto (GValue) converted = G_VALUE_INIT;

  if (G_VALUE_HOLDS_BOOLEAN (value)) {
    *number = g_value_get_boolean (value);
    return TRUE;
  }
  if (!g_value_transform (value, g_value_init (&converted, G_TYPE_DOUBLE)))
    return FALSE;

  *number = g_value_get_double (&converted);
  *is_float |= G_VALUE_HOLDS_DOUBLE (value) || G_VALUE_HOLDS_FLOAT (value) ||
               GST_VALUE_HOLDS_FRACTION (value) || *number < G_MININT || *number > G_MAXINT;
  return TRUE;
}

static gboolean
add_field (OclUserParameters *parameters, const char *name, const GValue *value, GError **error)
{
  gboolean is_array = GST_VALUE_HOLDS_ARRAY (value), is_float = FALSE;
  guint length = is_array ? gst_value_array_get_size (value) : 1;
  g_autofree double *numbers = g_new (double, length);
  gboolean ok = length > 0;

  for (guint i = 0; ok && i < length; i++)
    ok = get_number (is_array ? gst_value_array_get_value (value, i) : value, &numbers[i],
                     &is_float);
  if (!ok)
    return GST_CL_SETTINGS_ERROR (
        error,
        "The parameter '%s' must be a number such as 4.0, a boolean, or a "
        "list of numbers such as <1.0,2.0>.",
        name);
  return ocl_user_parameters_add (parameters, name, is_float, numbers, (int) length, error);
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

gboolean
gst_cl_kernel_parameters_from_structure (OclUserParameters *parameters,
                                         const GstStructure *structure, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();

  for (int i = 0; structure && i < gst_structure_n_fields (structure); i++)
    g_ptr_array_add (names, (gpointer) gst_structure_nth_field_name (structure, i));
  /* The same fields in another order then need no new build. */
  g_ptr_array_sort (names, compare_names);

  memset (parameters, 0, sizeof *parameters);
  for (guint i = 0; i < names->len; i++) {
    const char *name = names->pdata[i];
    if (!add_field (parameters, name, gst_structure_get_value (structure, name), error))
      return FALSE;
  }
  return TRUE;
}
