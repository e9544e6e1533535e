#include "tests/support/corner.h"

#define DISTORTION (-0.15)
#define CENTRE_X 131.0
#define CENTRE_Y 93.0
/* The walls' blotches are this large, which is about five pixels. */
#define BLOTCH 0.07

/* The right camera is slightly askew, so that rectification has to turn both. */
static OclRigid
get_right_from_left (void)
{
  return (OclRigid){ ocl_matrix_from_turn ((OclVector){ 0.02, 0.03, 0.01 }),
                     { -0.25, 0.01, 0.005 } };
}

char *
support_corner_get_calibration (void)
{
  OclRigid rig = get_right_from_left ();
  const double shift[] = { rig.translation.x, rig.translation.y, rig.translation.z };
  GString *text = g_string_new (NULL);

  for (int i = 0; i < 2; i++)
    g_string_append_printf (text,
                            "cam%d:\n  intrinsics: [%g, %g, %g, %g]\n  resolution: [%d, %d]\n"
                            "  distortion_model: radtan\n  distortion_coeffs: [%g, 0, 0, 0]\n",
                            i, SUPPORT_CORNER_FOCAL, SUPPORT_CORNER_FOCAL, CENTRE_X, CENTRE_Y,
                            SUPPORT_CORNER_WIDTH, SUPPORT_CORNER_HEIGHT, DISTORTION);
  g_string_append (text, "  T_cn_cnm1:\n");
  for (gsize row = 0; row < 3; row++) {
    const double *m = &rig.rotation.m[3 * row];
    g_string_append_printf (text, "  - [%.17g, %.17g, %.17g, %g]\n", m[0], m[1], m[2], shift[row]);
  }
  g_string_append (text, "  - [0, 0, 0, 1]\n");
  return g_string_free (text, FALSE);
}

/* It also shakes, which gives a stabiliser something to do. */
OclRigid
support_corner_get_pose (int frame)
{
  OclMatrix rotation = ocl_matrix_from_turn ((OclVector){
      0.008 * sin (2.1 * frame), 0.01 * sin (1.3 * frame), 0.012 * sin (1.7 * frame) });

  return (OclRigid){ rotation,
                     ocl_vector_transform (
                         rotation, ocl_vector_scale ((OclVector){ 0.06, 0.02, 0.04 }, -frame)) };
}

/* The walls are z = 4 - |x|. */
double
support_corner_get_depth (OclRigid pose, OclVector ray)
{
  OclRigid back = ocl_rigid_invert (pose);
  OclVector from = back.translation, along = ocl_vector_transform (back.rotation, ray);
  double depth = INFINITY;

  for (int side = -1; side <= 1; side += 2) {
    double slope = along.z + side * along.x;
    if (slope > 0)
      depth = fmin (depth, (4 - from.z - side * from.x) / slope);
  }
  return depth;
}

OclVector
support_corner_get_point (OclRigid pose, OclVector ray)
{
  OclRigid back = ocl_rigid_invert (pose);

  return ocl_rigid_apply (&back, ocl_vector_scale (ray, support_corner_get_depth (pose, ray)));
}

double
support_corner_get_level (OclVector point)
{
  double u = point.x / BLOTCH, v = point.y / BLOTCH, level = 0;

  for (int i = 0; i < 4; i++) {
    int column = (int) floor (u) + i % 2, row = (int) floor (v) + i / 2;
    guint32 hash = (guint32) (column + 1000 * row) * 2654435761U;
    double weight = (1 + cos (G_PI * (u - column))) * (1 + cos (G_PI * (v - row))) / 4;

    level += weight * ((hash ^ hash >> 15) * 2246822519U >> 24);
  }
  return level;
}

static OclVector
get_ray (int x, int y)
{
  OclVector seen = { (x - CENTRE_X) / SUPPORT_CORNER_FOCAL, (y - CENTRE_Y) / SUPPORT_CORNER_FOCAL,
                     1 };
  OclVector ray = seen;

  for (int i = 0; i < 10; i++) {
    double factor = 1 + DISTORTION * (ray.x * ray.x + ray.y * ray.y);
    ray = (OclVector){ seen.x / factor, seen.y / factor, 1 };
  }
  return ray;
}

RefImage *
support_corner_render (int frame, gboolean is_right)
{
  RefImage *view = ref_image_new_gray (SUPPORT_CORNER_WIDTH, SUPPORT_CORNER_HEIGHT);
  OclRigid pose = support_corner_get_pose (frame);

  if (is_right)
    pose = ocl_rigid_multiply (get_right_from_left (), pose);
  for (int y = 0; y < view->height; y++) {
    for (int x = 0; x < view->width; x++)
      ref_image_set (
          view, 0, x, y,
          round (support_corner_get_level (support_corner_get_point (pose, get_ray (x, y)))));
  }
  return view;
}
