/* Reads other projects' expected results from the folder that GST_CL_ORACLES names. */
#pragma once

#include "opencl/ops/corners/harris.h"
#include "tests/support/support.h"

/* A main() that skips the suite where there is no folder. */
int oracles_main (int argc, char **argv, const char *name, Suite *(*make_suite) (void) );

/* @name is relative to the folder, here and below. */
GStrv oracles_read_lines (const char *name);
RefImage *oracles_read_image (const char *name);
/* An array of OclKeypoint, with the strengths divided by @unit. */
GArray *oracles_read_corners (const char *name, double unit);

/* Our corners, as an array of OclKeypoint, in the whole picture. */
GArray *oracles_find_corners (const char *image_name, OclHarrisParams params);
/* The corner of @list on the same pixel as @corner, or NULL. */
const OclKeypoint *oracles_find_twin (const GArray *list, const OclKeypoint *corner);
