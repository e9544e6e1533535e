#include "gst/elements/output/gstclnumbertext.h"

#include <math.h>

/* A float times 10^12 is still exact in a double, and "%g" takes an exponent just after that. */
#define MAX_DECIMALS 12

/* Writes @number / 10^@decimals. */
static void
append_decimal (GString *text, guint64 number, int decimals)
{
  char digits[24] = "";
  char *first = digits + sizeof digits - 1;

  for (; decimals > 0 && number % 10 == 0; decimals--)
    number /= 10;
  for (int place = -decimals; number > 0 || place <= 0; place++) {
    if (place == 0 && decimals > 0)
      *--first = '.';
    *--first = (char) ('0' + number % 10);
    number /= 10;
  }
  gst_cl_append_word (text, first);
}

void
gst_cl_append_integer (GString *text, guint64 number)
{
  append_decimal (text, number, 0);
}

static void
append_formatted (GString *text, const char *format, double number, const char *missing)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  gst_cl_append_word (
      text, isfinite (number) ? g_ascii_formatd (digits, sizeof digits, format, number) : missing);
}

void
gst_cl_append_float (GString *text, float number, const char *missing)
{
  double scaled = fabsf (number);
  int decimals = 0;

  for (; scaled > 0 && scaled < 1e8 && decimals <= MAX_DECIMALS; decimals++)
    scaled *= 10;
  if (!(scaled < 1e9) || decimals > MAX_DECIMALS) {
    append_formatted (text, "%.9g", number, missing);
    return;
  }

  if (signbit (number))
    g_string_append_c (text, '-');
  append_decimal (text, (guint64) llrint (scaled), decimals);
}

void
gst_cl_append_double (GString *text, double number, const char *missing)
{
  append_formatted (text, "%.17g", number, missing);
}
