#include "opencl/ops/pixels/userparameters.h"

#include "opencl/runtime/error.h"

static gboolean
is_identifier (const char *name)
{
  return *name && !g_ascii_isdigit (*name) && strlen (name) <= OCL_MAX_USER_NAME &&
         !name[strspn (name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")];
}

/* The keywords, types and macros of OpenCL C. */
static gboolean
is_reserved (const char *name)
{
  return g_regex_match_simple (
      "^(__\\w+|(u?(char|short|int|long)|half|float|double|bool)(2|3|4|8|16)?|"
      "(image[123]d\\w*|sampler|event|size|ptrdiff|u?intptr)_t|(FLT|DBL|CLK?|M)_[A-Z0-9_]+|"
      "INFINITY|NAN|"
      "auto|break|case|const|constant|continue|default|do|else|enum|extern|false|for|generic|"
      "global|"
      "goto|if|inline|kernel|local|private|read_only|read_write|register|restrict|return|signed|"
      "sizeof|static|struct|switch|true|typedef|union|unsigned|vec_step|void|volatile|while|write_"
      "only)$",
      name, G_REGEX_RAW, 0);
}

gboolean
ocl_user_parameters_add (OclUserParameters *parameters, const char *name, gboolean is_float,
                         const double *numbers, int length, GError **error)
{
  int used = 0;

  for (int i = 0; i < parameters->count; i++)
    used += parameters->declarations[i].length;
  if (!is_identifier (name)) {
    OCL_SET_ERROR (error, OCL_ERROR_BUILD,
                   "The parameter '%.80s' needs a name that OpenCL C allows: up to %d letters, "
                   "digits and underscores.",
                   name, OCL_MAX_USER_NAME);
    return FALSE;
  }
  if (is_reserved (name)) {
    OCL_SET_ERROR (error, OCL_ERROR_BUILD,
                   "The parameter '%s' needs another name, because OpenCL C reserves this one.",
                   name);
    return FALSE;
  }
  if (parameters->count == OCL_MAX_USER_PARAMETERS || length > OCL_MAX_USER_NUMBERS - used) {
    OCL_SET_ERROR (error, OCL_ERROR_BUILD,
                   "There is no room for the parameter '%s'. The limit is %d parameters, with %d "
                   "numbers in all.",
                   name, OCL_MAX_USER_PARAMETERS, OCL_MAX_USER_NUMBERS);
    return FALSE;
  }

  OclUserParameter *parameter = &parameters->declarations[parameters->count++];
  *parameter = (OclUserParameter){ .is_float = is_float, .length = length };
  g_strlcpy (parameter->name, name, sizeof parameter->name);
  for (int i = 0; i < length; i++) {
    float single = (float) numbers[i];
    if (is_float)
      memcpy (&parameters->numbers.words[used + i], &single, sizeof single);
    else
      parameters->numbers.words[used + i] = (cl_uint) (cl_int) numbers[i];
  }
  return TRUE;
}

gboolean
ocl_user_parameters_have_same_types (const OclUserParameters *a, const OclUserParameters *b)
{
  return a->count == b->count &&
         memcmp (a->declarations, b->declarations, a->count * sizeof (OclUserParameter)) == 0;
}
