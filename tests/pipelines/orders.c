/* Elements that move the picture and elements that measure points, chained in random orders over a
 * scene whose rays, depths and motion are known. A chain must give the true values, or an error
 * that says what to change. The pixels that come out show whether a ray is true. */
#include "tests/support/corner.h"
#include "tests/support/metas.h"
#include "tests/support/pipeline.h"

#include <glib/gstdio.h>
#include <gst/cl/cl.h>

#define CAPS support_video_caps ("GRAY8", SUPPORT_CORNER_WIDTH, SUPPORT_CORNER_HEIGHT)
#define FRAMES 6
#define CHAINS 80

/* A chain is a word of these letters. Capitals measure points, and are not in the right view. */
static const char *const elements[128] = {
  ['u'] = "clundistort calibration=FILE camera=VIEW rectify=true",
  ['r'] = "clundistort calibration=FILE camera=VIEW remap=false",
  ['c'] = "clconvert roi=<20,12,170,150>",
  ['z'] = "clconvert ! video/x-raw,width=288,height=176",
  ['h'] = "clconvert video-direction=horiz",
  ['v'] = "clconvert video-direction=vert",
  ['q'] = "clconvert video-direction=90r",
  ['w'] = "clwarp matrix=<1.05,0.08,-12,0,1.1,-6>",
  ['p'] = "clwarp matrix=<1.1,0.1,-15,-0.08,1.1,3,0.0003,0.0001,1>",
  ['s'] = "clstabilize lookahead=2",
  ['d'] = "videorate ! video/x-raw,framerate=15/1",
  ['t'] = "videorate ! video/x-raw,framerate=60/1",
  ['C'] = "clharris method=min-eigen max-corners=200",
  ['T'] = "cltrack",
  ['A'] = "cltrack anchor=true",
  ['O'] = "clorb levels=1",
  ['M'] = "clmatch",
  ['S'] = "clstereo name=stereo max-disparity=48",
  ['D'] = "cldisparity name=stereo max-disparity=48 output=depth",
  ['P'] = "clodometry",
  ['E'] = "clmotion model=essential",
  ['H'] = "clmotion model=homography",
};

static char *calibration;
static RefImage *views[2][FRAMES];

static void
set_up_scene (void)
{
  g_autofree char *text = support_corner_get_calibration ();

  g_close (g_file_open_tmp ("rig-XXXXXX.yaml", &calibration, NULL), NULL);
  fail_unless (g_file_set_contents (calibration, text, -1, NULL));
  for (int i = 0; i < 2 * FRAMES; i++)
    views[i % 2][i / 2] = support_corner_render (i / 2, i % 2);
}

static void
tear_down_scene (void)
{
  g_unlink (calibration);
  g_free (calibration);
  for (int i = 0; i < 2 * FRAMES; i++)
    ref_image_free (views[i % 2][i / 2]);
}

/* The right view goes through all that moves the left one before the two meet. */
static char *
describe (const char *chain)
{
  const char *meeting = strpbrk (chain, "SD");
  GString *text = g_string_new (NULL);

  for (int view = meeting != NULL; view >= 0; view--) {
    g_string_append (text, view ? "appsrc name=right" : "appsrc name=left");
    for (const char *step = chain; *step && !(view && step == meeting); step++) {
      if (step == meeting)
        g_string_append_printf (text, " ! stereo.sink %s", elements[(int) *step]);
      else if (!view || g_ascii_islower (*step))
        g_string_append_printf (text, " ! %s", elements[(int) *step]);
    }
    g_string_append (text, view ? " ! stereo.right " : " ! appsink name=out wait-on-eos=false");
    g_string_replace (text, "VIEW", view ? "1" : "0", 0);
  }
  g_string_replace (text, "FILE", calibration, 0);
  return g_string_free (text, FALSE);
}

/* The frame's number travels in a meta, since videorate changes the timestamps. */
static void
feed (SupportPipeline *p, const char *source, RefImage *const *frames)
{
  g_autoptr (GstCaps) reference = gst_caps_new_empty_simple ("timestamp/x-frame");

  for (int i = 0; i < FRAMES; i++) {
    GstBuffer *buffer = support_stamp (support_pack (frames[i], CAPS, SUPPORT_WHOLE), i);

    gst_buffer_add_reference_timestamp_meta (buffer, reference, i, GST_CLOCK_TIME_NONE);
    support_push (p, source, CAPS, buffer);
  }
  support_push_eos (p, source);
}

/* Whether one of the @later steps comes after the last of the @earlier ones. */
static gboolean
follows (const char *chain, const char *earlier, const char *later)
{
  for (const char *step = chain + strlen (chain); step-- > chain;) {
    if (strchr (earlier, *step))
      return strpbrk (step + 1, later) != NULL;
  }
  return FALSE;
}

/* Whether one of the @makers is in the chain, and no later detector has replaced its points. */
static gboolean
keeps_points_of (const char *chain, const char *makers)
{
  return strpbrk (chain, makers) && !follows (chain, makers, "CO");
}

/* A frame that came out. */
typedef struct {
  const char *chain;
  int number;
  OclCamera camera;
  OclRigid pose; /* The truth, in the axes that the camera meta claims. */
} Frame;

static Frame
read_frame (const char *chain, GstBuffer *buffer)
{
  Frame frame = { .chain = chain,
                  .number = (int) gst_buffer_get_reference_timestamp_meta (buffer, NULL)->timestamp,
                  .camera = support_get_camera (buffer) };

  frame.pose = ocl_rigid_multiply ((OclRigid){ frame.camera.rotation, { 0, 0, 0 } },
                                   support_corner_get_pose (frame.number));
  return frame;
}

static OclVector
get_point (const Frame *frame, OclPoint pixel)
{
  ocl_camera_unproject (&frame->camera, &pixel, 1);
  return support_corner_get_point (frame->pose, (OclVector){ pixel.x, pixel.y, 1 });
}

/* In the pixels of the first picture, how far apart two pixels' points of the scene are. */
static double
get_miss (const Frame *earlier, OclPoint from, const Frame *frame, const OclKeypoint *to)
{
  OclVector point = get_point (frame, (OclPoint){ to->x, to->y });
  OclVector miss = ocl_vector_add (get_point (earlier, from), -1, point);

  return hypot (miss.x, miss.y) * SUPPORT_CORNER_FOCAL / point.z;
}

static GArray *
new_errors (void)
{
  return g_array_new (FALSE, FALSE, sizeof (double));
}

static void
add_error (GArray *errors, double error)
{
  if (!isnan (error))
    g_array_append_val (errors, error);
}

static void
assert_small (const Frame *frame, const char *what, GArray *errors, double limit)
{
  guint small = 0;

  for (guint i = 0; i < errors->len; i++)
    small += fabs (g_array_index (errors, double, i)) < limit;
  fail_unless (errors->len >= 10 && 4 * small >= 3 * errors->len,
               "%s, frame %d: %u of %u %s are true", frame->chain, frame->number, small,
               errors->len, what);
}

static void
check_rays (const Frame *frame, const OclKeypoints *keypoints, const RefImage *picture)
{
  const OclRay *rays = ocl_keypoints_get_column (keypoints, OCL_COLUMN_RAY);
  g_autoptr (GArray) levels = new_errors (), misses = new_errors ();

  fail_unless (rays != NULL, "%s gives no rays", frame->chain);
  for (guint i = 0; i < keypoints->count; i++) {
    OclPoint own = { keypoints->points[i].x, keypoints->points[i].y };
    int x = (int) CLAMP (round (own.x), 0, picture->width - 1);
    int y = (int) CLAMP (round (own.y), 0, picture->height - 1);

    add_error (levels, ref_image_get (picture, 0, x, y) -
                           support_corner_get_level (get_point (frame, (OclPoint){ x, y })));
    ocl_camera_unproject (&frame->camera, &own, 1);
    add_error (misses, hypot (own.x - rays[i].x, own.y - rays[i].y) * SUPPORT_CORNER_FOCAL);
  }
  assert_small (frame, "pixels", levels, 20);
  assert_small (frame, "rays", misses, 0.05);
}

static void
check_depths (const Frame *frame, const OclKeypoints *keypoints)
{
  const OclRay *rays = ocl_keypoints_get_column (keypoints, OCL_COLUMN_RAY);
  const float *depths = ocl_keypoints_get_column (keypoints, OCL_COLUMN_DEPTH);
  g_autoptr (GArray) errors = new_errors ();

  fail_unless (depths != NULL, "%s gives no depths", frame->chain);
  for (guint i = 0; i < keypoints->count; i++)
    add_error (errors, depths[i] / support_corner_get_depth (
                                       frame->pose, (OclVector){ rays[i].x, rays[i].y, 1 }) -
                           1);
  assert_small (frame, "depths", errors, 0.03);
}

static void
check_depth_map (const Frame *frame, const RefImage *map)
{
  g_autoptr (GArray) errors = new_errors ();

  for (int y = 0; y < map->height; y += 8) {
    for (int x = 0; x < map->width; x += 8) {
      OclPoint ray = { x, y };
      ocl_camera_unproject (&frame->camera, &ray, 1);
      double truth = support_corner_get_depth (frame->pose, (OclVector){ ray.x, ray.y, 1 });
      add_error (errors, ref_image_get (map, 0, x, y) / truth - 1);
    }
  }
  assert_small (frame, "depths of the map", errors, 0.03);
}

static void
check_steps (const Frame *earlier, const Frame *frame, const OclKeypoints *tracks)
{
  g_autoptr (GArray) errors = new_errors ();

  for (guint i = 0; i < tracks->count; i++) {
    const OclKeypoint *track = &tracks->points[i];
    if (track->age > 0)
      add_error (errors,
                 get_miss (earlier, (OclPoint){ track->x - track->dx, track->y - track->dy }, frame,
                           track));
  }
  assert_small (frame, "steps", errors, 0.7);
}

static void
check_matches (const Frame *earlier, const Frame *frame, const OclKeypoints *keypoints)
{
  const OclMatch *matches = ocl_keypoints_get_column (keypoints, OCL_COLUMN_MATCH);
  g_autoptr (GArray) errors = new_errors ();

  for (guint i = 0; i < keypoints->count; i++)
    add_error (errors, get_miss (earlier, (OclPoint){ matches[i].x, matches[i].y }, frame,
                                 &keypoints->points[i]));
  assert_small (frame, "matches", errors, 2);
}

static void
check_homography (const Frame *earlier, const Frame *frame, const OclKeypoints *keypoints,
                  const OclMotion *motion)
{
  const guint8 *inliers = ocl_keypoints_get_column (keypoints, OCL_COLUMN_INLIER);
  g_autoptr (GArray) errors = new_errors ();
  OclMatrix back;

  fail_unless (inliers && ocl_matrix_invert (motion->matrix, &back));
  for (guint i = 0; i < keypoints->count; i++) {
    const OclKeypoint *point = &keypoints->points[i];
    if (inliers[i])
      add_error (errors,
                 get_miss (earlier, ocl_matrix_apply (&back, (OclPoint){ point->x, point->y }),
                           frame, point));
  }
  assert_small (frame, "moved inliers", errors, 1.5);
}

static void
assert_rotation (const Frame *frame, const double *rotation, OclMatrix truth)
{
  for (int i = 0; i < 9; i++)
    fail_unless (fabs (rotation[i] - truth.m[i]) < 0.004, "%s, frame %d: the rotation is %g off",
                 frame->chain, frame->number, rotation[i] - truth.m[i]);
}

static void
check_pose (const Frame *earlier, const Frame *frame, const OclMotion *motion)
{
  OclRigid truth = ocl_rigid_multiply (frame->pose, ocl_rigid_invert (earlier->pose));
  OclVector heading = { motion->translation[0], motion->translation[1], motion->translation[2] };
  OclVector miss = heading;

  if (earlier->number != frame->number)
    miss = ocl_vector_add (heading, -1, ocl_vector_normalize (truth.translation));
  fail_unless (ocl_vector_dot (miss, miss) < 0.2 * 0.2, "%s, frame %d: the heading is %g off",
               frame->chain, frame->number, sqrt (ocl_vector_dot (miss, miss)));
  assert_rotation (frame, motion->rotation.m, truth.rotation);
}

static void
check_place (const Frame *first, const Frame *frame, GstBuffer *buffer)
{
  OclRigid truth = ocl_rigid_multiply (first->pose, ocl_rigid_invert (frame->pose));
  GstClFramePose pose;

  assert_ok (gst_cl_buffer_get_pose (buffer, &pose, &error));
  fail_unless (pose.tracking && pose.segment == 0, "%s, frame %d: the camera is lost", frame->chain,
               frame->number);

  OclVector place = { pose.translation[0], pose.translation[1], pose.translation[2] };
  OclVector miss = ocl_vector_add (place, -1, truth.translation);
  fail_unless (ocl_vector_dot (miss, miss) < 0.02 * 0.02, "%s, frame %d: the place is %g off",
               frame->chain, frame->number, sqrt (ocl_vector_dot (miss, miss)));
  assert_rotation (frame, pose.rotation, truth.rotation);
}

/* A result that comes before videorate starts at a frame that may not come out. Returns whether a
 * motion was found. */
static gboolean
check_motion (const Frame *earlier, const Frame *frame, GstBuffer *buffer,
              const OclKeypoints *keypoints)
{
  const char *chain = frame->chain;

  if (keeps_points_of (chain, "TA") && !follows (chain, "TA", "dt"))
    check_steps (earlier, frame, keypoints);
  if (keeps_points_of (chain, "M") && !follows (chain, "M", "dtSTA"))
    check_matches (earlier, frame, keypoints);
  if (!strpbrk (chain, "EH"))
    return FALSE;

  OclMotion motion = support_get_motion (buffer);
  if (!motion.found || follows (chain, "EH", "dt"))
    return motion.found;
  if (motion.model == OCL_MOTION_ESSENTIAL)
    check_pose (earlier, frame, &motion);
  else if (!follows (chain, "H", "COTA"))
    check_homography (earlier, frame, keypoints, &motion);
  return TRUE;
}

static void
check_output (SupportPipeline *p, const char *chain)
{
  gboolean has_depths = keeps_points_of (chain, "S") && follows (chain, "ur", "S");
  Frame first = { 0 }, earlier = { 0 };
  int count = 0, n_found = 0;

  for (GstSample *next; (next = support_pull_or_eos (p, "out")); count++) {
    g_autoptr (GstSample) sample = next;
    GstBuffer *buffer = gst_sample_get_buffer (sample);
    g_autoptr (RefImage) picture = support_unpack (sample);
    Frame frame = read_frame (chain, buffer);

    if (strchr (chain, 'D')) {
      check_depth_map (&frame, picture);
      continue;
    }

    g_autoptr (OclKeypoints) keypoints = support_get_keypoints (buffer);
    first = count == 0 ? frame : first;
    check_rays (&frame, keypoints, picture);
    if (has_depths)
      check_depths (&frame, keypoints);
    if (strchr (chain, 'P'))
      check_place (&first, &frame, buffer);
    if (count > 0)
      n_found += check_motion (&earlier, &frame, buffer, keypoints);
    earlier = frame;
  }
  fail_unless (count >= FRAMES / 2, "%s gives %d frames", chain, count);
  if (n_found == 0 && strpbrk (chain, "EH"))
    support_expect_warning (p, "Put videorate");
}

/* Returns whether the chain ran. */
static gboolean
try_chain (const char *chain)
{
  g_autofree char *description = describe (chain);
  g_autoptr (SupportPipeline) p = support_launch ("%s", description);

  GST_INFO ("%s is %s", chain, description);
  feed (p, "left", views[0]);
  if (strpbrk (chain, "SD"))
    feed (p, "right", views[1]);
  fail_unless (support_has_ended (p, SUPPORT_PATIENCE), "%s hangs", chain);
  if (support_count_messages (p, GST_MESSAGE_ERROR) == 0) {
    check_output (p, chain);
    return TRUE;
  }

  g_autoptr (GstMessage) message = support_wait_for (p, GST_MESSAGE_ERROR);
  g_autoptr (GError) error = NULL;
  gst_message_parse_error (message, &error, NULL);
  GST_INFO ("%s: %s", chain, error->message);
  fail_unless (
      g_regex_match_simple ("[.:] (put|exchange|set|give) ", error->message, G_REGEX_CASELESS, 0),
      "%s has no advice: %s", chain, error->message);
  return FALSE;
}

static void
insert_anywhere (GString *chain, char step)
{
  g_string_insert_c (chain, support_random_int (0, (int) chain->len), step);
}

static char
pick (const char *steps)
{
  return steps[support_random_int (0, (int) strlen (steps) - 1)];
}

/* Most orders of all would only give errors. So this begins with one that works, adds elements that
 * move the picture or change the rate, and sometimes puts one element in another place. */
static char *
make_chain (void)
{
  static const char *const jobs[] = { "uCTSE", "uCTES", "uCTSH", "rCTE", "uCTE",
                                      "CTrE",  "CTHu",  "uOMH",  "rOMH", "uASP",
                                      "uCASP", "uTSPE", "rAE",   "u",    "u" };
  GString *chain = g_string_new (jobs[support_random_int (0, G_N_ELEMENTS (jobs) - 1)]);
  /* Few elements take a map, so cldisparity stays last. */
  const char *end = chain->len == 1 ? "D" : "";

  for (int n = support_random_int (1, 3); n > 0; n--) {
    char step = pick ("czhvqwpss");
    if (!strchr (chain->str, step))
      insert_anywhere (chain, step);
  }
  if (support_one_in (3))
    insert_anywhere (chain, pick ("dt"));
  if (support_one_in (3)) {
    int place = support_random_int (0, (int) chain->len - 1);
    char step = chain->str[place];
    g_string_erase (chain, place, 1);
    insert_anywhere (chain, step);
  }
  return g_string_free (g_string_append (chain, end), FALSE);
}

GST_START_TEST (test_random_orders)
{
  int n_ran = 0;

  /* A fit misses now and then by design, so the chains are the same unless a seed is given. */
  if (!g_getenv ("GST_CL_TEST_SEED"))
    g_rand_set_seed (support_rand (), 1);
  for (int i = 0; i < CHAINS; i++) {
    g_autofree char *chain = make_chain ();
    n_ran += try_chain (chain);
  }
  ck_assert_int_ge (n_ran, CHAINS / 3);
}
GST_END_TEST

GST_START_TEST (test_orders_that_must_work)
{
  static const char *const chains[] = { "uCTSE",   "uCTSdE", "uCTtE",  "usCTE",  "uCTsE",
                                        "cuCTSEq", "uzCTSH", "uOMdH",  "uOMHds", "uASP",
                                        "uAtSdP",  "usASP",  "uzASqP", "uD",     "cuzD" };

  for (gsize i = 0; i < G_N_ELEMENTS (chains); i++)
    fail_unless (try_chain (chains[i]), "%s is refused", chains[i]);
}
GST_END_TEST

GST_START_TEST (test_orders_that_must_be_refused)
{
  static const char *const chains[] = { "uCSTE", "uCE",   "uCSE", "uqCTSE", "uhCTSE", "rCTSE",
                                        "suCTE", "uCSAP", "uAP",  "rD",     "uqD" };

  for (gsize i = 0; i < G_N_ELEMENTS (chains); i++)
    fail_if (try_chain (chains[i]), "%s runs", chains[i]);
}
GST_END_TEST

static Suite *
orders_suite (void)
{
  Suite *suite = suite_create ("orders");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_unchecked_fixture (tcase, set_up_scene, tear_down_scene);
  tcase_add_test (tcase, test_orders_that_must_work);
  tcase_add_test (tcase, test_orders_that_must_be_refused);
  tcase_add_test (tcase, test_random_orders);
  return suite;
}

GST_CHECK_MAIN (orders)
