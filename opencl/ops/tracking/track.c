#include "opencl/ops/tracking/track.h"

#include "kernels/sources.h"

int
ocl_track_count_levels (const OclTrackParams *params, int width, int height)
{
  int levels = 1;

  while (levels < MIN (params->levels, OCL_TRACK_MAX_LEVELS) &&
         ocl_divide_up (MIN (width, height), 1 << levels) >= params->window_size)
    levels++;
  return levels;
}

OclBuffer *
ocl_track (OclQueue *queue, const OclPyramid *from, const OclPyramid *to,
           const OclTrackParams *params, const OclTrackQuery *queries, guint count, GError **error)
{
  const OclImage *picture = &to->levels[0].image;
  cl_int n_levels = MIN (ocl_track_count_levels (params, picture->width, picture->height),
                         MIN (from->n_levels, to->n_levels));
  OclTrackOrigins origins;
  OclArg args[2 * OCL_TRACK_MAX_LEVELS + 3];
  guint n_args = 0;

  /* The last level fills the spare parameters, so that one build serves every depth. */
  for (int side = 0; side < 2; side++) {
    for (int n = 0; n < OCL_TRACK_MAX_LEVELS; n++) {
      const OclLevel *level = &(side == 0 ? from : to)->levels[MIN (n, n_levels - 1)];
      origins.x[n_args] = level->origin_x;
      origins.y[n_args] = level->origin_y;
      args[n_args++] = (OclArg) OCL_PLANE (&level->image, OCL_READ);
    }
  }
  args[n_args++] = (OclArg) OCL_VALUE (origins);
  args[n_args++] = (OclArg) OCL_VALUE (n_levels);
  args[n_args++] = (OclArg) OCL_VALUE (params->max_error);

  OclKernel kernel = { .source = ocl_source_track, .name = "track" };
  OclWindowLists lists = { queries, count, sizeof (OclTrackQuery), sizeof (OclTrackResult) };
  return ocl_window_launch (queue, kernel, params->window_size, lists, args, n_args, error);
}
