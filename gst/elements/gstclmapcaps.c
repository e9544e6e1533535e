#include "gst/elements/gstclmapcaps.h"

GstCaps *
gst_cl_caps_swap_video_and_maps (const GstCaps *caps, GstStaticCaps *maps)
{
  static const char *const kept[] = { "width", "height", "framerate" };
  static GstStaticCaps video = GST_STATIC_CAPS (GST_CL_VIDEO_CAPS);
  g_autoptr (GstCaps) other = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const GstStructure *from = gst_caps_get_structure (caps, i);
    GstCaps *to =
        gst_caps_make_writable (gst_static_caps_get (gst_cl_is_tensor (from) ? &video : maps));

    for (gsize j = 0; j < G_N_ELEMENTS (kept); j++)
      gst_cl_structure_copy_field (gst_caps_get_structure (to, 0), kept[j], from, kept[j]);
    other = gst_caps_merge (other, to);
  }
  return gst_cl_caps_to_plain (other);
}
