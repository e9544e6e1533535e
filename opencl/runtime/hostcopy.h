/* Copies a frame's rows in the host's memory. One core moves only a fraction of what the memory and
 * the bus can, so several threads share a large copy. */
#pragma once

#include <glib.h>

/* @count rows of @size bytes, and their place in the destination. */
typedef struct {
  const guint8 *source;
  gssize source_stride;
  gsize offset, stride;
  gsize size, count;
} OclRows;

typedef struct {
  guint8 *destination;
  /* In the order of their offsets. */
  const OclRows *parts;
  guint n_parts;
  /* A device fetches bytes more slowly from a core's cache than from memory. */
  gboolean bypasses_cache;
  /* Optional. Called now and then on the caller's thread, when the first @size bytes of the
   * destination are ready. */
  void (*progress) (gsize size, gpointer data);
  gpointer data;
} OclHostCopy;

/* Returns when all is copied. */
void ocl_host_copy (const OclHostCopy *copy);
