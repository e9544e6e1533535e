#include "opencl/geometry/fit/fit.h"

#include "opencl/geometry/fit/significance.h"

#include <string.h>

/* A point this many pixels from the origin is in no picture, and would spoil the scaling. */
#define FAR_AWAY 1e6
/* A camera has only turned if a rotation alone explains this share of the essential matrix's
 * inliers. The rest may be a subject that moves. */
#define TURNING_SHARE (2.0 / 3)
#define TURNING_PAIRS 64
/* A parallax counts from this many standard deviations of the noise. */
#define LEAST_PARALLAX 5

static const OclEstimator *const estimators[] = {
  [OCL_MOTION_TRANSLATION] = &ocl_translation_estimator,
  [OCL_MOTION_SIMILARITY] = &ocl_similarity_estimator,
  [OCL_MOTION_AFFINE] = &ocl_affine_estimator,
  [OCL_MOTION_HOMOGRAPHY] = &ocl_homography_estimator,
  [OCL_MOTION_FUNDAMENTAL] = &ocl_fundamental_estimator,
  [OCL_MOTION_ESSENTIAL] = &ocl_essential_estimator,
};

static gboolean
is_usable (OclPair pair)
{
  return fabs (pair.from.x) + fabs (pair.from.y) + fabs (pair.to.x) + fabs (pair.to.y) < FAR_AWAY;
}

/* Estimators work on (point - centre) / unit. */
typedef struct {
  OclPair centre;
  double unit;
} Scaling;

/* The unit is a power of two, so that undoing it keeps a model's form exactly. */
static Scaling
choose_scaling (const OclPair *pairs, guint count)
{
  OclPair sum = { 0 };
  double squares = 0, usable = 0;
  int exponent;

  for (guint i = 0; i < count; i++) {
    OclPair pair = pairs[i];

    if (is_usable (pair)) {
      sum = (OclPair){ { sum.from.x + pair.from.x, sum.from.y + pair.from.y },
                       { sum.to.x + pair.to.x, sum.to.y + pair.to.y } };
      squares += pair.to.x * pair.to.x + pair.to.y * pair.to.y;
      usable++;
    }
  }
  usable = MAX (usable, 1);
  OclPair centre = { { sum.from.x / usable, sum.from.y / usable },
                     { sum.to.x / usable, sum.to.y / usable } };
  double variance = squares / usable - centre.to.x * centre.to.x - centre.to.y * centre.to.y;
  frexp (sqrt (MAX (variance, 1)), &exponent);
  return (Scaling){ centre, ldexp (1, exponent) };
}

static void
scale_pairs (OclPair *pairs, guint count, Scaling scaling)
{
  OclPoint from = scaling.centre.from, to = scaling.centre.to;
  double factor = 1 / scaling.unit;

  for (guint i = 0; i < count; i++) {
    OclPair pair = pairs[i];

    pairs[i] = (OclPair){ { (pair.from.x - from.x) * factor, (pair.from.y - from.y) * factor },
                          { (pair.to.x - to.x) * factor, (pair.to.y - to.y) * factor } };
    if (!is_usable (pair))
      pairs[i].from.x = NAN;
  }
}

static gboolean
undo_scaling (OclMotionModel model, Scaling scaling, OclMatrix *matrix)
{
  OclPoint from = scaling.centre.from, to = scaling.centre.to;
  double unit = scaling.unit;
  OclMatrix from_pixels = ocl_matrix_multiply (
      *matrix, ocl_matrix_scale_shift (1 / unit, 1 / unit, -from.x / unit, -from.y / unit));
  OclMatrix unused;

  if (ocl_motion_model_is_planar (model)) {
    *matrix = ocl_matrix_normalize (
        ocl_matrix_multiply (ocl_matrix_scale_shift (unit, unit, to.x, to.y), from_pixels));
    return ocl_matrix_invert (*matrix, &unused);
  }
  OclMatrix left = ocl_matrix_scale_shift (1 / unit, 1 / unit, -to.x / unit, -to.y / unit);
  *matrix = ocl_matrix_to_unit (ocl_matrix_multiply (ocl_matrix_transpose (left), from_pixels));
  return ocl_matrix_is_finite (*matrix);
}

static gboolean
find_model (OclRansac *ransac, const OclEstimator *estimator, double least_share, OclMotion *model)
{
  if (!ocl_ransac_search (ransac, estimator, least_share, NULL, model))
    return FALSE;
  ocl_ransac_refine (ransac, estimator, model);
  return ocl_is_significant (ransac, estimator, model);
}

/* A rotation counts only if many pairs fit it, so the search looks at a few of them. */
static gboolean
find_turn (OclRansac *ransac, OclMotion *turn)
{
  OclRansac few = *ransac;

  few.count = MIN (few.count, TURNING_PAIRS);
  gboolean found = ocl_ransac_search (&few, &ocl_rotation_estimator, 0.3, NULL, turn);
  ocl_ransac_measure (ransac, &ocl_rotation_estimator, turn);
  return found;
}

/* Where the parallax is hardly larger than the threshold, wrong poses fit all pairs too. Only a
 * search at the level of the noise tells them from the right one. */
static void
search_closely (OclRansac *ransac, double threshold, OclMotion *pose)
{
  OclRansac close = *ransac;
  OclMotion guess = *pose;

  close.threshold = MIN (threshold, ransac->threshold);
  if (!ocl_ransac_search (&close, &ocl_essential_estimator, 0.5, &guess, pose))
    *pose = guess;
  ocl_ransac_measure (ransac, &ocl_essential_estimator, pose);
  ocl_ransac_refine (ransac, &ocl_essential_estimator, pose);
}

/* Without parallax every heading fits, so a rotation alone competes with the essential matrix. It
 * also starts the search, since the five-point method has no answer for points that are exactly
 * still. */
static gboolean
find_pose (OclRansac *ransac, double least_share, OclMotion *pose)
{
  const OclEstimator *turning = &ocl_rotation_estimator, *moving = &ocl_essential_estimator;
  OclMotion turn, guess = { 0 };
  gboolean turns = find_turn (ransac, &turn);
  guint near_turn = turns ? ocl_ransac_count (ransac, 2 * ransac->threshold) : 0;

  ocl_essential_set_pose (&guess, turn.matrix, (OclVector){ 0, 0, -1 });
  if (!ocl_ransac_search (ransac, moving, least_share, turns ? &guess : NULL, pose))
    return FALSE;
  ocl_ransac_refine (ransac, moving, pose);

  guint inliers = ocl_ransac_count (ransac, ransac->threshold);
  double parallax = LEAST_PARALLAX * ocl_ransac_estimate_noise (ransac, moving);
  if (turns && 2 * near_turn >= inliers) {
    parallax = CLAMP (parallax, ransac->threshold / 4, 2 * ransac->threshold);
    ocl_ransac_measure (ransac, turning, &turn);
    ocl_ransac_refine (ransac, turning, &turn);
    if (ocl_ransac_count (ransac, parallax) >= TURNING_SHARE * inliers) {
      ocl_essential_set_pose (pose, turn.matrix, (OclVector){ 0 });
      return ocl_is_significant (ransac, turning, &turn);
    }
    search_closely (ransac, parallax, pose);
  }
  return ocl_is_significant (ransac, moving, pose);
}

/* Pixels per unit of a ray, in the middle of the picture. */
static double
get_focal_length (const OclCamera *camera)
{
  return sqrt (fabs (ocl_matrix_determinant (ocl_matrix_normalize (camera->matrix))));
}

/* Turns the pairs into rays, or with @to_pixels into the pixels that an ideal lens would give. */
static void
undistort_pairs (OclPair *pairs, guint count, const OclCamera *earlier, const OclCamera *camera,
                 gboolean to_pixels)
{
  g_autofree OclPoint *from = g_new (OclPoint, count), *to = g_new (OclPoint, count);

  for (guint i = 0; i < count; i++) {
    from[i] = pairs[i].from;
    to[i] = pairs[i].to;
  }
  ocl_camera_unproject (earlier, from, count);
  ocl_camera_unproject (camera, to, count);
  for (guint i = 0; i < count; i++) {
    pairs[i].from = to_pixels ? ocl_matrix_apply (&earlier->matrix, from[i]) : from[i];
    pairs[i].to = to_pixels ? ocl_matrix_apply (&camera->matrix, to[i]) : to[i];
  }
}

/* The factors that make pixels square. They only shrink, so no error outgrows the threshold. */
static OclPoint
get_squaring (const OclFitParams *params, double aspect)
{
  if (params->model != OCL_MOTION_SIMILARITY || aspect == 0)
    return (OclPoint){ 1, 1 };
  return (OclPoint){ MIN (aspect, 1), MIN (1 / aspect, 1) };
}

static gboolean
settle_pose (OclPlaneHistory *history, OclRansac *ransac, gboolean moves_on, OclMotion *pose)
{
  const double *t = pose->translation;

  if (t[0] != 0 || t[1] != 0 || t[2] != 0)
    return ocl_plane_choose_pose (history, ransac, moves_on, pose);
  if (moves_on)
    ocl_plane_history_turn (history, pose->rotation);
  return TRUE;
}

/* Returns whether enough of the measured pairs are inliers, and if so marks them. */
static gboolean
accept_inliers (const OclFitParams *params, const OclRansac *ransac, OclMotion *motion,
                guint8 *inliers)
{
  motion->inliers = ocl_ransac_count (ransac, ransac->threshold);
  if (motion->inliers < params->min_inliers)
    return FALSE;
  for (guint i = 0; inliers && i < ransac->count; i++)
    inliers[ransac->rows[i]] = ocl_ransac_is_inlier (ransac, i);
  return TRUE;
}

static gboolean
fit_rays (const OclFitParams *params, const OclFitContext *context, OclPair *pairs, guint count,
          gboolean moves_on, OclMotion *motion, guint8 *inliers)
{
  g_auto (OclRansac) ransac = { 0 };

  scale_pairs (pairs, count, (Scaling){ .unit = 1 });
  ocl_ransac_init (&ransac, pairs, count, 1 / get_focal_length (context->camera),
                   params->threshold);
  gboolean found = ransac.count >= MAX (params->min_inliers, 1) &&
                   find_pose (&ransac, (double) params->min_inliers / ransac.count, motion);

  /* A frame without a motion breaks the chain of frames. */
  if (context->history && found)
    found = settle_pose (context->history, &ransac, moves_on, motion);
  else if (context->history)
    *context->history = (OclPlaneHistory){ 0 };
  return found && accept_inliers (params, &ransac, motion, inliers);
}

static gboolean
fit_pixels (const OclFitParams *params, const OclFitContext *context, OclPair *pairs, guint count,
            OclMotion *motion, guint8 *inliers)
{
  OclPoint from = get_squaring (params, context->earlier_aspect),
           to = get_squaring (params, context->aspect);
  g_auto (OclRansac) ransac = { 0 };

  for (guint i = 0; i < count; i++) {
    pairs[i].from = (OclPoint){ pairs[i].from.x * from.x, pairs[i].from.y * from.y };
    pairs[i].to = (OclPoint){ pairs[i].to.x * to.x, pairs[i].to.y * to.y };
  }

  Scaling scaling = choose_scaling (pairs, count);
  scale_pairs (pairs, count, scaling);
  ocl_ransac_init (&ransac, pairs, count, 1 / scaling.unit, params->threshold);
  if (ransac.count < MAX (params->min_inliers, 1))
    return FALSE;
  if (!find_model (&ransac, estimators[params->model], (double) params->min_inliers / ransac.count,
                   motion) ||
      !undo_scaling (params->model, scaling, &motion->matrix))
    return FALSE;

  motion->matrix = ocl_matrix_multiply (
      ocl_matrix_scale_shift (1 / to.x, 1 / to.y, 0, 0),
      ocl_matrix_multiply (motion->matrix, ocl_matrix_scale_shift (from.x, from.y, 0, 0)));
  return accept_inliers (params, &ransac, motion, inliers);
}

/* This overwrites the pairs. Their first points are in the previous frame if it @moves_on, and
 * otherwise in a reference picture. */
static OclMotion
fit_pairs (const OclFitParams *params, const OclFitContext *context, OclPair *pairs, guint count,
           gboolean moves_on, guint8 *inliers)
{
  const OclCamera *camera = context->camera;
  OclMotion none = { .model = params->model }, motion;
  gboolean is_essential = params->model == OCL_MOTION_ESSENTIAL;

  if (inliers)
    memset (inliers, 0, count);
  if (is_essential && !camera)
    return none;

  if (camera && !ocl_motion_model_is_planar (params->model))
    undistort_pairs (pairs, count, context->earlier_camera ? context->earlier_camera : camera,
                     camera, !is_essential);
  gboolean found = is_essential
                       ? fit_rays (params, context, pairs, count, moves_on, &motion, inliers)
                       : fit_pixels (params, context, pairs, count, &motion, inliers);
  if (!found)
    return none;
  motion.model = params->model;
  motion.found = TRUE;
  return motion;
}

OclMotion
ocl_fit_points (const OclFitParams *params, const OclPoint *from, const OclPoint *to, guint count,
                const OclCamera *camera, guint8 *inliers)
{
  g_autofree OclPair *pairs = g_new (OclPair, count);

  for (guint i = 0; i < count; i++)
    pairs[i] = (OclPair){ from[i], to[i] };
  return fit_pairs (params, &(OclFitContext){ .camera = camera }, pairs, count, TRUE, inliers);
}

OclMotion
ocl_fit_tracks (const OclFitParams *params, const OclKeypoints *tracks, const OclCamera *camera,
                guint8 *inliers)
{
  return ocl_fit_tracks_in_context (params, tracks, &(OclFitContext){ .camera = camera }, inliers);
}

OclMotion
ocl_fit_tracks_in_context (const OclFitParams *params, const OclKeypoints *tracks,
                           const OclFitContext *context, guint8 *inliers)
{
  g_autofree OclPair *pairs = g_new (OclPair, tracks->count);

  for (guint i = 0; i < tracks->count; i++) {
    const OclKeypoint *track = &tracks->points[i];
    OclPoint to = { track->x, track->y };

    pairs[i] = (OclPair){ { track->age > 0 ? to.x - track->dx : NAN, to.y - track->dy }, to };
  }
  return fit_pairs (params, context, pairs, tracks->count, TRUE, inliers);
}

OclMotion
ocl_fit_matches (const OclFitParams *params, const OclKeypoints *keypoints,
                 const OclFitContext *context, guint8 *inliers)
{
  const OclMatch *matches = ocl_keypoints_get_column (keypoints, OCL_COLUMN_MATCH);
  int width = keypoints->match_width, height = keypoints->match_height;
  g_autofree OclPair *pairs = g_new (OclPair, keypoints->count);
  const OclCamera *camera = context->camera;
  OclFitContext own = *context;
  OclCamera earlier;

  if (width > 0)
    own.earlier_aspect = keypoints->match_aspect;
  if (camera && width > 0) {
    OclMapping resize = ocl_mapping_stretch (camera->width, camera->height,
                                             (OclRect){ 0, 0, width, height }, width, height);
    earlier = ocl_camera_map (camera, &resize);
    own.earlier_camera = &earlier;
  }
  for (guint i = 0; i < keypoints->count; i++) {
    const OclKeypoint *point = &keypoints->points[i];
    pairs[i] = (OclPair){ { matches[i].x, matches[i].y }, { point->x, point->y } };
  }

  OclMotion motion = fit_pairs (params, &own, pairs, keypoints->count, width == 0, inliers);
  motion.reference_width = width;
  motion.reference_height = height;
  motion.reference_aspect = keypoints->match_aspect;
  return motion;
}
