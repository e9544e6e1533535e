/* Short lists that go to a kernel and back with every frame. Their length varies, so their buffers
 * come in a few generous sizes that the queue can reuse, and only the part in use is transferred.
 */
#pragma once

#include "opencl/runtime/image.h"

/* Makes @list one row of bytes, a copy of @data, to give to OCL_PLANE(). @size is not 0. */
gboolean ocl_list_new_input (OclImage *list, OclQueue *queue, const void *data, gsize size,
                             GError **error);

/* A buffer that has room for @size bytes of a kernel's results. */
OclBuffer *ocl_list_new_results (OclQueue *queue, gsize size, GError **error);
/* Blocks until the results are in @data. */
gboolean ocl_list_read_results (OclBuffer *results, void *data, gsize size, GError **error);
