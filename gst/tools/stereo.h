/* What the subcommands for a stereo camera share. */
#pragma once

#include "gst/tools/job.h"

/* The options for the element named "matcher". */
extern Setting stereo_settings[];

/* Builds the job's pipeline. @description leads from the rectified views, "lens." and
 * "right-lens.", to "out.". Without a second input, the views are the halves of the first. */
gboolean stereo_build (Job *job, const char *description, GError **error);
