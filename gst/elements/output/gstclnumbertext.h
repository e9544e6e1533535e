/* Numbers as text, the same in every locale. A frame has thousands, and printf would take longer
 * over them than the device takes over the frame. */
#pragma once

#include <glib.h>

static inline void
gst_cl_append_word (GString *text, const char *word)
{
  while (*word)
    g_string_append_c (text, *word++);
}

void gst_cl_append_integer (GString *text, guint64 number);

/* These write what "%.9g" and "%.17g" would, which reads back to the same number, or @missing for
 * a number that is not finite. */
void gst_cl_append_float (GString *text, float number, const char *missing);
void gst_cl_append_double (GString *text, double number, const char *missing);
