#include "opencl/geometry/keypoints/prediction.h"

#include "opencl/geometry/math/algebra.h"

/* For new tracks, the picture is cut into so many parts along each side. */
#define PARTS 4

typedef struct {
  double dx, dy;
  guint count;
} StepSum;

OclPrediction
ocl_prediction_from_turn (const double turn[3])
{
  /* The scene seems to turn the other way. The tangent makes large angles exact too. */
  OclVector axis = { turn[0], turn[1], turn[2] };
  double angle = sqrt (ocl_vector_dot (axis, axis));
  OclVector opposite = ocl_vector_scale (axis, angle > 0 ? -2 * tan (angle / 2) / angle : 0);

  return (OclPrediction){ .has_rotation = TRUE, .rotation = ocl_matrix_from_turn (opposite) };
}

static void
append_matrix (gboolean *has_matrix, OclMatrix *matrix, OclMatrix later)
{
  *matrix = *has_matrix ? ocl_matrix_multiply (later, *matrix) : later;
  *has_matrix = TRUE;
}

void
ocl_prediction_append (OclPrediction *prediction, const OclPrediction *later)
{
  if (later->has_rotation)
    append_matrix (&prediction->has_rotation, &prediction->rotation, later->rotation);
  if (later->has_homography)
    append_matrix (&prediction->has_homography, &prediction->homography, later->homography);
}

static void
rotate_points (OclMatrix rotation, const OclCamera *camera, OclPoint *points, guint count)
{
  ocl_camera_unproject (camera, points, count);
  for (guint i = 0; i < count; i++) {
    double ray[3] = { points[i].x, points[i].y, 1 };
    ocl_matrix_apply_to_vector (rotation, ray, ray);

    double z = ray[2] > 0 ? ray[2] : NAN;
    points[i] = ocl_matrix_apply (
        &camera->matrix, ocl_lens_distort (&camera->lens, (OclPoint){ ray[0] / z, ray[1] / z }));
  }
}

void
ocl_prediction_apply (const OclPrediction *prediction, const OclCamera *camera,
                      const OclKeypoints *tracks, OclPoint *expected)
{
  for (guint i = 0; i < tracks->count; i++)
    expected[i] = (OclPoint){ tracks->points[i].x, tracks->points[i].y };
  if (prediction->has_rotation)
    rotate_points (prediction->rotation, camera, expected, tracks->count);

  for (guint i = 0; i < tracks->count; i++) {
    if (prediction->has_homography)
      expected[i] = ocl_matrix_apply (&prediction->homography, expected[i]);
    if (!isfinite (expected[i].x + expected[i].y))
      expected[i] = (OclPoint){ tracks->points[i].x, tracks->points[i].y };
  }
}

static int
get_part (const OclKeypoints *tracks, const OclKeypoint *track)
{
  return (int) track->y * PARTS / tracks->height * PARTS + (int) track->x * PARTS / tracks->width;
}

static void
add_step (StepSum *sum, const OclKeypoint *track)
{
  *sum = (StepSum){ sum->dx + track->dx, sum->dy + track->dy, sum->count + 1 };
}

void
ocl_extrapolate_tracks (const OclKeypoints *tracks, double steps, OclPoint *expected)
{
  StepSum parts[PARTS * PARTS] = { 0 }, whole = { 0 };
  gboolean has_new = FALSE;

  for (guint i = 0; i < tracks->count; i++) {
    const OclKeypoint *track = &tracks->points[i];
    expected[i] = (OclPoint){ track->x + steps * track->dx, track->y + steps * track->dy };
    has_new |= track->age == 0;
  }
  if (!has_new)
    return;

  for (guint i = 0; i < tracks->count; i++) {
    const OclKeypoint *track = &tracks->points[i];
    if (track->age > 0) {
      add_step (&parts[get_part (tracks, track)], track);
      add_step (&whole, track);
    }
  }

  for (guint i = 0; i < tracks->count; i++) {
    const OclKeypoint *track = &tracks->points[i];
    if (track->age > 0 || whole.count == 0)
      continue;

    const StepSum *part = &parts[get_part (tracks, track)];
    StepSum sum = part->count > 0 ? *part : whole;
    expected[i] =
        (OclPoint){ track->x + steps * sum.dx / sum.count, track->y + steps * sum.dy / sum.count };
  }
}
