/* The files in tests/data/calibration. */
#pragma once

#include "opencl/geometry/camera/calibration.h"

char *support_calibration_path (const char *name);
/* With the partner, where the file has one. */
OclCalibration support_load_calibration (const char *name, guint index);
