#include "tests/bench/row.h"

#include <stdio.h>
#include <stdlib.h>

#define MIN_SAMPLES 5

BenchOptions bench_options;

static gboolean failed;

gboolean
bench_wants (const char *name)
{
  return g_regex_match (bench_options.only, name, 0, NULL);
}

int
bench_count_slots (gsize frame_bytes, int unit)
{
  return (int) (bench_options.rotated_bytes / (frame_bytes * unit) + 1) * unit;
}

void
bench_run_side_by_side (GThreadFunc function, gpointer items, gsize item_size, gsize count,
                        gpointer *results)
{
  for (gsize i = 0; i < count; i++)
    results[i] = g_thread_new ("reference", function, (char *) items + i * item_size);
  for (gsize i = 0; i < count; i++)
    results[i] = g_thread_join (results[i]);
}

static double
time_batch (BenchRun run, gpointer job, int count)
{
  gint64 start = g_get_monotonic_time ();

  run (job, count);
  return (double) (g_get_monotonic_time () - start);
}

static int
compare_doubles (const void *first, const void *second)
{
  double a = *(const double *) first, b = *(const double *) second;
  return (a > b) - (a < b);
}

BenchTimes
bench_time (BenchRun run, gpointer job, double seconds)
{
  double budget = seconds * G_USEC_PER_SEC, batch_time = budget / BENCH_MAX_SAMPLES, spent;
  BenchTimes times = { 0 };
  int batch = 1;

  /* Long batches make the wait at their end count for little. */
  while ((spent = time_batch (run, job, batch)) < batch_time / 4)
    batch *= 2;
  batch = (int) (batch * batch_time / MAX (spent, 1)) + 1;

  for (spent = 0; times.count < (spent < budget ? BENCH_MAX_SAMPLES : MIN_SAMPLES);) {
    double time = time_batch (run, job, batch);
    times.samples[times.count++] = time / batch;
    spent += time;
  }
  qsort (times.samples, times.count, sizeof (double), compare_doubles);
  return times;
}

double
bench_times_get_median (const BenchTimes *times)
{
  return (times->samples[(times->count - 1) / 2] + times->samples[times->count / 2]) / 2;
}

static void
add_key (BenchRow *row, const char *key)
{
  g_string_append_printf (row->json, "%s\"%s\": ", row->json->len ? ", " : "{", key);
}

static void
append_number (BenchRow *row, double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  g_string_append (row->json, g_ascii_formatd (text, sizeof text, "%.9g", value));
}

void
bench_row_add_number (BenchRow *row, const char *key, double value)
{
  add_key (row, key);
  append_number (row, value);
}

void
bench_row_add_text (BenchRow *row, const char *key, const char *value)
{
  add_key (row, key);
  g_string_append_c (row->json, '"');
  for (const char *c = value; *c; c++) {
    if (*c == '"' || *c == '\\' || g_ascii_iscntrl (*c))
      g_string_append_printf (row->json, "\\u%04x", *c);
    else
      g_string_append_c (row->json, *c);
  }
  g_string_append_c (row->json, '"');
}

void
bench_row_add_times (BenchRow *row, const BenchTimes *times)
{
  bench_row_add_number (row, "median_us", bench_times_get_median (times));
  add_key (row, "samples_us");
  for (int i = 0; i < times->count; i++) {
    g_string_append (row->json, i ? ", " : "[");
    append_number (row, times->samples[i]);
  }
  g_string_append_c (row->json, ']');
}

BenchRow
bench_row_new (const char *name, const char *implementation, int width, int height)
{
  BenchRow row = { g_string_new (NULL), NULL };
  g_autofree char *size = width ? g_strdup_printf ("%dx%d", width, height) : g_strdup ("");

  bench_row_add_text (&row, "name", name);
  bench_row_add_text (&row, "size", size);
  bench_row_add_text (&row, "implementation", implementation);
  return row;
}

void
bench_row_fail (BenchRow *row, const char *format, ...)
{
  va_list args;

  failed = TRUE;
  va_start (args, format);
  if (!row->error)
    row->error = g_strdup_vprintf (format, args);
  va_end (args);
}

void
bench_row_print (BenchRow *row)
{
  if (row->error)
    bench_row_add_text (row, "error", row->error);
  printf ("%s}\n", row->json->str);
  fflush (stdout);
  g_string_free (g_steal_pointer (&row->json), TRUE);
  g_clear_pointer (&row->error, g_free);
}

gboolean
bench_has_failed (void)
{
  return failed;
}

void
bench_die (const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_printerr ("gst-cl-bench: %s\n", g_strdup_vprintf (format, args));
  va_end (args);
  /* Exit handlers could wait for threads that are still at work. */
  _Exit (EXIT_FAILURE);
}
