/* Answers upstream's allocation query, for any of the base classes. */
#pragma once

#include <gst/gst.h>

/* Offers a pool of pinned frames for video. An element that passes its input on gives its source
 * pad as @onward. It then asks for as many frames as downstream does, and only for metas that
 * downstream can take too. @n_held is how many input buffers it keeps between frames. */
gboolean gst_cl_element_propose_allocation (gpointer element, GstQuery *query, GstPad *onward,
                                            guint n_held);
