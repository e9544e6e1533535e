#include "opencl/geometry/keypoints/steps.h"

/* All tracks age together, so the first one that is in both frames tells. */
static gboolean
has_skipped (const OclKeypoints *tracks, GHashTable *earlier)
{
  for (guint i = 0; i < tracks->count; i++) {
    const OclKeypoint *before = g_hash_table_lookup (earlier, &tracks->points[i].id);
    if (before)
      return tracks->points[i].age != before->age + 1;
  }
  return FALSE;
}

OclKeypoints *
ocl_tracks_step_from (const OclKeypoints *tracks, const OclKeypoints *earlier)
{
  g_autoptr (GHashTable) by_id = g_hash_table_new (g_int64_hash, g_int64_equal);

  for (guint i = 0; i < earlier->count; i++)
    g_hash_table_insert (by_id, &earlier->points[i].id, &earlier->points[i]);
  if (!has_skipped (tracks, by_id))
    return NULL;

  OclKeypoints *copy = ocl_keypoints_copy (tracks);
  for (guint i = 0; i < copy->count; i++) {
    OclKeypoint *track = &copy->points[i];
    const OclKeypoint *before = g_hash_table_lookup (by_id, &track->id);

    track->age = before ? before->age + 1 : 0;
    track->dx = before ? track->x - before->x : 0;
    track->dy = before ? track->y - before->y : 0;
  }
  return copy;
}
