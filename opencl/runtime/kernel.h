/* Runs a kernel: builds it when first needed, brings its buffers over, binds, enqueues and flushes.
 */
#pragma once

#include "opencl/runtime/image.h"

#define OCL_MAX_OPTIONS 40

/* One specialisation of a kernel. The strings are static, unless it has a @cache. */
typedef struct {
  const char *source; /* An ocl_source_ of kernels/sources.h */
  /* For a source that is made at run time: where its built kernels are kept, in place of the
   * queue's cache. The owner of the source starts with NULL, and frees the table with the source.
   */
  GHashTable **cache;
  const char *name;
  /* Another command comes at once, whose flush may serve for both. */
  gboolean is_followed;
  int n_options;
  const char *option_names[OCL_MAX_OPTIONS];
  int option_values[OCL_MAX_OPTIONS];
} OclKernel;

/* Adds -D@name=@value. */
void ocl_kernel_define (OclKernel *kernel, const char *name, int value);

typedef struct {
  enum { OCL_ARG_VALUE, OCL_ARG_BUFFER, OCL_ARG_PLANE, OCL_ARG_IMAGE } kind;
  const void *data;
  gsize size;
  OclAccess access;
} OclArg;

#define OCL_VALUE(variable)                                                                        \
  {                                                                                                \
    OCL_ARG_VALUE, &(variable), sizeof (variable), 0                                               \
  }
/* A global pointer. */
#define OCL_BUFFER(buffer, access)                                                                 \
  {                                                                                                \
    OCL_ARG_BUFFER, buffer, 0, access                                                              \
  }
/* An OclImage of one plane or NULL, for PLANE_ARGS() of kernels/common.h. */
#define OCL_PLANE(image, access)                                                                   \
  {                                                                                                \
    OCL_ARG_PLANE, image, 0, access                                                                \
  }
/* Any OclImage or NULL, for IMAGE_ARGS() of kernels/image.h. */
#define OCL_IMAGE(image, access)                                                                   \
  {                                                                                                \
    OCL_ARG_IMAGE, image, 0, access                                                                \
  }

/* So many groups of so many items, across and down. Mali and Adreno allow a heavy kernel fewer
 * items than the device's group_size, down to OCL_MIN_GROUP_SIZE. Such a launch changes its shape:
 *
 * - A kernel with reqd_work_group_size keeps its groups, and is built with a smaller GROUP_SIZE. So
 *   it finds its work by get_group_id(), and shares it among however many items there are.
 * - Any other kernel keeps its total of items, in more groups. So it finds its work by
 *   get_global_id(). */
typedef struct {
  int groups[2];
  int items[2];
} OclGrid;

/* For a kernel that treats each pixel alike. A GPU gets an item for each pixel, and a CPU one for
 * every @cpu_rows whole rows. */
OclGrid ocl_grid_cover (const OclDevice *device, int width, int height, int cpu_rows);

/* While this is on for the calling thread, a kernel that is not built yet does not block. Another
 * thread builds it, and its launches fail with OCL_ERROR_PENDING meanwhile. */
void ocl_kernel_allow_pending (gboolean allowed);

/* Builds @kernel as its first launch would. If the compiler rejects it, the error is
 * OCL_ERROR_BUILD and *@log, unless @log is NULL, is the compiler's own output, for g_free(). */
gboolean ocl_kernel_build (OclQueue *queue, const OclKernel *kernel, char **log, GError **error);

/* Does not wait for the kernel. */
gboolean ocl_kernel_launch (OclQueue *queue, const OclKernel *kernel, OclGrid grid,
                            const OclArg *args, guint n_args, GError **error);
