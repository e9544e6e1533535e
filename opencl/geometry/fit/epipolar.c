/* The estimators of the models that take each point to a line. A pair's error is its Sampson
 * distance: to first order, how far both points together must move to fit the model. */
#include "opencl/geometry/fit/estimator.h"
#include "opencl/geometry/fit/fivepoint.h"

/* Spans the matrices that fit the first @count pairs of @sample. */
static void
span_solutions (const OclPair *sample, int count, OclMatrix *basis)
{
  OclMatrix rows[OCL_MAX_SAMPLE];

  for (int i = 0; i < count; i++) {
    rows[i] =
        ocl_matrix_outer (ocl_point_to_vector (sample[i].to), ocl_point_to_vector (sample[i].from));
  }
  ocl_find_null_space (rows, count, basis);
}

/* The seven-point method: the singular matrices among basis[0] + x * basis[1]. */
static int
solve_fundamental (const OclPair *sample, OclMotion *models)
{
  OclMatrix basis[2];
  double roots[OCL_MAX_DEGREE] = { 0 };

  span_solutions (sample, 7, basis);
  double constant = ocl_matrix_determinant (basis[0]), cubic = ocl_matrix_determinant (basis[1]);
  double at_plus = ocl_matrix_determinant (ocl_matrix_add (basis[0], 1, basis[1]));
  double at_minus = ocl_matrix_determinant (ocl_matrix_add (basis[0], -1, basis[1]));
  double determinant[] = { constant, (at_plus - at_minus) / 2 - cubic,
                           (at_plus + at_minus) / 2 - constant, cubic };

  /* A cubic without a root is 0 everywhere, as for a still camera. Then any x will do. */
  int count = ocl_find_roots (determinant, 3, roots);
  count = MAX (count, 1);
  for (int i = 0; i < count; i++)
    models[i].matrix = ocl_matrix_to_unit (ocl_matrix_add (basis[0], roots[i], basis[1]));
  return count;
}

static OclVector
get_translation (const OclMotion *model)
{
  return (OclVector){ model->translation[0], model->translation[1], model->translation[2] };
}

void
ocl_essential_set_pose (OclMotion *model, OclMatrix rotation, OclVector translation)
{
  model->rotation = rotation;
  model->translation[0] = translation.x;
  model->translation[1] = translation.y;
  model->translation[2] = translation.z;
  model->matrix = ocl_matrix_multiply (ocl_matrix_cross (translation), rotation);
}

/* Of the four poses that have this matrix, chooses the one that puts the sample in front of both
 * cameras. The columns of the cofactor matrix are all multiples of the translation t, and the two
 * rotations are cofactors -+ [t]x E (B. Horn, 1990). */
static gboolean
recover_pose (OclMatrix essential, const OclPair *sample, OclMotion *model)
{
  OclMatrix e = ocl_matrix_add ((OclMatrix){ { 0 } }, G_SQRT2, ocl_matrix_to_unit (essential));
  OclMatrix cofactors = { { 0 } };
  OclVector columns[3], t = { 0 };
  double twist = 0, depth = 0;

  for (int i = 0; i < 3; i++)
    columns[i] = (OclVector){ e.m[i], e.m[3 + i], e.m[6 + i] };
  for (int i = 0; i < 3; i++) {
    OclVector column = ocl_vector_cross (columns[(i + 1) % 3], columns[(i + 2) % 3]);

    cofactors = ocl_matrix_add (cofactors, 1,
                                ocl_matrix_outer (column, (OclVector){ i == 0, i == 1, i == 2 }));
    if (ocl_vector_dot (column, column) > ocl_vector_dot (t, t))
      t = column;
  }
  t = ocl_vector_normalize (t);

  OclMatrix turned = ocl_matrix_multiply (ocl_matrix_cross (t), e);
  OclMatrix rotation = ocl_matrix_add (cofactors, -1, turned);
  for (int i = 0; i < 5; i++) {
    OclVector from = ocl_vector_transform (rotation, ocl_point_to_vector (sample[i].from));
    OclVector to = ocl_point_to_vector (sample[i].to);
    twist += ocl_vector_dot (ocl_vector_cross (t, to), ocl_vector_cross (t, from));
  }
  if (twist < 0)
    rotation = ocl_matrix_add (cofactors, 1, turned);
  for (int i = 0; i < 5; i++) {
    OclVector from = ocl_vector_transform (rotation, ocl_point_to_vector (sample[i].from));
    OclVector to = ocl_point_to_vector (sample[i].to);
    depth += ocl_vector_dot (ocl_vector_cross (t, to), ocl_vector_cross (to, from));
  }
  ocl_essential_set_pose (model, rotation, ocl_vector_scale (t, copysign (1, depth)));

  /* An ill-conditioned sample gives matrices that are not essential, and so no rotation. */
  OclMatrix defect = ocl_matrix_add (
      ocl_matrix_multiply (rotation, ocl_matrix_transpose (rotation)), -1, OCL_MATRIX_IDENTITY);
  for (int i = 0; i < 9; i++) {
    if (!(fabs (defect.m[i]) < 1e-6))
      return FALSE;
  }
  return TRUE;
}

static int
solve_essential (const OclPair *sample, OclMotion *models)
{
  OclMatrix basis[4], solutions[OCL_MAX_DEGREE];
  int count = 0;

  span_solutions (sample, 5, basis);
  for (int i = ocl_five_point_solve (basis, solutions) - 1; i >= 0; i--)
    count += recover_pose (solutions[i], sample, &models[count]);
  return count;
}

/* How far pairs miss the epipolar constraint, and how that changes with their coordinates. */
typedef struct {
  OclLanes miss, by_x, by_y, by_u, by_v, squared_slope;
} Constraint;

static inline Constraint
constrain (const OclLanes m[9], const OclPairGroup *p)
{
  Constraint c = { .by_x = m[0] * p->u + m[3] * p->v + m[6],
                   .by_y = m[1] * p->u + m[4] * p->v + m[7],
                   .by_u = m[0] * p->x + m[1] * p->y + m[2],
                   .by_v = m[3] * p->x + m[4] * p->y + m[5] };

  c.miss = c.by_u * p->u + c.by_v * p->v + (m[6] * p->x + m[7] * p->y + m[8]);
  c.squared_slope = c.by_x * c.by_x + c.by_y * c.by_y + c.by_u * c.by_u + c.by_v * c.by_v;
  return c;
}

static void
measure_fundamental (const OclMotion *model, const OclPairGroup *groups, guint n_groups,
                     OclLanes *errors)
{
  OclLanes m[9];

  ocl_lanes_splat_matrix (model->matrix, m);
  for (guint i = 0; i < n_groups; i++) {
    Constraint c = constrain (m, &groups[i]);
    errors[i] = c.miss * c.miss / c.squared_slope;
  }
}

/* A point in front of the cameras moves to one side only of where a point at infinity would be. On
 * the other side, the error is the distance from there. That halves the outliers that fit by
 * chance, and mostly tells apart the two poses that a flat scene allows. */
static void
measure_essential (const OclMotion *model, const OclPairGroup *groups, guint n_groups,
                   OclLanes *errors)
{
  OclLanes r[9], t[3];

  measure_fundamental (model, groups, n_groups, errors);
  ocl_lanes_splat_matrix (model->rotation, r);
  for (int i = 0; i < 3; i++)
    t[i] = ocl_lanes_splat (model->translation[i]);
  for (guint i = 0; i < n_groups; i++) {
    OclPairGroup p = groups[i];
    OclLanes w = r[6] * p.x + r[7] * p.y + r[8];
    OclLanes du = p.u * w - (r[0] * p.x + r[1] * p.y + r[2]);
    OclLanes dv = p.v * w - (r[3] * p.x + r[4] * p.y + r[5]);
    OclLaneMask behind = du * (t[0] - t[2] * p.u) + dv * (t[1] - t[2] * p.v) < 0;

    errors[i] = ocl_lanes_select (behind, (du * du + dv * dv) / (2 * w * w), errors[i]);
  }
}

/* A matrix of rank 2 can change in every direction but its own and that which raises its rank. */
static void
parametrize_fundamental (const OclMotion *model, OclTangents *tangents)
{
  OclVector left[3], right[3];

  ocl_matrix_decompose (model->matrix, left, right);
  tangents->size = 7;
  for (int i = 1; i <= 7; i++)
    tangents->by[i - 1] = ocl_matrix_outer (left[i / 3], right[i % 3]);
}

static void
advance_fundamental (OclMotion *model, const OclTangents *tangents, const double *step)
{
  OclVector left[3], right[3];

  ocl_estimator_advance_linearly (model, tangents, step);
  ocl_matrix_decompose (model->matrix, left, right);
  OclMatrix excess = ocl_matrix_outer (ocl_vector_transform (model->matrix, right[2]), right[2]);
  model->matrix = ocl_matrix_to_unit (ocl_matrix_add (model->matrix, -1, excess));
}

/* The two directions in which the unit translation can change. */
static void
find_sideways (const OclMotion *model, OclVector sideways[2])
{
  sideways[0] = ocl_vector_get_perpendicular (get_translation (model));
  sideways[1] = ocl_vector_cross (get_translation (model), sideways[0]);
}

static void
parametrize_essential (const OclMotion *model, OclTangents *tangents)
{
  OclVector sideways[2];

  tangents->size = 5;
  for (int i = 0; i < 3; i++) {
    OclMatrix turn = ocl_matrix_cross ((OclVector){ i == 0, i == 1, i == 2 });
    tangents->by[i] = ocl_matrix_multiply (model->matrix, turn);
  }
  find_sideways (model, sideways);
  for (int i = 0; i < 2; i++) {
    OclMatrix shift = ocl_matrix_cross (sideways[i]);
    tangents->by[3 + i] = ocl_matrix_multiply (shift, model->rotation);
  }
}

static void
advance_essential (OclMotion *model, const OclTangents *tangents, const double *step)
{
  OclMatrix turn = ocl_matrix_from_turn ((OclVector){ step[0], step[1], step[2] });
  OclVector translation = get_translation (model), sideways[2];

  find_sideways (model, sideways);
  for (int i = 0; i < 2; i++)
    translation = ocl_vector_add (translation, step[3 + i], sideways[i]);
  ocl_essential_set_pose (model, ocl_matrix_multiply (model->rotation, turn),
                          ocl_vector_normalize (translation));
}

/* The distance changes along a tangent T as to' T from, once both points are moved onto the model.
 * That product is taken for each pair: summing first, as the planar models do, would lose a small
 * parallax to rounding. */
static void
linearize (const OclMotion *model, const OclPairGroup *groups, const OclLanes *weights,
           guint n_groups, const OclTangents *tangents, OclLinearSystem *system)
{
  int size = MIN (tangents->size, OCL_MAX_UNKNOWNS);
  OclLanes m[9], changes[OCL_MAX_UNKNOWNS][9], slopes[OCL_MAX_UNKNOWNS];
  OclLanes matrix[OCL_MAX_UNKNOWNS][OCL_MAX_UNKNOWNS] = { 0 }, vector[OCL_MAX_UNKNOWNS] = { 0 };

  ocl_lanes_splat_matrix (model->matrix, m);
  for (int j = 0; j < size; j++)
    ocl_lanes_splat_matrix (tangents->by[j], changes[j]);
  for (guint i = 0; i < n_groups; i++) {
    const OclPairGroup *p = &groups[i];
    Constraint c = constrain (m, p);
    OclLanes scale = ocl_lanes_keep ((weights[i] > 0) & (c.squared_slope > 0), 1 / c.squared_slope);
    OclLanes shift = c.miss * scale, weight = weights[i] * scale;
    OclLanes x = p->x - shift * c.by_x, y = p->y - shift * c.by_y;
    OclLanes u = p->u - shift * c.by_u, v = p->v - shift * c.by_v;

#pragma GCC unroll 8
    for (int j = 0; j < size; j++) {
      const OclLanes *t = changes[j];

      slopes[j] = u * (t[0] * x + t[1] * y + t[2]) + v * (t[3] * x + t[4] * y + t[5]) +
                  (t[6] * x + t[7] * y + t[8]);
      OclLanes weighted = weight * slopes[j];
      vector[j] -= weighted * c.miss;
#pragma GCC unroll 8
      for (int k = 0; k <= j; k++)
        matrix[j][k] += weighted * slopes[k];
    }
  }
  for (int j = 0; j < size; j++) {
    system->vector[j] = ocl_lanes_sum (vector[j]);
    for (int k = 0; k <= j; k++)
      system->matrix[j * size + k] = ocl_lanes_sum (matrix[j][k]);
  }
}

#define EPIPOLAR_ESTIMATOR(name, size, most)                                                       \
  const OclEstimator ocl_##name##_estimator = { .sample_size = (size),                             \
                                                .min_samples = 8,                                  \
                                                .max_samples = (most),                             \
                                                .error_dimensions = 1,                             \
                                                .solve = solve_##name,                             \
                                                .measure = measure_##name,                         \
                                                .parametrize = parametrize_##name,                 \
                                                .linearize = linearize,                            \
                                                .advance = advance_##name }

EPIPOLAR_ESTIMATOR (fundamental, 7, 5000);
EPIPOLAR_ESTIMATOR (essential, 5, 1000);
