#include "opencl/ops/track.h"

#include "kernels/sources.h"

/* kernels/track.cl has the same two. */
#define MAX_LEVELS 8
#define LOST G_MININT32

int
ocl_track_count_levels (const OclTrackParams *params, int width, int height)
{
  int levels = 1;

  while (levels < MIN (params->levels, MAX_LEVELS) &&
         ocl_divide_up (MIN (width, height), 1 << levels) >= params->window_size)
    levels++;
  return levels;
}

static gboolean
follow_positions (OclQueue *queue, const OclPyramid *from, const OclPyramid *to,
                  const OclTrackParams *params, OclPosition *positions, guint count, GError **error)
{
  const OclImage *picture = &to->levels[0].image;
  cl_int n_levels = MIN (ocl_track_count_levels (params, picture->width, picture->height),
                         MIN (from->n_levels, to->n_levels));
  OclPosition origins[2][MAX_LEVELS];
  OclArg args[2 * MAX_LEVELS + 3];
  guint n_args = 0;

  /* The last level fills the spare parameters, so that one build serves every depth. */
  for (int side = 0; side < 2; side++) {
    for (int n = 0; n < MAX_LEVELS; n++) {
      const OclLevel *level = &(side == 0 ? from : to)->levels[MIN (n, n_levels - 1)];
      origins[side][n] = (OclPosition){ level->origin_x, level->origin_y };
      args[n_args++] = (OclArg) OCL_PLANE (&level->image, OCL_READ);
    }
  }
  args[n_args++] = (OclArg) OCL_VALUE (origins);
  args[n_args++] = (OclArg) OCL_VALUE (n_levels);
  args[n_args++] = (OclArg) OCL_VALUE (params->max_error);

  OclKernel kernel = { .source = ocl_source_track, .name = "track" };
  return ocl_window_run (queue, kernel, params->window_size, positions, count, args, n_args, error);
}

gboolean
ocl_track (OclQueue *queue, const OclPyramid *from, const OclPyramid *to,
           const OclTrackParams *params, GArray *points, GError **error)
{
  g_autofree OclPosition *positions = g_new (OclPosition, points->len);
  const OclImage *picture = &from->levels[0].image;

  for (guint i = 0; i < points->len; i++)
    positions[i] = ocl_window_get_position (&g_array_index (points, OclKeypoint, i), picture);
  if (!follow_positions (queue, from, to, params, positions, points->len, error))
    return FALSE;

  guint kept = 0;
  for (guint i = 0; i < points->len; i++) {
    if (positions[i].x == LOST)
      continue;
    OclKeypoint point = g_array_index (points, OclKeypoint, i);
    float x = (float) positions[i].x / OCL_PIXEL, y = (float) positions[i].y / OCL_PIXEL;
    point.dx = x - point.x;
    point.dy = y - point.y;
    point.x = x;
    point.y = y;
    g_array_index (points, OclKeypoint, kept++) = point;
  }
  g_array_set_size (points, kept);
  return TRUE;
}
