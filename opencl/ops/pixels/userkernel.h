/* Runs a function that a user wrote in OpenCL C on every pixel. docs/elements/kernel.md describes
 * what the function sees. */
#pragma once

#include "opencl/ops/pixels/userparameters.h"
#include "opencl/runtime/kernel.h"

/* A text together with the names and types of its parameters. It runs on one queue, and is not
 * thread-safe. */
typedef struct OclUserKernel OclUserKernel;

/* Messages call @text by @name. Fails with OCL_ERROR_BUILD if it has no function process, or does
 * not use one of the @parameters. It is compiled when it first runs. */
OclUserKernel *ocl_user_kernel_new (const char *text, const char *name,
                                    const OclUserParameters *parameters, GError **error);
void ocl_user_kernel_free (OclUserKernel *kernel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (OclUserKernel, ocl_user_kernel_free)

/* Whether @parameters differ from those that @kernel was made with in their numbers only. */
gboolean ocl_user_kernel_takes (const OclUserKernel *kernel, const OclUserParameters *parameters);

/* The images have the same size and format. With @is_interlaced they meet the conditions of
 * ocl_convert_fields(). A compile error is OCL_ERROR_BUILD, with a message for the user. */
gboolean ocl_user_kernel_run (OclUserKernel *kernel, OclQueue *queue, const OclImage *in,
                              const OclImage *out, const OclUserParameters *parameters,
                              gboolean is_interlaced, GError **error);
