#include "gst/elements/gstclelements.h"

#include "gst/cl/cl.h"
#include "gst/cl/gstclerror-private.h"
#include "gst/cl/gstclkeypointmeta-private.h"

/* No OpenCL call here: a failed probe would leave an empty plugin in the registry's cache. */
gboolean
gst_cl_register_elements (GstPlugin *plugin)
{
  gboolean ok = TRUE;

  GST_DEBUG_CATEGORY_INIT (gst_cl_debug, "opencl", 0, "OpenCL elements");
  gst_cl_keypoint_meta_get_info ();

  ok &= GST_ELEMENT_REGISTER (clconvert, plugin);
  ok &= GST_ELEMENT_REGISTER (cldownload, plugin);
  ok &= GST_ELEMENT_REGISTER (clfill, plugin);
  ok &= GST_ELEMENT_REGISTER (clharris, plugin);
  ok &= GST_ELEMENT_REGISTER (clinvert, plugin);
  ok &= GST_ELEMENT_REGISTER (clkeypointenc, plugin);
  ok &= GST_ELEMENT_REGISTER (clkeypointoverlay, plugin);
  ok &= GST_ELEMENT_REGISTER (clmask, plugin);
  ok &= GST_ELEMENT_REGISTER (clmerge, plugin);
  ok &= GST_ELEMENT_REGISTER (clpyramid, plugin);
  ok &= GST_ELEMENT_REGISTER (clsplit, plugin);
  ok &= GST_ELEMENT_REGISTER (cltrack, plugin);
  ok &= GST_ELEMENT_REGISTER (clupload, plugin);
  return ok;
}
