#include "gst/tools/command.h"

#include <gst/cl/cl.h>

static gboolean
run (Job *unused, GError **error)
{
  g_auto (GStrv) names = gst_cl_list_devices (error);
  if (!names)
    return FALSE;

  g_autoptr (GstClContext) chosen = gst_cl_context_new (NULL, error);
  cl_context default_handle = chosen ? gst_cl_context_get_cl_context (chosen) : NULL;

  for (guint i = 0; names[i]; i++) {
    g_autofree char *index = g_strdup_printf ("%u", i);
    g_autoptr (GError) flaw = NULL;
    g_autoptr (GstClContext) context = gst_cl_context_new (index, &flaw);

    if (!context)
      g_print ("%u: %s\n   %s\n", i, names[i], flaw->message);
    else if (gst_cl_context_get_cl_context (context) == default_handle)
      g_print ("%u: %s (default)\n", i, names[i]);
    else
      g_print ("%u: %s\n", i, names[i]);
  }
  return chosen != NULL;
}

const Command command_devices = {
  .name = "devices",
  .summary = "List the OpenCL devices, and say why any cannot be used",
  .examples = "  gst-cl devices",
  .arguments = TAKES_NOTHING,
  .run = run,
};
