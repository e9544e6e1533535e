#include "opencl/ops/pixels/usersource.h"

#include "kernels/sources.h"

#include <errno.h>
#include <glib/gstdio.h>

#define MAX_BYTES (OCL_MAX_USER_SOURCE_MIB << 20)
#define MAX_QUOTED_CHARACTERS 2000
#define UTF8_BOM "\xef\xbb\xbf"
#define BEFORE_THE_START "before the start of "
#define AFTER_THE_END "after the end of "
#define SIGNATURE "float4 process (Input in, Parameters p, int x, int y)"

#define REFUSE(error, ...) OCL_SET_ERROR (error, OCL_ERROR_BUILD, __VA_ARGS__)

static char *
replace (const char *text, const char *pattern, const char *replacement)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_RAW, 0, NULL);
  return g_regex_replace_literal (regex, text, -1, 0, replacement, 0, NULL);
}

/* Reading */

char *
ocl_user_source_from_string (const char *string, GError **error)
{
  if (strlen (string) > MAX_BYTES) {
    REFUSE (error, "The source is longer than %d MiB.", OCL_MAX_USER_SOURCE_MIB);
    return NULL;
  }
  return replace (g_str_has_prefix (string, UTF8_BOM) ? string + strlen (UTF8_BOM) : string,
                  "\\r\\n?", "\n");
}

char *
ocl_user_source_from_file (const char *path, GError **error)
{
  g_autofree char *name = g_filename_display_name (path), *bytes = NULL;
  g_autoptr (GError) failure = NULL;
  GStatBuf status;
  gsize size;

  if (g_stat (path, &status) != 0) {
    REFUSE (error, "The file %s cannot be read: %s.", name, g_strerror (errno));
    return NULL;
  }
  /* Reading a pipe or a device might never end. */
  if (!S_ISREG (status.st_mode) || status.st_size > MAX_BYTES) {
    REFUSE (error, "%s must be a regular file of at most %d MiB.", name, OCL_MAX_USER_SOURCE_MIB);
    return NULL;
  }
  if (!g_file_get_contents (path, &bytes, &size, &failure)) {
    REFUSE (error, "%s.", failure->message);
    return NULL;
  }

  gboolean is_utf16 = g_str_has_prefix (bytes, "\xff\xfe") || g_str_has_prefix (bytes, "\xfe\xff");
  g_autofree char *text =
      is_utf16 ? g_convert (bytes, (gssize) size, "UTF-8", "UTF-16", NULL, &size, NULL)
               : g_steal_pointer (&bytes);
  if (!text || strlen (text) != size) {
    REFUSE (error, "The file %s is not text. It must hold OpenCL C source.", name);
    return NULL;
  }
  return ocl_user_source_from_string (text, error);
}

/* Composing */

/* Frees the names that kernels/pixels/user.cl takes up, such as STEP or limit(), for the user's own
 * use. Its macros are undefined, and the user's namesakes of its functions and types get a prefix.
 */
static void
append_name_releases (GString *program, const OclKernel *kernel)
{
  g_autoptr (GRegex) definition = g_regex_new (
      "^(?|#define (\\w+)|([a-z]\\w*) \\(|(?:\\}|typedef .*) (\\w+);)", G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  for (int i = 0; i < kernel->n_options; i++)
    g_string_append_printf (program, "#undef %s\n", kernel->option_names[i]);
  for (g_regex_match (definition, ocl_source_user, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL)) {
    g_autofree char *line = g_match_info_fetch (match, 0), *name = g_match_info_fetch (match, 1);
    if (*line == '#')
      g_string_append_printf (program, "#undef %s\n", name);
    else if (!g_str_equal (name, "pixel") && !g_str_equal (name, "Input"))
      g_string_append_printf (program, "#define %s user_%s\n", name, name);
  }
}

static gboolean
is_vector (const OclUserParameter *parameter)
{
  return parameter->length >= 2 && parameter->length <= 4;
}

static const char *
get_scalar_type (const OclUserParameter *parameter)
{
  return parameter->is_float ? "float" : "int";
}

/* Such as "float gain; int2 shift; float weights[9]; ". */
static void
append_members (GString *text, const OclUserParameters *parameters)
{
  for (int i = 0; i < parameters->count; i++) {
    const OclUserParameter *p = &parameters->declarations[i];
    if (p->length == 1)
      g_string_append_printf (text, "%s %s; ", get_scalar_type (p), p->name);
    else if (is_vector (p))
      g_string_append_printf (text, "%s%d %s; ", get_scalar_type (p), p->length, p->name);
    else
      g_string_append_printf (text, "%s %s[%d]; ", get_scalar_type (p), p->name, p->length);
  }
}

/* Filling the struct number by number spares the host from knowing its layout. This comes before
 * the user's text, whose macros could have the parameters' names. */
static void
append_parameters (GString *program, const OclUserParameters *parameters)
{
  g_string_append (program, "typedef struct { ");
  append_members (program, parameters);
  g_string_append (program,
                   "int gst_cl_unused; } Parameters;\n"
                   "static inline __attribute__ ((always_inline)) Parameters\n"
                   "gst_cl_unpack (const uint *words) { Parameters p; p.gst_cl_unused = 0;");
  for (int i = 0, word = 0; i < parameters->count; i++) {
    const OclUserParameter *p = &parameters->declarations[i];
    for (int j = 0; j < p->length; j++) {
      g_string_append_printf (program, " p.%s", p->name);
      if (p->length > 1)
        g_string_append_printf (program, is_vector (p) ? ".s%d" : "[%d]", j);
      g_string_append_printf (program, " = as_%s (words[%d]);", get_scalar_type (p), word++);
    }
  }
  g_string_append (program, " return p; }\n");
}

/* The number of the line that @program has reached. */
static int
count_lines (const GString *program)
{
  int count = 1;

  for (gsize i = 0; i < program->len; i++)
    count += program->str[i] == '\n';
  return count;
}

char *
ocl_user_source_compose (const char *text, const OclUserParameters *parameters,
                         const OclKernel *kernel, OclUserLines *lines)
{
  /* NVIDIA's compiler ignores #line. Without any, all compilers count the program's lines alike. */
  g_autofree char *library = replace (ocl_source_user, "(?m)^#line .*\n", "");
  GString *program = g_string_new (library);

  g_string_append (program, "typedef OclUserNumbers gst_cl_Numbers;\n");
  append_name_releases (program, kernel);
  append_parameters (program, parameters);
  lines->first = count_lines (program);
  lines->last = count_lines (g_string_append (program, text));
  g_string_append (
      program, "\n\nfloat4 gst_cl_call_process (Input in, const gst_cl_Numbers *gst_cl_numbers, "
               "int x, int y) "
               "{ return process (in, gst_cl_unpack ((const uint *) gst_cl_numbers), x, y); }\n");
  return g_string_free (program, FALSE);
}

/* Explaining */

static gboolean
has_word (const char *code, const char *word)
{
  g_autofree char *pattern = g_strdup_printf ("\\b%s\\b", word);
  return g_regex_match_simple (pattern, code, G_REGEX_RAW, 0);
}

gboolean
ocl_user_source_check (const char *text, const char *name, const OclUserParameters *parameters,
                       GError **error)
{
  /* A comment that is never closed ends with the text, which keeps the search linear. */
  g_autofree char *code = replace (text, "//[^\\n]*|(?s)/\\*.*?(?:\\*/|\\z)", " ");

  if (!has_word (code, "process")) {
    REFUSE (error, "%s has no function process. It must define " SIGNATURE ".", name);
    return FALSE;
  }
  /* To a compiler this is only worth a warning, but the frames would be garbage. */
  if (!has_word (code, "return")) {
    REFUSE (error, "The function process in %s must return the new pixel.", name);
    return FALSE;
  }
  for (int i = 0; i < parameters->count; i++) {
    const char *parameter = parameters->declarations[i].name;
    if (!has_word (code, parameter)) {
      REFUSE (error, "The parameter '%s' is unknown to %s. Check its spelling, or leave it out.",
              parameter, name);
      return FALSE;
    }
  }
  return TRUE;
}

typedef struct {
  const char *name;
  OclUserLines lines;
} Origin;

static gboolean
translate_location (const GMatchInfo *match, GString *result, gpointer data)
{
  const Origin *origin = data;
  g_autofree char *number = g_match_info_fetch (match, 1), *column = g_match_info_fetch (match, 2);
  gint64 line = g_ascii_strtoll (number, NULL, 10);
  gboolean is_before = line<origin->lines.first, is_after = line> origin->lines.last;

  if (!column || !*column)
    g_string_append (result, "      |");
  else if (is_before || is_after)
    g_string_append_printf (result, "%s%s", is_before ? BEFORE_THE_START : AFTER_THE_END,
                            origin->name);
  else
    g_string_append_printf (result, "%s:%d:%s", origin->name, (int) line - origin->lines.first + 1,
                            column);
  return FALSE;
}

/* Rewrites each FILE:LINE:COLUMN that is not in one of the driver's headers. Newer compilers also
 * put the line's number beside their quotes, and that is removed. */
static char *
translate_log (const char *log, Origin origin)
{
  g_autoptr (GRegex) location =
      g_regex_new ("(?|(?<![^\\s=])(?:<\\w+>|[^\\s<>=:]+)(?<!\\.h):(\\d+):(\\d+)|^ *(\\d+) \\|)",
                   G_REGEX_MULTILINE, 0, NULL);
  gboolean is_long = g_utf8_strlen (log, -1) > MAX_QUOTED_CHARACTERS;
  g_autofree char *start =
      is_long ? g_utf8_substring (log, 0, MAX_QUOTED_CHARACTERS) : g_strdup (log);

  return g_regex_replace_eval (location, g_strstrip (start), -1, 0, 0, translate_location, &origin,
                               NULL);
}

void
ocl_user_source_explain (const char *name, OclUserLines lines, const OclUserParameters *parameters,
                         const char *log, GError **error)
{
  g_autofree char *quote = translate_log (log, (Origin){ name, lines });
  g_autoptr (GString) hint = g_string_new (NULL);

  if (strstr (quote, AFTER_THE_END))
    g_string_append (hint,
                     "Check that all braces are closed, and that it defines " SIGNATURE ".\n");
  if (strstr (quote, "no member named") || strstr (quote, BEFORE_THE_START)) {
    g_string_append (hint, "Parameters has the members that the property parameters gives it: { ");
    append_members (hint, parameters);
    g_string_append (hint, "}.\n");
  }
  REFUSE (error, "%s does not compile:\n%s\n%s", name, quote, hint->str);
}
