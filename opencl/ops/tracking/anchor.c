#include "opencl/ops/tracking/anchor.h"

#include "kernels/sources.h"
#include "kernels/tracking/anchor_types.h"

/* Buffers come in a few sizes, so that the queue can reuse them. */
#define LEAST_ROOM 1024

/* A CPU reads the rows as aligned vectors. */
G_STATIC_ASSERT (sizeof (OclAnchor) % 32 == 0);

static OclAnchorQuery *
list_queries (const OclKeypoints *known, const OclKeypoints *tracks, const OclImage *from)
{
  OclAnchorQuery *queries = g_new (OclAnchorQuery, tracks->count);
  guint n_known = known ? known->count : 0, row = 0;

  for (guint i = 0; i < tracks->count; i++) {
    OclPosition start = ocl_window_get_position (&tracks->points[i], from);

    while (row < n_known && known->points[row].id < tracks->points[i].id)
      row++;
    gboolean is_known = row < n_known && known->points[row].id == tracks->points[i].id;
    queries[i] = (OclAnchorQuery){ start.x, start.y, is_known ? (cl_int) row : OCL_NO_ANCHOR };
  }
  return queries;
}

OclBuffer *
ocl_anchors_align (const OclAnchors *anchors, OclAnchors *next, OclQueue *queue,
                   const OclImage *from, const OclImage *to, OclKeypoints *tracks, OclBuffer *steps,
                   GError **error)
{
  gsize room = MAX ((gsize) 1 << g_bit_storage (tracks->count - 1), LEAST_ROOM);

  next->buffer = ocl_buffer_new (queue, OCL_BUFFER_DEVICE, room * sizeof (OclAnchor), error);
  if (!next->buffer)
    return NULL;
  next->tracks = ocl_keypoints_ref (tracks);

  g_autofree OclAnchorQuery *queries = list_queries (anchors->tracks, tracks, from);
  OclArg args[] = { OCL_BUFFER (steps, OCL_READ), OCL_PLANE (from, OCL_READ),
                    OCL_PLANE (to, OCL_READ),
                    /* Without earlier anchors no query names one, and any buffer will do. */
                    OCL_BUFFER (anchors->buffer ? anchors->buffer : steps, OCL_READ),
                    OCL_BUFFER (next->buffer, OCL_WRITE) };
  OclKernel kernel = { .source = ocl_source_anchor, .name = "anchor" };
  OclWindowLists lists = { queries, tracks->count, sizeof *queries, sizeof (OclTrackResult) };
  return ocl_window_launch (queue, kernel, OCL_ANCHOR_SIDE, lists, args, G_N_ELEMENTS (args),
                            error);
}

void
ocl_anchors_clear (OclAnchors *anchors)
{
  g_clear_pointer (&anchors->tracks, ocl_keypoints_unref);
  g_clear_pointer (&anchors->buffer, ocl_buffer_unref);
}
