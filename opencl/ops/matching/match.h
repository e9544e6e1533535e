/* Matches binary descriptors by brute force. docs/arithmetic/matching.md defines the result. */
#pragma once

#include "opencl/geometry/keypoints/keypoints.h"
#include "opencl/runtime/image.h"

/* The work grows with the product of two counts, and at this it takes a CPU core many seconds. */
#define OCL_MAX_DESCRIPTORS (1 << 18)

typedef struct {
  double ratio; /* 1 turns the test off. */
  gboolean cross_check;
  int max_distance;
} OclMatchParams;

/* The descriptors of a set of keypoints, on the device. They can serve any number of searches. */
typedef struct OclDescriptors OclDescriptors;

/* Keeps a reference to @keypoints, which must not change any more. Points whose descriptor is all
 * zeros, which means missing, take no part. Fails above OCL_MAX_DESCRIPTORS points. */
OclDescriptors *ocl_descriptors_new (OclQueue *queue, OclKeypoints *keypoints, GError **error);
void ocl_descriptors_free (OclDescriptors *descriptors);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (OclDescriptors, ocl_descriptors_free)

const OclKeypoints *ocl_descriptors_get_keypoints (const OclDescriptors *descriptors);

/* @matches has an item for each keypoint of @queries. This sets those that find a match among
 * @reference, and leaves the others. It blocks. */
gboolean ocl_match (OclQueue *queue, const OclDescriptors *queries, const OclDescriptors *reference,
                    const OclMatchParams *params, OclMatch *matches, GError **error);

/* How many of the @matches are not missing. */
guint ocl_count_matches (const OclMatch *matches, guint count);
