#include "opencl/ops/stabilize/reduced.h"

/* A picture is halved until it has no more pixels than this. */
#define MOST_PIXELS 400000
#define WINDOW_SIZE 21
#define LEVELS 4

static int
count_halvings (int width, int height)
{
  int halvings = 0;

  while ((gint64) (width >> halvings) * (height >> halvings) > MOST_PIXELS)
    halvings++;
  return halvings;
}

OclTrackParams
ocl_reduced_get_params (int width, int height)
{
  return (OclTrackParams){ .window_size = WINDOW_SIZE,
                           .levels = count_halvings (width, height) + LEVELS,
                           .max_error = 1 };
}

OclReduced
ocl_reduce (const OclPyramid *pyramid)
{
  const OclImage *full = &pyramid->levels[0].image;
  int halvings = MIN (count_halvings (full->width, full->height), pyramid->n_levels - 1);
  const OclLevel *levels = &pyramid->levels[halvings];
  int scale = 1 << halvings;
  OclReduced reduced = {
    .pyramid.n_levels = pyramid->n_levels - halvings,
    .params = ocl_reduced_get_params (full->width, full->height),
    .halvings = halvings,
    .width = full->width,
    .height = full->height,
    .enlarge = ocl_matrix_scale_shift (scale, scale, levels->origin_x, levels->origin_y),
  };

  ocl_matrix_invert (reduced.enlarge, &reduced.reduce);
  reduced.params.levels = MIN (LEVELS, reduced.pyramid.n_levels);
  for (int i = 0; i < reduced.pyramid.n_levels; i++) {
    OclLevel *level = &reduced.pyramid.levels[i];

    *level = levels[i];
    level->origin_x = (level->origin_x - levels->origin_x) / scale;
    level->origin_y = (level->origin_y - levels->origin_y) / scale;
  }
  return reduced;
}

OclKeypoints *
ocl_reduced_enlarge (const OclReduced *reduced, const OclKeypoints *tracks)
{
  OclKeypoints *large =
      ocl_keypoints_new (tracks->points, tracks->count, reduced->width, reduced->height);
  float scale = (float) (1 << reduced->halvings);

  for (guint i = 0; i < large->count; i++) {
    OclKeypoint *track = &large->points[i];

    track->x = track->x * scale + (float) reduced->enlarge.m[2];
    track->y = track->y * scale + (float) reduced->enlarge.m[5];
    track->dx *= scale;
    track->dy *= scale;
  }
  return large;
}
