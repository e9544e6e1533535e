/* The text of a user's kernel: reading it, joining it with kernels/pixels/user.cl, and explaining
 * what is wrong with it. Errors that blame the text are OCL_ERROR_BUILD. */
#pragma once

#include "opencl/ops/pixels/userparameters.h"
#include "opencl/runtime/kernel.h"

#define OCL_MAX_USER_SOURCE_MIB 1

/* These give text without a byte-order mark, whose lines end in \n. A file may be UTF-8 or UTF-16.
 */
char *ocl_user_source_from_string (const char *string, GError **error);
char *ocl_user_source_from_file (const char *path, GError **error);

/* The numbers of the first and last line that the user's text has in the whole program. */
typedef struct {
  int first, last;
} OclUserLines;

/* The whole program for @kernel, whose options are set. */
char *ocl_user_source_compose (const char *text, const OclUserParameters *parameters,
                               const OclKernel *kernel, OclUserLines *lines);

/* Fails if @text lacks process(), returns nothing, or never mentions one of the @parameters. */
gboolean ocl_user_source_check (const char *text, const char *name,
                                const OclUserParameters *parameters, GError **error);

/* Sets the error for a program that the compiler rejected with this @log. The message counts
 * lines as the user does. */
void ocl_user_source_explain (const char *name, OclUserLines lines,
                              const OclUserParameters *parameters, const char *log, GError **error);
