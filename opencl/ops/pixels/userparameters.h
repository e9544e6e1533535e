/* The parameters of a user's kernel. Their declarations become part of its source and their numbers
 * are an argument of the launch, so new numbers need no new build. */
#pragma once

#include "kernels/pixels/user_types.h"

#include <glib.h>

#define OCL_MAX_USER_PARAMETERS 32
#define OCL_MAX_USER_NAME 63

typedef struct {
  char name[OCL_MAX_USER_NAME + 1];
  gboolean is_float; /* Otherwise it is an int. */
  int length;        /* 1 is a scalar, 2 to 4 are a vector, and more are an array. */
} OclUserParameter;

/* A plain value that can be copied and compared as bytes. All zeros is no parameter. */
typedef struct {
  int count;
  OclUserParameter declarations[OCL_MAX_USER_PARAMETERS];
  OclUserNumbers numbers;
} OclUserParameters;

/* Fails if @name is no C identifier, or if there are too many parameters or numbers. */
gboolean ocl_user_parameters_add (OclUserParameters *parameters, const char *name,
                                  gboolean is_float, const double *numbers, int length,
                                  GError **error);

gboolean ocl_user_parameters_have_same_types (const OclUserParameters *a,
                                              const OclUserParameters *b);
