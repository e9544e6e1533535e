/* The tree that documentyaml.c and documentxml.c build and that document.c reads. */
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

/* A scalar with a copy of @text or, if that is NULL, an empty mapping. */
OclNode *ocl_node_new (const char *text, guint line);

gboolean ocl_document_check_depth (guint depth, GError **error);
/* For text that cannot be parsed, which is more often another format than a damaged file. */
gboolean ocl_document_fail_to_parse (gsize line, const char *problem, GError **error);

/* Both take UTF-8. The first may change it. */
OclNode *ocl_document_parse_yaml (char *text, GError **error);
OclNode *ocl_document_parse_xml (const char *text, GError **error);
