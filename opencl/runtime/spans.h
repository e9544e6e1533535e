/* A small set of byte ranges: the parts of a buffer that one side has up to date. */
#pragma once

#include <glib.h>

#define OCL_MAX_SPANS 4

typedef struct {
  gsize start, end;
} OclSpan;

/* All zeros is the empty set. */
typedef struct {
  guint count;
  OclSpan spans[OCL_MAX_SPANS];
} OclSpans;

/* Adds @span. Returns it less the ends that were there already, which may leave it empty.
 * A full set forgets a range, which costs a transfer and nothing else. */
OclSpan ocl_spans_add (OclSpans *set, OclSpan span);
