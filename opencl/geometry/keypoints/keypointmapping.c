/* Moves a set of keypoints, and the columns that depend on the picture, through a mapping. */
#include "opencl/geometry/keypoints/keypoints.h"

#include <math.h>

#define DEGREES (180 / G_PI)

/* Where a step of one pixel to the right, and one down, lead. */
typedef struct {
  OclPoint right, down;
} Jacobian;

static Jacobian
get_jacobian (const OclMapping *mapping, OclPoint at)
{
  const double *m = mapping->matrix.m, step = 0.01;

  if (ocl_mapping_is_affine (mapping))
    return (Jacobian){ { m[0], m[3] }, { m[1], m[4] } };

  OclPoint centre = ocl_mapping_apply (mapping, at);
  OclPoint right = ocl_mapping_apply (mapping, (OclPoint){ at.x + step, at.y });
  OclPoint below = ocl_mapping_apply (mapping, (OclPoint){ at.x, at.y + step });
  return (Jacobian){ { (right.x - centre.x) / step, (right.y - centre.y) / step },
                     { (below.x - centre.x) / step, (below.y - centre.y) / step } };
}

/* Adding 0 keeps a mirrored 0 from becoming -0. */
static OclPoint
map_vector (Jacobian j, double x, double y)
{
  return (OclPoint){ j.right.x * x + j.down.x * y + 0.0, j.right.y * x + j.down.y * y + 0.0 };
}

static void
move_patches (OclKeypoints *keypoints, const OclMapping *mapping)
{
  float *angles = ocl_keypoints_get_column (keypoints, OCL_COLUMN_ANGLE);
  float *sizes = ocl_keypoints_get_column (keypoints, OCL_COLUMN_SIZE);

  for (guint i = 0; (angles || sizes) && i < keypoints->count; i++) {
    Jacobian j =
        get_jacobian (mapping, (OclPoint){ keypoints->points[i].x, keypoints->points[i].y });
    if (sizes)
      sizes[i] *= (float) sqrt (fabs (j.right.x * j.down.y - j.right.y * j.down.x));
    if (angles) {
      OclPoint direction = map_vector (j, cos (angles[i] / DEGREES), sin (angles[i] / DEGREES));
      angles[i] = fmodf ((float) (atan2 (direction.y, direction.x) * DEGREES + 360), 360);
    }
  }
}

static void
move_matches (OclKeypoints *keypoints, const OclMapping *earlier)
{
  OclMatch *matches = ocl_keypoints_get_column (keypoints, OCL_COLUMN_MATCH);

  for (guint i = 0; matches && keypoints->match_width == 0 && i < keypoints->count; i++) {
    OclPoint moved = ocl_mapping_apply (earlier, (OclPoint){ matches[i].x, matches[i].y });
    matches[i] = (OclMatch){ (float) moved.x, (float) moved.y, matches[i].distance };
  }
}

static void
move_records (OclKeypoints *keypoints, const OclMapping *mapping, const OclMapping *earlier)
{
  gboolean is_linear =
      ocl_mapping_is_affine (mapping) && ocl_matrix_equal (mapping->matrix, earlier->matrix);

  for (guint i = 0; i < keypoints->count; i++) {
    OclKeypoint *point = &keypoints->points[i];
    OclPoint old = { point->x, point->y }, moved = ocl_mapping_apply (mapping, old), step = { 0 };

    if (is_linear) {
      step = map_vector (get_jacobian (mapping, old), point->dx, point->dy);
    } else if (point->age > 0 || point->dx != 0 || point->dy != 0) {
      OclPoint start =
          ocl_mapping_apply (earlier, (OclPoint){ old.x - point->dx, old.y - point->dy });
      step = (OclPoint){ moved.x - start.x, moved.y - start.y };
    }
    point->x = (float) moved.x;
    point->y = (float) moved.y;
    point->dx = (float) step.x;
    point->dy = (float) step.y;
  }
}

OclKeypoints *
ocl_keypoints_map (const OclKeypoints *keypoints, const OclMapping *mapping,
                   const OclMapping *earlier)
{
  g_autoptr (OclKeypoints) moved = ocl_keypoints_copy (keypoints);

  moved->width = mapping->width;
  moved->height = mapping->height;
  if (!ocl_mapping_is_identity (mapping) || !ocl_mapping_is_identity (earlier)) {
    move_patches (moved, mapping);
    move_matches (moved, earlier);
    move_records (moved, mapping, earlier);
  }
  if (mapping->window.width == 0)
    return g_steal_pointer (&moved);

  g_autofree guint *rows = g_new (guint, moved->count);
  guint count = 0;
  for (guint i = 0; i < moved->count; i++) {
    if (ocl_rect_contains (mapping->window, moved->points[i].x, moved->points[i].y))
      rows[count++] = i;
  }
  return ocl_keypoints_select (moved, rows, count);
}
