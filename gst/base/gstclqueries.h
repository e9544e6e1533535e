/* Keeps queries from multiplying where branches part and meet again. A query reaches the far side
 * of a split and merge once for each branch, so through n such stages of three it would come 3^n
 * times. */
#pragma once

#include <gst/gst.h>

typedef gboolean (*GstClQueryFunc) (GstPad *pad, GstQuery *query);

/* Calls @ask. Until the thread's outermost such call returns, gst_cl_query_once() remembers. */
gboolean gst_cl_query_branches (GstPad *pad, GstQuery *query, GstClQueryFunc ask);
/* The same, but an answer that is remembered for this pad, function and question is repeated. A
 * pad's caps queries must all have the same filter. */
gboolean gst_cl_query_once (GstPad *pad, GstQuery *query, GstClQueryFunc ask);

/* Whether a caps query offers nothing but fixed choices. Then the answer has the order of that
 * filter, and an element need not ask further on what is preferred there. */
gboolean gst_cl_query_has_fixed_choices (GstQuery *query);
