#include "opencl/runtime/spans.h"

OclSpan
ocl_spans_add (OclSpans *set, OclSpan span)
{
  OclSpan missing = span, joined = span;
  guint kept = 0;

  for (guint i = 0; i < set->count; i++) {
    OclSpan old = set->spans[i];
    if (old.end < span.start || old.start > span.end) {
      set->spans[kept++] = old;
      continue;
    }
    if (old.start <= missing.start)
      missing.start = CLAMP (old.end, missing.start, missing.end);
    else if (old.end >= missing.end)
      missing.end = MIN (old.start, missing.end);
    joined = (OclSpan){ MIN (joined.start, old.start), MAX (joined.end, old.end) };
  }

  set->count = MIN (kept + 1, OCL_MAX_SPANS);
  set->spans[set->count - 1] = joined;
  return missing;
}
