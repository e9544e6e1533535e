/* An attempt is work that its thread is able to do again, such as one element's work on one frame.
 * If it asks for that, a launch whose kernel is being built fails with OCL_ERROR_PENDING. */
#pragma once

#include "opencl/runtime/device.h"

typedef struct {
  gboolean builds_in_background;
} OclAttempt;

/* These concern the calling thread. Attempts do not nest. */
void ocl_attempt_begin (gboolean builds_in_background);
void ocl_attempt_end (void);
OclAttempt ocl_attempt_get (void);
