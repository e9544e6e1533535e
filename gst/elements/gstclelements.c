#include "gst/elements/gstclelements.h"

#include "gst/base/gstclmetas.h"
#include "gst/cl/cl.h"
#include "gst/cl/gstcllog-private.h"

#define REGISTER(name) (gst_cl_log_register (#name), GST_ELEMENT_REGISTER (name, plugin))

/* No OpenCL call here: a failed probe would leave an empty plugin in the registry's cache. */
gboolean
gst_cl_register_elements (GstPlugin *plugin)
{
  gboolean ok = TRUE;

  gst_cl_log_init ();
  if (!gst_cl_register_metas ())
    return FALSE;

  ok &= REGISTER (clcolormap);
  ok &= REGISTER (clconvert);
  ok &= REGISTER (clcrop);
  ok &= REGISTER (cldebayer);
  ok &= REGISTER (cldisparity);
  ok &= REGISTER (cldownload);
  ok &= REGISTER (clequalize);
  ok &= REGISTER (clfill);
  ok &= REGISTER (clflow);
  ok &= REGISTER (clharris);
  ok &= REGISTER (clinvert);
  ok &= REGISTER (clkernel);
  ok &= REGISTER (clkeypointenc);
  ok &= REGISTER (clkeypointoverlay);
  ok &= REGISTER (clmask);
  ok &= REGISTER (clmatch);
  ok &= REGISTER (clmerge);
  ok &= REGISTER (clmotion);
  ok &= REGISTER (clodometry);
  ok &= REGISTER (clorb);
  ok &= REGISTER (clpyramid);
  ok &= REGISTER (clsplit);
  ok &= REGISTER (clstabilize);
  ok &= REGISTER (clstereo);
  ok &= REGISTER (cltag);
  ok &= REGISTER (cltrack);
  ok &= REGISTER (clundistort);
  ok &= REGISTER (clupload);
  ok &= REGISTER (clwarp);
  return ok;
}
