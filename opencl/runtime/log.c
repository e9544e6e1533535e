#include "opencl/runtime/log.h"

static _Atomic OclLogFunc log_func;

void
ocl_log_set_func (OclLogFunc func)
{
  log_func = func;
}

void
ocl_log (OclLogLevel level, OclLocation location, const char *format, ...)
{
  OclLogFunc func = log_func;
  va_list args;

  if (!func)
    return;
  va_start (args, format);
  func (level, location, format, args);
  va_end (args);
}
