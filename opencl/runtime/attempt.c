#include "opencl/runtime/attempt.h"

static _Thread_local OclAttempt attempt;

void
ocl_attempt_begin (gboolean builds_in_background)
{
  attempt = (OclAttempt){ builds_in_background };
}

void
ocl_attempt_end (void)
{
  attempt = (OclAttempt){ 0 };
}

OclAttempt
ocl_attempt_get (void)
{
  return attempt;
}
