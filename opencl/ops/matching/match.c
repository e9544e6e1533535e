#include "opencl/ops/matching/match.h"

#include "kernels/matching/match_types.h"
#include "kernels/sources.h"
#include "opencl/runtime/kernel.h"
#include "opencl/runtime/list.h"

#include <math.h>

G_STATIC_ASSERT (OCL_MAX_DESCRIPTORS <= 1 << OCL_MATCH_INDEX_BITS);

struct OclDescriptors {
  OclKeypoints *keypoints;
  guint count;
  guint *rows; /* Where each descriptor of the list is in @keypoints. */
  OclImage list;
};

OclDescriptors *
ocl_descriptors_new (OclQueue *queue, OclKeypoints *keypoints, GError **error)
{
  static const OclDescriptor missing = { 0 };
  const OclDescriptor *all = ocl_keypoints_get_column (keypoints, OCL_COLUMN_DESCRIPTOR);

  if (keypoints->count > OCL_MAX_DESCRIPTORS) {
    g_set_error (error, OCL_ERROR, OCL_ERROR_UNSUPPORTED,
                 "A frame has %u keypoints, and at most %d can be matched. Lower max-features.",
                 keypoints->count, OCL_MAX_DESCRIPTORS);
    return NULL;
  }

  g_autoptr (OclDescriptors) self = g_new0 (OclDescriptors, 1);
  g_autofree OclDescriptor *present = g_new (OclDescriptor, keypoints->count);
  self->keypoints = ocl_keypoints_ref (keypoints);
  self->rows = g_new (guint, keypoints->count);
  for (guint i = 0; all && i < keypoints->count; i++) {
    if (memcmp (&all[i], &missing, sizeof missing) != 0) {
      present[self->count] = all[i];
      self->rows[self->count++] = i;
    }
  }
  return self->count == 0 || ocl_list_new_input (&self->list, queue, present,
                                                 self->count * sizeof *present, error)
             ? g_steal_pointer (&self)
             : NULL;
}

void
ocl_descriptors_free (OclDescriptors *descriptors)
{
  ocl_image_clear (&descriptors->list);
  ocl_keypoints_unref (descriptors->keypoints);
  g_free (descriptors->rows);
  g_free (descriptors);
}

const OclKeypoints *
ocl_descriptors_get_keypoints (const OclDescriptors *descriptors)
{
  return descriptors->keypoints;
}

/* The neighbours of the queries and then, with @both_ways, those of the reference's descriptors. */
static OclNeighbours *
find_neighbours (OclQueue *queue, const OclDescriptors *queries, const OclDescriptors *reference,
                 gboolean both_ways, GError **error)
{
  const OclDevice *device = queue->device;
  int per_group = device->cpu_shapes ? OCL_MATCH_CPU_QUERIES : OCL_MATCH_GPU_QUERIES;
  int forward = (int) queries->count, back = both_ways ? (int) reference->count : 0;
  gsize size = (gsize) (forward + back) * sizeof (OclNeighbours);

  g_autoptr (OclBuffer) results = ocl_list_new_results (queue, size, error);
  if (!results)
    return NULL;

  OclKernel kernel = { .source = ocl_source_match, .name = "match", .is_followed = TRUE };
  OclGrid grid = { { ocl_divide_up (forward, per_group) + ocl_divide_up (back, per_group), 1 },
                   { (int) device->group_size, 1 } };
  OclArg args[] = { OCL_PLANE (&queries->list, OCL_READ), OCL_PLANE (&reference->list, OCL_READ),
                    OCL_BUFFER (results, OCL_WRITE) };
  g_autofree OclNeighbours *neighbours = g_malloc (size);
  return ocl_kernel_launch (queue, &kernel, grid, args, G_N_ELEMENTS (args), error) &&
                 ocl_list_read_results (results, neighbours, size, error)
             ? g_steal_pointer (&neighbours)
             : NULL;
}

static guint
get_index (guint neighbour)
{
  return neighbour & ((1U << OCL_MATCH_INDEX_BITS) - 1);
}

static int
get_distance (guint neighbour)
{
  return (int) (neighbour >> OCL_MATCH_INDEX_BITS);
}

static gboolean
passes_ratio_test (OclNeighbours found, double ratio)
{
  return ratio >= 1 || found.second == OCL_MATCH_NO_NEIGHBOUR ||
         get_distance (found.nearest) < ratio * get_distance (found.second);
}

gboolean
ocl_match (OclQueue *queue, const OclDescriptors *queries, const OclDescriptors *reference,
           const OclMatchParams *params, OclMatch *matches, GError **error)
{
  if (queries->count == 0 || reference->count == 0)
    return TRUE;

  g_autofree OclNeighbours *neighbours =
      find_neighbours (queue, queries, reference, params->cross_check, error);
  if (!neighbours)
    return FALSE;

  const OclNeighbours *backward = neighbours + queries->count;
  for (guint i = 0; i < queries->count; i++) {
    guint index = get_index (neighbours[i].nearest);
    int distance = get_distance (neighbours[i].nearest);

    if (distance > params->max_distance || !passes_ratio_test (neighbours[i], params->ratio) ||
        (params->cross_check && get_index (backward[index].nearest) != i))
      continue;
    const OclKeypoint *there = &reference->keypoints->points[reference->rows[index]];
    matches[queries->rows[i]] = (OclMatch){ there->x, there->y, (float) distance };
  }
  return TRUE;
}

guint
ocl_count_matches (const OclMatch *matches, guint count)
{
  guint found = 0;

  for (guint i = 0; i < count; i++)
    found += !isnan (matches[i].x);
  return found;
}
