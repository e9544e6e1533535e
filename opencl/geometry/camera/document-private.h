/* The tree that documentparser.c builds and document.c reads. */
#pragma once

#include "opencl/geometry/camera/document.h"

/* Nodes are reference-counted, because an alias shares the node that it names. */
struct OclNode {
  char *text;       /* Only for a scalar. */
  GPtrArray *items; /* A list's items, or a mapping's keys and values in turn. */
  gboolean is_mapping;
  guint line;
  /* With every alias written out: its nodes plus their bytes of text, and its levels of nesting. */
  guint size, depth;
};
