/* An attempt is work that its thread is able to do again, such as one element's work on one frame.
 * During an attempt, a launch may fail in two ways that are not final:
 *
 * OCL_ERROR_REPEAT   A kernel cannot run with as many items a group as the device can, as happens
 *                    on Mali and Adreno. The device's group_size has been lowered, so all grids
 *                    have to be computed again.
 * OCL_ERROR_PENDING  The kernel is being built in the background. This happens only if the attempt
 *                    asked for it. */
#pragma once

#include "opencl/runtime/device.h"

typedef struct {
  /* The device's, as it was when the attempt began. 0 outside of an attempt. */
  guint group_size;
  gboolean builds_in_background;
} OclAttempt;

/* These concern the calling thread. Attempts do not nest. */
void ocl_attempt_begin (const OclDevice *device, gboolean builds_in_background);
void ocl_attempt_end (void);
OclAttempt ocl_attempt_get (void);
