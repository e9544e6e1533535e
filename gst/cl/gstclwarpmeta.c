#include "gst/cl/gstclwarpmeta-private.h"

static gboolean
init_meta (GstMeta *meta, gpointer params, GstBuffer *buffer)
{
  return TRUE;
}

static gboolean
transform_meta (GstBuffer *to, GstMeta *meta, GstBuffer *from, GQuark type, gpointer data)
{
  gst_cl_buffer_mark_warped (to);
  return TRUE;
}

static gpointer
register_meta (gpointer data)
{
  static const gchar *tags[] = { NULL };
  GType api = gst_meta_api_type_register ("GstClWarpMetaAPI", tags);

  return (gpointer) gst_meta_register (api, "GstClWarpMeta", sizeof (GstMeta), init_meta, NULL,
                                       transform_meta);
}

static const GstMetaInfo *
get_info (void)
{
  static GOnce once = G_ONCE_INIT;
  return g_once (&once, register_meta, NULL);
}

void
gst_cl_buffer_mark_warped (GstBuffer *buffer)
{
  if (!gst_cl_buffer_is_warped (buffer))
    gst_buffer_add_meta (buffer, get_info (), NULL);
}

gboolean
gst_cl_buffer_is_warped (GstBuffer *buffer)
{
  return gst_buffer_get_meta (buffer, get_info ()->api) != NULL;
}
