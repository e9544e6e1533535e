#include "opencl/geometry/keypoints/steps.h"

gboolean
ocl_keypoints_are_tracks (const OclKeypoints *keypoints)
{
  for (guint i = 0; i < keypoints->count; i++) {
    if (keypoints->points[i].id != 0 || keypoints->points[i].age > 0)
      return TRUE;
  }
  return FALSE;
}

/* All tracks age together, so the first one that is in both frames tells. If there is none, any
 * track that has made a step began in a frame between the two. */
static gboolean
has_skipped (const OclKeypoints *tracks, GHashTable *earlier)
{
  gboolean has_steps = FALSE;

  for (guint i = 0; i < tracks->count; i++) {
    const OclKeypoint *track = &tracks->points[i];
    const OclKeypoint *before = g_hash_table_lookup (earlier, &track->id);

    if (track->id == 0)
      continue;
    if (before)
      return track->age != before->age + 1;
    has_steps |= track->age > 0;
  }
  return has_steps;
}

static GHashTable *
index_by_id (const OclKeypoints *tracks)
{
  GHashTable *by_id = g_hash_table_new (g_int64_hash, g_int64_equal);

  for (guint i = 0; i < tracks->count; i++) {
    if (tracks->points[i].id != 0)
      g_hash_table_insert (by_id, &tracks->points[i].id, &tracks->points[i]);
  }
  return by_id;
}

OclKeypoints *
ocl_tracks_rebase (const OclKeypoints *tracks, const OclKeypoints *earlier)
{
  g_autoptr (GHashTable) by_id = index_by_id (earlier);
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

OclKeypoints *
ocl_tracks_step_from (const OclKeypoints *tracks, const OclKeypoints *earlier)
{
  g_autoptr (GHashTable) by_id = index_by_id (earlier);

  return has_skipped (tracks, by_id) ? ocl_tracks_rebase (tracks, earlier) : NULL;
}
