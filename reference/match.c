#include "reference/match.h"

int
ref_hamming_distance (const RefDescriptor *a, const RefDescriptor *b)
{
  int distance = 0;

  for (int i = 0; i < 32; i++) {
    for (int bits = a->bytes[i] ^ b->bytes[i]; bits != 0; bits >>= 1)
      distance += bits & 1;
  }
  return distance;
}

static bool
is_missing (const RefDescriptor *descriptor)
{
  return ref_hamming_distance (descriptor, &(RefDescriptor){ 0 }) == 0;
}

/* The first of the nearest @candidates other than @excluded, or -1. */
static int
find_nearest (const RefDescriptor *query, const RefDescriptor *candidates, int count, int excluded)
{
  int nearest = -1, least = 0;

  for (int i = 0; i < count; i++) {
    int distance = ref_hamming_distance (query, &candidates[i]);
    if (i != excluded && (nearest < 0 || distance < least) && !is_missing (&candidates[i])) {
      nearest = i;
      least = distance;
    }
  }
  return nearest;
}

int
ref_match (const RefDescriptor *queries, int n_queries, int query, const RefDescriptor *reference,
           int n_reference, const RefMatchParams *params)
{
  const RefDescriptor *own = &queries[query];
  int nearest = is_missing (own) ? -1 : find_nearest (own, reference, n_reference, -1);
  if (nearest < 0)
    return -1;

  int distance = ref_hamming_distance (own, &reference[nearest]);
  if (distance > params->max_distance)
    return -1;

  int second = params->ratio < 1 ? find_nearest (own, reference, n_reference, nearest) : -1;
  if (second >= 0 && !(distance < params->ratio * ref_hamming_distance (own, &reference[second])))
    return -1;
  if (params->cross_check && find_nearest (&reference[nearest], queries, n_queries, -1) != query)
    return -1;
  return nearest;
}
