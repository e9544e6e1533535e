/* An element's properties, declared in a table and kept in one struct. They declare their ranges,
 * but store any value of their type, so that a wrong one becomes an error that names it. */
#pragma once

#include "opencl/runtime/image.h"

#include <gst/gst.h>

#define GST_CL_MAX_LIST 16

/* Each comment gives the type of the struct's field. */
typedef enum {
  GST_CL_SETTING_BOOLEAN, /* gboolean */
  GST_CL_SETTING_INT,     /* int */
  GST_CL_SETTING_UINT,    /* guint */
  GST_CL_SETTING_UINT64,  /* guint64 */
  GST_CL_SETTING_DOUBLE,  /* double */
  GST_CL_SETTING_ENUM,    /* an enum */
  /* char *: NULL or a GRefString, which has a new address each time that the property is set */
  GST_CL_SETTING_STRING,
  GST_CL_SETTING_STRUCTURE, /* The same, with a GstStructure's text */
  GST_CL_SETTING_CHANNELS,  /* GstClList: one number for all channels, or one for each */
  GST_CL_SETTING_INTEGERS,  /* GstClList: empty, or @length integers */
  GST_CL_SETTING_NUMBERS,   /* GstClList: empty, or finite numbers of one of the @lengths */
} GstClSettingKind;

typedef struct {
  int length; /* -1 if an item was no number. */
  double items[GST_CL_MAX_LIST];
} GstClList;

typedef struct {
  /* The blurb need not state the valid values. */
  const char *name, *blurb;
  GstClSettingKind kind;
  gsize offset;   /* In the element's struct of settings. */
  double initial; /* For a list of integers: unless it is 0, every item of the default. */
  /* The valid range of a number or of a list's items. Both 0 is anything. */
  double lowest, highest;
  gboolean odd, nonzero;
  int length;
  guint lengths; /* Bit n is set if n numbers will do. */
  GType (*enum_type) (void);
  /* An interface of the element declares the property. */
  gboolean overrides;
} GstClSetting;

typedef struct {
  const GstClSetting *table;
  gsize offset, size; /* Of the struct in the instance. */
} GstClProperties;

/* @table is static and ends with an empty entry. The struct lies at @offset in the instance, ends
 * with a property, and is guarded by the object's lock. */
void gst_cl_settings_install (gpointer element_class, const GstClSetting *table, gsize offset);
/* NULL for an element without a table. */
const GstClProperties *gst_cl_element_get_properties (gpointer element);

/* Fails, naming the property, if its field in the struct @settings is not valid. */
gboolean gst_cl_setting_check (const GstClSetting *setting, gconstpointer settings, GError **error);
/* Copies the property's field from one such struct to another. */
void gst_cl_setting_copy (const GstClSetting *setting, gpointer to, gconstpointer from);
/* Copies the whole struct; or with @unchanged, the properties in which @to is still the same as
 * that. */
void gst_cl_properties_copy (const GstClProperties *properties, gpointer to, gconstpointer from,
                             gconstpointer unchanged);
void gst_cl_properties_clear (const GstClProperties *properties, gpointer settings);

/* Sets an error that blames the properties, and is FALSE. */
#define GST_CL_SETTINGS_ERROR(error, ...)                                                          \
  (g_set_error (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS, __VA_ARGS__), FALSE)

/* Spreads a list over @count channels. */
gboolean gst_cl_list_get_channels (const GstClList *list, const char *name, int count,
                                   double values[OCL_MAX_CHANNELS], GError **error);
/* The property roi, cut to @picture; all of the picture where the list is empty. */
gboolean gst_cl_list_get_roi (const GstClList *list, const OclImage *picture, OclRect *roi,
                              GError **error);
/* The rest of the table's entry for the property roi. */
#define GST_CL_ROI_SETTING .lowest = G_MININT, .highest = G_MAXINT, .length = 4

GType gst_cl_border_get_type (void);

/* Defines @function, which registers an enum type with these GEnumValues. */
#define GST_CL_DEFINE_ENUM(function, name, ...)                                                    \
  GType function (void)                                                                            \
  {                                                                                                \
    static const GEnumValue values[] = { __VA_ARGS__, { 0 } };                                     \
    static gsize type;                                                                             \
    if (g_once_init_enter (&type))                                                                 \
      g_once_init_leave (&type, g_enum_register_static (name, values));                            \
    return type;                                                                                   \
  }                                                                                                \
  GType function (void)
