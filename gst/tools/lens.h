/* What the subcommands that take a calibration share. */
#pragma once

#include "gst/tools/job.h"

enum { LENS_CALIBRATION };

/* The options for the clundistort elements named "lens" and "right-lens". */
extern Setting lens_settings[];
