/* The search for the model that most pairs of points agree with, for any estimator. */
#pragma once

#include "opencl/geometry/fit/estimator.h"

/* Pairs in a shuffled order, so that any stretch of them is a fair sample. */
typedef struct {
  guint count;
  OclPairGroup *groups;
  guint *rows;      /* Each pair's index before shuffling. */
  double pixel;     /* The length of one, in the pairs' coordinates. */
  double threshold; /* An inlier's largest error. */

  /* The squared errors under the model that was last measured or found. */
  OclLanes *errors;

  /*< private >*/
  OclLanes *weights;
  guint32 random;
} OclRansac;

/* Takes the @pairs that are finite. @threshold is in pixels. */
void ocl_ransac_init (OclRansac *ransac, const OclPair *pairs, guint count, double pixel,
                      double threshold);
void ocl_ransac_clear (OclRansac *ransac);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (OclRansac, ocl_ransac_clear)

static inline OclPair
ocl_ransac_get_pair (const OclRansac *ransac, guint index)
{
  const OclPairGroup *group = &ransac->groups[index / OCL_LANES];
  guint lane = index % OCL_LANES;

  return (OclPair){ { group->x[lane], group->y[lane] }, { group->u[lane], group->v[lane] } };
}

static inline gboolean
ocl_ransac_is_inlier (const OclRansac *ransac, guint index)
{
  return ransac->errors[index / OCL_LANES][index % OCL_LANES] <
         (float) (ransac->threshold * ransac->threshold);
}

/* Looks for a better model than @guess, which may be NULL. It draws enough samples to find a model
 * that has @least_share of the pairs as inliers, and may miss one with fewer. Fails if no model
 * has an inlier. */
gboolean ocl_ransac_search (OclRansac *ransac, const OclEstimator *estimator, double least_share,
                            const OclMotion *guess, OclMotion *model);
/* Fits @model as closely as the noise allows to its inliers. */
void ocl_ransac_refine (OclRansac *ransac, const OclEstimator *estimator, OclMotion *model);

void ocl_ransac_measure (OclRansac *ransac, const OclEstimator *estimator, const OclMotion *model);
/* The number of pairs whose error is less than @limit. */
guint ocl_ransac_count (const OclRansac *ransac, double limit);
/* The standard deviation of the inliers' errors along one axis. */
double ocl_ransac_estimate_noise (const OclRansac *ransac, const OclEstimator *estimator);
