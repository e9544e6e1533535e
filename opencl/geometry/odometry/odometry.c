#include "opencl/geometry/odometry/odometry.h"

#include "opencl/geometry/odometry/egomotion.h"

#include <stdlib.h>

/* In standard deviations: the width of the loss, and an inlier's largest error. */
#define WIDTH 4
#define GATE 5
#define REFINING_STEPS 10
/* After a step that gains less than this, the next would move the pose by far less than its own
 * uncertainty. */
#define LEAST_GAIN 6
/* A track that moved is left out until it has stood still for so many frames. */
#define EXCLUDED_FRAMES 4
/* After so many frames with nothing but moving things in view, those are taken for the scene. */
#define MAX_LOST_FRAMES 60
/* A step creeps if its parallax at the mean depth is under so many pixels. */
#define CREEP 2
/* In squared standard deviations. Chance makes rest fit the far tracks better by less than this. */
#define REST_LEAD 30
/* Towards 90 degrees from the axis, a pixel's error makes the ray useless. */
#define LONGEST_RAY 6

/* One frame's tracks. */
typedef struct {
  OclLandmark *seen; /* By id. */
  guint n_seen;
  /* Those that have a landmark, first the active ones, which are not doubted. */
  OclPairing *pairings;
  OclSighting *sightings;
  guint n_pairings, n_active;
} Frame;

static void
frame_clear (Frame *frame)
{
  g_free (frame->seen);
  g_free (frame->pairings);
  g_free (frame->sightings);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Frame, frame_clear)

static int
compare_ids (const void *first, const void *second)
{
  const OclLandmark *a = first, *b = second;
  return a->id != b->id ? (a->id > b->id) - (a->id < b->id) : (a->row > b->row) - (a->row < b->row);
}

static void
list_tracks (Frame *frame, const OclKeypoints *tracks, const OclCamera *camera)
{
  const float *depths = ocl_keypoints_get_column (tracks, OCL_COLUMN_DEPTH);
  g_autofree OclPoint *rays = g_new (OclPoint, tracks->count);
  gboolean is_sorted = TRUE;

  for (guint i = 0; i < tracks->count; i++)
    rays[i] = (OclPoint){ tracks->points[i].x, tracks->points[i].y };
  ocl_camera_unproject (camera, rays, tracks->count);

  frame->seen = g_new (OclLandmark, tracks->count);
  for (guint i = 0; i < tracks->count; i++) {
    is_sorted &= i == 0 || tracks->points[i - 1].id <= tracks->points[i].id;
    if (tracks->points[i].id > 0 && fabs (rays[i].x) + fabs (rays[i].y) < LONGEST_RAY)
      frame->seen[frame->n_seen++] = ocl_landmark_new (tracks->points[i].id, i, rays[i], depths[i]);
  }
  if (!is_sorted)
    qsort (frame->seen, frame->n_seen, sizeof (OclLandmark), compare_ids);
}

static void
add_pairings (Frame *frame, const OclOdometry *odometry, gboolean active)
{
  const OclLandmark *earlier = odometry->landmarks;

  for (guint i = 0, n = 0; i < frame->n_seen; i++) {
    OclLandmark *seen = &frame->seen[i];

    while (n < odometry->n_landmarks && earlier[n].id < seen->id)
      n++;
    if (n == odometry->n_landmarks || earlier[n].id != seen->id)
      continue;
    /* Doubt outlasts a frame in which the track cannot be judged. */
    seen->trust = MIN (earlier[n].trust, 0);
    if (isfinite (earlier[n].view.z) && (earlier[n].trust >= 0) == active) {
      frame->pairings[frame->n_pairings].earlier = &earlier[n];
      frame->pairings[frame->n_pairings++].seen = seen;
    }
  }
}

static void
pair_tracks (Frame *frame, const OclOdometry *odometry)
{
  frame->pairings = g_new (OclPairing, frame->n_seen);
  frame->sightings = g_new (OclSighting, frame->n_seen);
  add_pairings (frame, odometry, TRUE);
  frame->n_active = frame->n_pairings;
  add_pairings (frame, odometry, FALSE);
}

/* The distance between the rays of neighbouring pixels, in the middle of the picture. */
static double
get_pixel (const OclCamera *camera)
{
  OclPoint middle = ocl_matrix_apply (&camera->matrix, (OclPoint){ 0, 0 });
  OclPoint right = ocl_matrix_apply (&camera->matrix, (OclPoint){ 0.01, 0 });
  OclPoint below = ocl_matrix_apply (&camera->matrix, (OclPoint){ 0, 0.01 });

  return 0.01 / sqrt (fabs ((right.x - middle.x) * (below.y - middle.y) -
                            (right.y - middle.y) * (below.x - middle.x)));
}

/* The tracks that agree with a motion, by what was known of them. */
typedef struct {
  guint trusted, fresh, doubted;
} Support;

static Support
find_inliers (const Frame *frame, const OclRigid *step, guint8 *inliers)
{
  Support support = { 0 };

  for (guint i = 0; i < frame->n_pairings; i++) {
    const OclPairing *pairing = &frame->pairings[i];

    if (!(ocl_sighting_measure (&frame->sightings[i], step) < GATE * GATE))
      continue;
    inliers[pairing->seen->row] = 1;
    support.trusted += pairing->earlier->trust > 0;
    support.fresh += pairing->earlier->trust == 0;
    support.doubted += pairing->earlier->trust < 0;
  }
  return support;
}

/* A trusted track may disagree once. Any other begins again from what was just seen of it. */
static void
update_landmarks (Frame *frame, const OclRigid *step, OclViewNoise noise, const guint8 *inliers)
{
  for (guint i = 0; i < frame->n_pairings; i++) {
    const OclPairing *pairing = &frame->pairings[i];
    OclLandmark *seen = pairing->seen;

    if (inliers[seen->row]) {
      ocl_pairing_fuse (pairing, step, noise);
      seen->trust = MIN (pairing->earlier->trust + 1, OCL_FULL_TRUST);
    } else if (pairing->earlier->trust > 0 && ocl_pairing_skip (pairing, step)) {
      seen->trust = 0;
    } else {
      seen->trust = -EXCLUDED_FRAMES;
    }
  }
}

/* Far-off tracks weigh little, but enough of them would still drag it away from the first estimate.
 */
static void
refine (const Frame *frame, OclRigid *step)
{
  g_autofree OclSighting *near = g_new (OclSighting, frame->n_active);
  guint count = 0;

  for (guint i = 0; i < frame->n_active; i++) {
    if (ocl_sighting_measure (&frame->sightings[i], step) < GATE * GATE)
      near[count++] = frame->sightings[i];
  }
  ocl_pose_refine (near, count, WIDTH, REFINING_STEPS, LEAST_GAIN, step);
}

/* A lorry that pulls away begins within the noise, where a turn and a shift nearly fit both it and
 * the scene. Only the sum over the far tracks shows that those stand still. */
static gboolean
is_dragged_from_rest (const Frame *frame, const OclRigid *step, double pixel)
{
  double nearness = 0, lead = 0;

  for (guint i = 0; i < frame->n_active; i++)
    nearness += frame->pairings[i].earlier->view.z;
  nearness /= MAX (frame->n_active, 1);
  if (sqrt (ocl_vector_dot (step->translation, step->translation)) * nearness > CREEP * pixel)
    return FALSE;

  for (guint i = 0; i < frame->n_active; i++) {
    const OclSighting *sighting = &frame->sightings[i];

    if (frame->pairings[i].earlier->view.z < nearness)
      lead += fmin (ocl_sighting_measure (sighting, step), GATE * GATE) -
              fmin (ocl_sighting_measure (sighting, &OCL_RIGID_IDENTITY), GATE * GATE);
  }
  return lead > REST_LEAD;
}

/* Sets the step and the noise. Returns the number of inliers, or 0. */
static guint
find_motion (OclOdometry *odometry, Frame *frame, double pixel, guint min_inliers, guint8 *inliers)
{
  OclRigid *step = &odometry->step;

  if (!ocl_estimate_motion (frame->pairings, frame->n_pairings, pixel, step, &odometry->noise))
    return 0;
  for (guint i = 0; i < frame->n_pairings; i++)
    frame->sightings[i] = ocl_pairing_weigh (&frame->pairings[i], step, odometry->noise);
  refine (frame, step);
  if (is_dragged_from_rest (frame, step, pixel))
    *step = OCL_RIGID_IDENTITY;

  Support support = find_inliers (frame, step, inliers);
  /* This is the motion of something that was seen to move, and its new tracks move with it. */
  if (support.trusted < min_inliers && support.doubted >= min_inliers) {
    for (guint i = 0; i < frame->n_pairings; i++) {
      if (inliers[frame->pairings[i].seen->row])
        frame->pairings[i].seen->trust = -EXCLUDED_FRAMES;
    }
    return 0;
  }
  if (support.trusted + support.fresh < min_inliers)
    return 0;

  update_landmarks (frame, step, odometry->noise, inliers);
  return support.trusted + support.fresh + support.doubted;
}

/* The path begins at the first frame that has enough depths. */
static void
start (OclOdometry *odometry, const Frame *frame, guint min_inliers, guint8 *inliers)
{
  guint count = 0;

  for (guint i = 0; i < frame->n_seen; i++)
    count += isfinite (frame->seen[i].view.z);
  odometry->has_started = count >= min_inliers;
  odometry->step = OCL_RIGID_IDENTITY;
  odometry->pose = (OclFramePose){ .place = OCL_RIGID_IDENTITY };
  if (!odometry->has_started)
    return;

  odometry->pose.inliers = count;
  odometry->pose.tracking = TRUE;
  for (guint i = 0; i < frame->n_seen; i++)
    inliers[frame->seen[i].row] = isfinite (frame->seen[i].view.z);
}

static void
advance (OclOdometry *odometry, Frame *frame, double pixel, guint min_inliers, guint8 *inliers)
{
  OclFramePose *pose = &odometry->pose;

  pair_tracks (frame, odometry);
  pose->inliers = find_motion (odometry, frame, pixel, min_inliers, inliers);
  pose->tracking = pose->inliers > 0;
  if (pose->tracking) {
    pose->segment += odometry->lost_frames > 0;
    odometry->lost_frames = 0;
    /* Each step begins as the last one, so rounding would add up in both. */
    odometry->step.rotation = ocl_matrix_to_rotation (odometry->step.rotation);
    pose->place = ocl_rigid_multiply (pose->place, ocl_rigid_invert (odometry->step));
    pose->place.rotation = ocl_matrix_to_rotation (pose->place.rotation);
    return;
  }

  odometry->step = OCL_RIGID_IDENTITY;
  odometry->lost_frames = MIN (odometry->lost_frames + 1, MAX_LOST_FRAMES);
  for (guint i = 0; i < frame->n_seen; i++) {
    inliers[frame->seen[i].row] = 0;
    if (odometry->lost_frames == MAX_LOST_FRAMES)
      frame->seen[i].trust = 0;
  }
}

void
ocl_odometry_update (OclOdometry *odometry, const OclKeypoints *tracks, const OclCamera *camera,
                     guint min_inliers, guint8 *inliers)
{
  g_auto (Frame) frame = { 0 };

  for (guint i = 0; i < tracks->count; i++)
    inliers[i] = 0;
  list_tracks (&frame, tracks, camera);
  if (odometry->has_started)
    advance (odometry, &frame, get_pixel (camera), min_inliers, inliers);
  else
    start (odometry, &frame, min_inliers, inliers);

  g_free (odometry->landmarks);
  odometry->landmarks = g_steal_pointer (&frame.seen);
  odometry->n_landmarks = frame.n_seen;
}

void
ocl_odometry_clear (OclOdometry *odometry)
{
  g_free (odometry->landmarks);
  *odometry = (OclOdometry){ 0 };
}
