/* The debug log of this layer. It cannot use GStreamer's, so the library passes the lines on. */
#pragma once

#include <glib.h>

/* INFO is for what happens once, such as a build; DEBUG for allocations; LOG for each command. */
typedef enum { OCL_LEVEL_INFO, OCL_LEVEL_DEBUG, OCL_LEVEL_LOG } OclLogLevel;

typedef struct {
  const char *file, *function;
  int line;
} OclLocation;

#define OCL_HERE ((OclLocation){ __FILE__, __func__, __LINE__ })

typedef void (*OclLogFunc) (OclLogLevel level, OclLocation location, const char *format,
                            va_list args);

/* Until this is called, nothing is logged. */
void ocl_log_set_func (OclLogFunc func);

void ocl_log (OclLogLevel level, OclLocation location, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

#define OCL_INFO(...) ocl_log (OCL_LEVEL_INFO, OCL_HERE, __VA_ARGS__)
#define OCL_DEBUG(...) ocl_log (OCL_LEVEL_DEBUG, OCL_HERE, __VA_ARGS__)
#define OCL_LOG(...) ocl_log (OCL_LEVEL_LOG, OCL_HERE, __VA_ARGS__)
