/* The estimators of the models that take each point to a point. A pair's error is the distance
 * from where the model takes its first point to its second. */
#include "opencl/geometry/fit/estimator.h"

/* No camera's view of a thing grows or shrinks by more than this and can still be matched. */
#define MAX_ZOOM 20

static int
solve_translation (const OclPair *sample, OclMotion *models)
{
  models->matrix =
      ocl_matrix_scale_shift (1, 1, sample->to.x - sample->from.x, sample->to.y - sample->from.y);
  return 1;
}

static gboolean
is_plausible_area_ratio (double ratio)
{
  return ratio > 1.0 / (MAX_ZOOM * MAX_ZOOM) && ratio < MAX_ZOOM * MAX_ZOOM;
}

/* The affine map with this linear part that fits @pair. */
static OclMatrix
fit_shift (double a, double b, double c, double d, const OclPair *pair)
{
  OclPoint from = pair->from, to = pair->to;
  return (OclMatrix){ { a, b, to.x - a * from.x - b * from.y, c, d, to.y - c * from.x - d * from.y,
                        0, 0, 1 } };
}

static OclPair
subtract (const OclPair *a, const OclPair *b)
{
  return (OclPair){ { a->from.x - b->from.x, a->from.y - b->from.y },
                    { a->to.x - b->to.x, a->to.y - b->to.y } };
}

static double
cross (OclPoint a, OclPoint b)
{
  return a.x * b.y - a.y * b.x;
}

static int
solve_similarity (const OclPair *sample, OclMotion *models)
{
  OclPair side = subtract (&sample[1], &sample[0]);
  double length = side.from.x * side.from.x + side.from.y * side.from.y;
  double a = (side.from.x * side.to.x + side.from.y * side.to.y) / length;
  double b = cross (side.from, side.to) / length;

  models->matrix = fit_shift (a, -b, b, a, sample);
  return is_plausible_area_ratio (a * a + b * b);
}

static int
solve_affine (const OclPair *sample, OclMotion *models)
{
  OclPair p = subtract (&sample[1], &sample[0]), q = subtract (&sample[2], &sample[0]);
  double area = cross (p.from, q.from);

  models->matrix = fit_shift ((p.to.x * q.from.y - q.to.x * p.from.y) / area,
                              (q.to.x * p.from.x - p.to.x * q.from.x) / area,
                              (p.to.y * q.from.y - q.to.y * p.from.y) / area,
                              (q.to.y * p.from.x - p.to.y * q.from.x) / area, sample);
  return is_plausible_area_ratio (fabs (cross (p.to, q.to) / area));
}

static int
solve_homography (const OclPair *sample, OclMotion *models)
{
  OclPoint from[4], to[4];
  double side = 0;

  /* If only some of the four triangles are mirrored, the horizon runs between the points. */
  for (int i = 0; i < 4; i++) {
    OclPair p = subtract (&sample[(i + 1) % 4], &sample[i]);
    OclPair q = subtract (&sample[(i + 2) % 4], &sample[i]);
    double ratio = cross (p.to, q.to) / cross (p.from, q.from);

    if (i == 0)
      side = copysign (1, ratio);
    if (!is_plausible_area_ratio (ratio * side))
      return 0;
    from[i] = sample[i].from;
    to[i] = sample[i].to;
  }
  if (!ocl_matrix_from_quads (from, to, &models->matrix))
    return 0;

  double depth = ocl_vector_transform (models->matrix, ocl_point_to_vector (from[0])).z;
  models->matrix = ocl_matrix_add ((OclMatrix){ { 0 } }, 1 / depth, models->matrix);
  return 1;
}

/* Three axes at right angles that two rays fix. */
static void
find_axes (OclPoint first, OclPoint second, OclVector axes[3])
{
  OclVector a = ocl_vector_normalize (ocl_point_to_vector (first));
  OclVector b = ocl_vector_normalize (ocl_point_to_vector (second));

  axes[0] = ocl_vector_normalize (ocl_vector_add (a, 1, b));
  axes[1] = ocl_vector_normalize (ocl_vector_cross (a, b));
  axes[2] = ocl_vector_cross (axes[0], axes[1]);
}

static int
solve_rotation (const OclPair *sample, OclMotion *models)
{
  OclVector from[3], to[3];

  find_axes (sample[0].from, sample[1].from, from);
  find_axes (sample[0].to, sample[1].to, to);
  models->matrix = (OclMatrix){ { 0 } };
  for (int i = 0; i < 3; i++)
    models->matrix = ocl_matrix_add (models->matrix, 1, ocl_matrix_outer (to[i], from[i]));
  return ocl_matrix_is_finite (models->matrix);
}

/* A point beyond the horizon fits no model. */
static void
measure (const OclMotion *model, const OclPairGroup *groups, guint n_groups, OclLanes *errors)
{
  OclLanes m[9];

  ocl_lanes_splat_matrix (model->matrix, m);
  for (guint i = 0; i < n_groups; i++) {
    OclPairGroup p = groups[i];
    OclLanes w = m[6] * p.x + m[7] * p.y + m[8];
    OclLanes du = m[0] * p.x + m[1] * p.y + m[2] - p.u * w;
    OclLanes dv = m[3] * p.x + m[4] * p.y + m[5] - p.v * w;

    errors[i] = (du * du + dv * dv) / ocl_lanes_keep (w > 0, w * w);
  }
}

/* Each unknown is one of the matrix's elements. Each model adds some to those of the one before. */
static void
use_elements (OclTangents *tangents, int count)
{
  static const int elements[] = { 2, 5, 0, 3, 1, 4, 6, 7 };

  tangents->size = count;
  for (int i = 0; i < count; i++) {
    tangents->by[i] = (OclMatrix){ { 0 } };
    tangents->by[i].m[elements[i]] = 1;
  }
}

static void
parametrize_translation (const OclMotion *model, OclTangents *tangents)
{
  use_elements (tangents, 2);
}

static void
parametrize_similarity (const OclMotion *model, OclTangents *tangents)
{
  use_elements (tangents, 4);
  tangents->by[2].m[4] = 1;
  tangents->by[3].m[1] = -1;
}

static void
parametrize_affine (const OclMotion *model, OclTangents *tangents)
{
  use_elements (tangents, 6);
}

static void
parametrize_homography (const OclMotion *model, OclTangents *tangents)
{
  use_elements (tangents, 8);
}

static void
parametrize_rotation (const OclMotion *model, OclTangents *tangents)
{
  tangents->size = 3;
  for (int i = 0; i < 3; i++) {
    OclMatrix turn = ocl_matrix_cross ((OclVector){ i == 0, i == 1, i == 2 });
    tangents->by[i] = ocl_matrix_multiply (turn, model->matrix);
  }
}

/* Sums of a factor times xx, xy, yy, x, y and 1, which make up a symmetric 3x3 matrix. */
typedef struct {
  OclLanes xx, xy, yy, x, y, one;
} Moments;

static inline void
add_first_moments (Moments *sums, OclLanes factor, const OclPairGroup *p)
{
  sums->x += factor * p->x;
  sums->y += factor * p->y;
  sums->one += factor;
}

static inline void
add_moments (Moments *sums, OclLanes factor, const OclPairGroup *p)
{
  add_first_moments (sums, factor, p);
  sums->xx += factor * p->x * p->x;
  sums->xy += factor * p->x * p->y;
  sums->yy += factor * p->y * p->y;
}

static OclMatrix
total_moments (const Moments *sums)
{
  double xy = ocl_lanes_sum (sums->xy), x = ocl_lanes_sum (sums->x), y = ocl_lanes_sum (sums->y);
  return (OclMatrix){ { ocl_lanes_sum (sums->xx), xy, x, xy, ocl_lanes_sum (sums->yy), y, x, y,
                        ocl_lanes_sum (sums->one) } };
}

static OclVector
get_row (const OclMatrix *matrix, int row)
{
  return (OclVector){ matrix->m[3 * row], matrix->m[3 * row + 1], matrix->m[3 * row + 2] };
}

/* With a = (x, y, 1) / w, the image (u, v) changes with the matrix's three rows by (a, 0, -u a) and
 * (0, a, -v a). So the equations for all nine elements consist of four different 3x3 blocks. */
static void
linearize (const OclMotion *model, const OclPairGroup *groups, const OclLanes *weights,
           guint n_groups, const OclTangents *tangents, OclLinearSystem *system)
{
  Moments plain = { 0 }, by_u = { 0 }, by_v = { 0 }, by_square = { 0 }, slopes[3] = { 0 };
  OclLanes m[9];

  ocl_lanes_splat_matrix (model->matrix, m);
  for (guint i = 0; i < n_groups; i++) {
    const OclPairGroup *p = &groups[i];
    OclLanes scale = ocl_lanes_keep (weights[i] > 0, 1 / (m[6] * p->x + m[7] * p->y + m[8]));
    OclLanes u = (m[0] * p->x + m[1] * p->y + m[2]) * scale;
    OclLanes v = (m[3] * p->x + m[4] * p->y + m[5]) * scale;
    OclLanes once = weights[i] * scale, twice = once * scale;
    OclLanes du = (p->u - u) * once, dv = (p->v - v) * once;

    add_moments (&plain, twice, p);
    add_moments (&by_u, -u * twice, p);
    add_moments (&by_v, -v * twice, p);
    add_moments (&by_square, (u * u + v * v) * twice, p);
    add_first_moments (&slopes[0], du, p);
    add_first_moments (&slopes[1], dv, p);
    add_first_moments (&slopes[2], -u * du - v * dv, p);
  }

  OclMatrix a = total_moments (&plain), b = total_moments (&by_u), c = total_moments (&by_v);
  OclMatrix blocks[3][3] = { { a, { { 0 } }, b },
                             { { { 0 } }, a, c },
                             { b, c, total_moments (&by_square) } };

  for (int i = 0; i < tangents->size; i++) {
    double *row = &system->matrix[i * tangents->size];

    for (int r = 0; r < 3; r++) {
      OclMatrix slope = total_moments (&slopes[r]);
      OclVector product = { 0 };

      for (int k = 0; k < 3; k++) {
        OclVector part = ocl_vector_transform (blocks[r][k], get_row (&tangents->by[i], k));
        product = ocl_vector_add (product, 1, part);
      }
      for (int j = 0; j <= i; j++)
        row[j] += ocl_vector_dot (product, get_row (&tangents->by[j], r));
      system->vector[i] += ocl_vector_dot (get_row (&slope, 2), get_row (&tangents->by[i], r));
    }
  }
}

void
ocl_estimator_advance_linearly (OclMotion *model, const OclTangents *tangents, const double *step)
{
  for (int i = 0; i < tangents->size; i++)
    model->matrix = ocl_matrix_add (model->matrix, step[i], tangents->by[i]);
}

static void
advance_rotation (OclMotion *model, const OclTangents *tangents, const double *step)
{
  OclMatrix turn = ocl_matrix_from_turn ((OclVector){ step[0], step[1], step[2] });
  model->matrix = ocl_matrix_multiply (turn, model->matrix);
}

#define PLANAR_ESTIMATOR(name, size, most, advance_function)                                       \
  const OclEstimator ocl_##name##_estimator = { .sample_size = (size),                             \
                                                .min_samples = 48,                                 \
                                                .max_samples = (most),                             \
                                                .error_dimensions = 2,                             \
                                                .solve = solve_##name,                             \
                                                .measure = measure,                                \
                                                .parametrize = parametrize_##name,                 \
                                                .linearize = linearize,                            \
                                                .advance = (advance_function) }

PLANAR_ESTIMATOR (translation, 1, 200, ocl_estimator_advance_linearly);
PLANAR_ESTIMATOR (similarity, 2, 1000, ocl_estimator_advance_linearly);
PLANAR_ESTIMATOR (affine, 3, 3000, ocl_estimator_advance_linearly);
PLANAR_ESTIMATOR (homography, 4, 10000, ocl_estimator_advance_linearly);
PLANAR_ESTIMATOR (rotation, 2, 1000, advance_rotation);
