/* One measurement: times a job, collects facts about it, and prints them as a line of JSON. */
#pragma once

#include <glib.h>

typedef struct {
  GRegex *only;
  gboolean peers;
  /* Of timed work for each row. */
  double seconds;
  /* Inputs and outputs take turns until they cover so many bytes, so that no cache holds them. */
  gsize rotated_bytes;
} BenchOptions;

extern BenchOptions bench_options;

#define BENCH_MAX_SAMPLES 9

typedef struct {
  /* Each is the mean of a batch, in microseconds a frame. Sorted. */
  double samples[BENCH_MAX_SAMPLES];
  int count;
} BenchTimes;

typedef struct {
  GString *json;
  char *error;
} BenchRow;

/* Does @count more frames of @job, and returns once the device has finished them. */
typedef void (*BenchRun) (gpointer job, int count);

gboolean bench_wants (const char *name);
/* How many frames to rotate, each of which touches @frame_bytes. A multiple of @unit. */
int bench_count_slots (gsize frame_bytes, int unit);

/* Calls @function on each of the @count @items in a thread of its own. The references are slow, so
 * they run side by side, and end before anything is timed. */
void bench_run_side_by_side (GThreadFunc function, gpointer items, gsize item_size, gsize count,
                             gpointer *results);

/* The caller has warmed the job up. */
BenchTimes bench_time (BenchRun run, gpointer job, double seconds);
double bench_times_get_median (const BenchTimes *times);

BenchRow bench_row_new (const char *name, const char *implementation, int width, int height);
void bench_row_add_number (BenchRow *row, const char *key, double value);
void bench_row_add_text (BenchRow *row, const char *key, const char *value);
void bench_row_add_times (BenchRow *row, const BenchTimes *times);
/* Marks the output as wrong. The other rows still run, and the program fails at the end. */
void bench_row_fail (BenchRow *row, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Also frees the row. */
void bench_row_print (BenchRow *row);

gboolean bench_has_failed (void);
G_NORETURN void bench_die (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* Ends the program unless @call, which is given `&error`, returns something true. */
#define BENCH_TRY(call)                                                                            \
  G_STMT_START                                                                                     \
  {                                                                                                \
    GError *error = NULL;                                                                          \
    if (!(call))                                                                                   \
      bench_die ("%s", error ? error->message : #call " failed");                                  \
  }                                                                                                \
  G_STMT_END
