/* The rows of clwarp and clundistort. The peers use the same matrix and the same lens. */
#include "tests/bench/suites.h"
#include "tests/bench/transform.h"
#include "tests/support/warping.h"

static const OclWarpParams warp_params = { .border = OCL_BORDER_CONSTANT };

typedef struct {
  const char *name;
  const OclMapping *mapping;
  RefImage *picture;
  const OclFormat *format;
} Case;

static gboolean
warp (OclQueue *queue, const OclImage *in, const OclImage *out, gconstpointer mapping,
      GError **error)
{
  return ocl_warp (queue, in, out, mapping, &warp_params, error);
}

static gpointer
expect (gpointer data)
{
  const Case *c = data;
  return bench_wants (c->name) ? support_warp (c->picture, c->mapping, &warp_params) : NULL;
}

void
bench_warps (const BenchScene *scene)
{
  int width = scene->width, height = scene->height;
  OclMatrix turn = { { 1.1, 0.03, -0.06 * width, -0.03, 1.1, -0.02 * height, 0.002 / width,
                       0.002 / height, 1 } };
  OclMatrix camera = ocl_matrix_scale_shift (0.6 * width, 0.6 * width, width / 2.0, height / 2.0);
  OclLens lens =
      ocl_lens_new (OCL_LENS_RADIAL_TANGENTIAL, (double[]){ -0.28, 0.07, 2e-4, 1e-4 }, 4);
  OclLens fisheye = ocl_lens_new (OCL_LENS_EQUIDISTANT, (double[]){ 0.02, 0.13, -0.17, 0.085 }, 4);
  OclMapping perspective, undistortion, defishing;

  ocl_mapping_from_matrix (&perspective, turn, width, height);
  ocl_mapping_from_lens (&undistortion, camera, &lens, OCL_MATRIX_IDENTITY, camera, width, height);
  ocl_mapping_from_lens (&defishing, camera, &fisheye, OCL_MATRIX_IDENTITY, camera, width, height);

  Case cases[] = {
    { "warp-gray", &perspective, scene->stepping[0], &support_gray8 },
    { "warp-rgba", &perspective, scene->rgba, &bench_rgba },
    { "undistort-gray", &undistortion, scene->stepping[0], &support_gray8 },
    { "undistort-rgba", &undistortion, scene->rgba, &bench_rgba },
    { "fisheye-gray", &defishing, scene->stepping[0], &support_gray8 },
  };
  gpointer expected[G_N_ELEMENTS (cases)];

  bench_run_side_by_side (expect, cases, sizeof *cases, G_N_ELEMENTS (cases), expected);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (RefImage) picture = expected[i];
    BenchTransform transform = { warp, cases[i].mapping, cases[i].format, cases[i].format, FALSE };
    if (picture)
      bench_measure_transform (scene, cases[i].name, &transform, cases[i].picture, picture);
  }
}
