/* An element's properties, declared in a table and kept in one struct, so that a frame can take
 * them all at once. They accept any value of their type: GLib would only warn about one outside a
 * declared range, and go on with the old one. */
#pragma once

#include "opencl/runtime/image.h"

#include <gst/gst.h>

typedef enum {
  GST_CL_SETTING_BOOLEAN,
  GST_CL_SETTING_INT,
  GST_CL_SETTING_UINT,
  GST_CL_SETTING_DOUBLE,
  GST_CL_SETTING_ENUM,
  /* A GstClList of one number for all channels, or one for each. */
  GST_CL_SETTING_CHANNELS,
  /* A GstClList that is empty, or has @length integers. */
  GST_CL_SETTING_INTEGERS,
} GstClSettingKind;

typedef struct {
  int length; /* -1 if an item was no number. */
  double items[OCL_MAX_CHANNELS];
} GstClList;

typedef struct {
  const char *name, *blurb;
  GstClSettingKind kind;
  gsize offset; /* In the element's struct of settings. */
  double initial;
  /* What makes sense, for a number or a list's items; both 0 is anything. */
  double lowest, highest;
  gboolean odd, nonzero;
  int length;
  GType (*enum_type) (void);
} GstClSetting;

/* @table is static and ends with an empty entry. The struct lies at @offset in the instance. */
void gst_cl_settings_install (gpointer element_class, const GstClSetting *table, gsize offset);

/* Fails, naming the property, if one makes no sense. */
gboolean gst_cl_settings_check (gpointer element, GError **error);
/* Checks, and copies the struct, with no change in between. */
gboolean gst_cl_settings_read (gpointer element, gpointer settings, gsize size, GError **error);

/* Spreads a list over @count channels. */
gboolean gst_cl_list_get_channels (const GstClList *list, const char *name, int count,
                                   double values[OCL_MAX_CHANNELS], GError **error);
/* The property roi in a picture of this size; all of it where the list is empty. */
gboolean gst_cl_list_get_roi (const GstClList *list, const OclImage *picture, OclRect *roi,
                              GError **error);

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
