#include "opencl/ops/pixels/convert.h"
#include "opencl/ops/pixels/copy.h"
#include "opencl/ops/pixels/equalize.h"
#include "opencl/ops/pixels/userkernel.h"
#include "opencl/ops/tracking/pyramid.h"
#include "reference/equalize.h"
#include "reference/pyramid.h"
#include "tests/bench/checks.h"
#include "tests/bench/suites.h"
#include "tests/bench/transform.h"

#define PYRAMID_LEVELS 5
#define TENSOR_SIDE 640

typedef struct {
  BenchOperation operation;
  BenchFrames in;
  OclPyramid *pyramids;
} Pyramids;

static gboolean
copy (OclQueue *queue, const OclImage *in, const OclImage *out, gconstpointer unused,
      GError **error)
{
  return ocl_copy (queue, in, out, error);
}

static gboolean
convert (OclQueue *queue, const OclImage *in, const OclImage *out, gconstpointer params,
         GError **error)
{
  return ocl_convert (queue, in, out, params, error);
}

static void
measure_copy (const BenchScene *scene, const char *name, RefImage *picture, const OclFormat *from,
              const OclFormat *to)
{
  if (bench_wants (name))
    bench_measure_transform (scene, name, &(BenchTransform){ copy, NULL, from, to, TRUE }, picture,
                             picture);
}

static OclColor
get_color (const RefColor *plain)
{
  static const OclModel models[] = { [REF_MODEL_GRAY] = OCL_MODEL_GRAY,
                                     [REF_MODEL_RGB] = OCL_MODEL_RGB,
                                     [REF_MODEL_YUV] = OCL_MODEL_YUV };
  OclColor color = { .model = models[plain->model], .kr = plain->kr, .kb = plain->kb };

  memcpy (color.zero, plain->zero, sizeof color.zero);
  memcpy (color.span, plain->span, sizeof color.span);
  return color;
}

static void
measure_convert (const BenchScene *scene, const char *name, RefImage *picture,
                 const OclFormat *from, const OclFormat *to, RefConvertParams plain)
{
  if (!bench_wants (name))
    return;

  int width = plain.content.width, height = plain.content.height;
  OclColor from_color = get_color (&plain.from), to_color = get_color (&plain.to);
  OclConvertParams params = ocl_convert_params (&from_color, &to_color, width, height);
  RefFormat format = support_ref_format (to);
  g_autoptr (RefImage) expected = ref_convert (picture, &format, width, height, &plain);

  params.scale = plain.scale;
  memcpy (params.mean, plain.mean, sizeof plain.mean);
  memcpy (params.std, plain.std, sizeof plain.std);
  bench_measure_transform (scene, name, &(BenchTransform){ convert, &params, from, to, FALSE },
                           picture, expected);
}

static void
measure_to_rgb (const BenchScene *scene, const char *name, RefImage *nv12, const OclFormat *to)
{
  measure_convert (scene, name, nv12, &support_nv12, to,
                   bench_convert_params (&bench_bt601, &bench_full_rgb, nv12->width, nv12->height));
}

static gboolean
equalize (OclQueue *queue, const OclImage *in, const OclImage *out, gconstpointer params,
          GError **error)
{
  return ocl_equalize (queue, in, out, params, NULL, error);
}

static void
measure_equalizer (const BenchScene *scene, const char *name, OclEqualizeMethod method)
{
  if (!bench_wants (name))
    return;

  RefImage *gray = scene->stepping[0];
  OclEqualizeParams params = {
    .method = method, .clip_limit = 3, .tile_columns = 8, .tile_rows = 8
  };
  g_autoptr (RefImage) expected =
      method == OCL_EQUALIZE_CLAHE ? ref_equalize_clahe (gray, (RefEqualizeFormats){ 0 }, 3, 8, 8)
                                   : ref_equalize_global (gray, (RefEqualizeFormats){ 0 });
  bench_measure_transform (
      scene, name, &(BenchTransform){ equalize, &params, &support_gray8, &support_gray8, FALSE },
      gray, expected);
}

typedef struct {
  OclUserKernel *kernel;
  OclUserParameters parameters;
} Gradient;

static gboolean
run_gradient (OclQueue *queue, const OclImage *in, const OclImage *out, gconstpointer data,
              GError **error)
{
  const Gradient *gradient = data;
  return ocl_user_kernel_run (gradient->kernel, queue, in, out, &gradient->parameters, FALSE,
                              error);
}

/* This is the manual's example for clkernel. */
static void
measure_gradient (const BenchScene *scene, const char *name)
{
  static const char source[] =
      "float4 process (Input in, Parameters p, int x, int y) {"
      "  return p.gain * fabs (pixel (in, x + 1, y) - pixel (in, x - 1, y)); }";
  const double gain = 4;
  const RefImage *in = scene->rgba;
  Gradient gradient = { 0 };

  if (!bench_wants (name))
    return;

  g_autoptr (RefImage) expected = ref_image_new (&in->format, in->width, in->height);
  for (int c = 0; c < in->format.n_channels; c++) {
    for (int y = 0; y < in->height; y++) {
      const guint8 *from = ref_image_sample (in, c, 0, y);
      guint8 *to = ref_image_sample (expected, c, 0, y);
      for (int x = 0; x < in->width; x++)
        to[x] = (guint8) MIN (gain * abs (from[MIN (x + 1, in->width - 1)] - from[MAX (x - 1, 0)]),
                              G_MAXUINT8);
    }
  }

  BENCH_TRY (ocl_user_parameters_add (&gradient.parameters, "gain", TRUE, &gain, 1, &error));
  BENCH_TRY (gradient.kernel = ocl_user_kernel_new (source, name, &gradient.parameters, &error));
  bench_measure_transform (
      scene, name, &(BenchTransform){ run_gradient, &gradient, &bench_rgba, &bench_rgba, FALSE },
      scene->rgba, expected);
  ocl_user_kernel_free (gradient.kernel);
}

/* As networks that were trained on ImageNet want it. */
static RefConvertParams
get_tensor_params (void)
{
  return (RefConvertParams){ .from = bench_bt601,
                             .to = bench_full_rgb,
                             .content = { 0, 0, TENSOR_SIDE, TENSOR_SIDE },
                             .scale = 1.0 / 255,
                             .mean = { 0.485, 0.456, 0.406 },
                             .std = { 0.229, 0.224, 0.225, 1 } };
}

/* Each slot keeps its levels until its next turn, so that the outputs rotate too. */
static gboolean
build_pyramid (BenchOperation *operation, int slot, GError **error)
{
  static const OclPyramidParams params = { .levels = PYRAMID_LEVELS };
  Pyramids *p = (Pyramids *) operation;

  ocl_pyramid_clear (&p->pyramids[slot]);
  return ocl_pyramid_build (&p->pyramids[slot], operation->queue, &p->in.images[slot], &params,
                            BENCH_ROW_ALIGNMENT, error);
}

static void
check_levels (BenchRow *row, const OclPyramid *pyramid, const RefImage *gray)
{
  g_autoptr (RefImage) parent = NULL;

  for (int n = 1; n < PYRAMID_LEVELS; n++) {
    g_autoptr (RefImage) actual = bench_frame_download (&pyramid->levels[n].image);
    RefImage *expected =
        ref_pyramid_down (parent ? parent : gray, REF_CONVENTION_OPENCV, REF_BORDER_REFLECT_101, 0);
    bench_check_picture (row, actual, expected);
    g_clear_pointer (&parent, ref_image_free);
    parent = expected;
  }
}

static void
measure_pyramid (const BenchScene *scene, const char *name, RefImage *gray)
{
  if (!bench_wants (name))
    return;

  g_autoptr (OclQueue) queue = bench_queue_new ();
  int n_slots = bench_count_slots ((gsize) gray->width * gray->height * 4 / 3, 1);
  g_auto (BenchFrames) in =
      bench_frames_new (queue, n_slots, &support_gray8, gray->width, gray->height, FALSE);
  g_autofree OclPyramid *pyramids = g_new0 (OclPyramid, n_slots);
  Pyramids p = { { queue, build_pyramid, n_slots, 0 }, in, pyramids };
  BenchRow row = bench_row_new (name, "gst-cl", scene->width, scene->height);

  bench_frames_fill (&in, queue, &gray, 1);
  bench_operation_measure (&p.operation, &row);
  check_levels (&row, &pyramids[n_slots - 1], gray);
  bench_row_print (&row);
  for (int slot = 0; slot < n_slots; slot++)
    ocl_pyramid_clear (&pyramids[slot]);
}

void
bench_pixels (const BenchScene *scene)
{
  OclFormat planar = ocl_format_plain (OCL_U8, 4, TRUE),
            floats = ocl_format_plain (OCL_F32, 1, FALSE);
  RefImage *gray = scene->stepping[0];
  g_autoptr (RefImage) odd_gray = bench_picture_cut (gray, scene->width - BENCH_ODD_CUT);
  g_autoptr (RefImage) odd_nv12 = bench_picture_cut (scene->nv12, scene->width - BENCH_ODD_CUT);

  measure_pyramid (scene, "pyramid", gray);
  measure_pyramid (scene, "pyramid-odd", odd_gray);
  measure_copy (scene, "split-rgba", scene->rgba, &bench_rgba, &planar);
  measure_copy (scene, "merge-rgba", scene->rgba, &planar, &bench_rgba);
  measure_to_rgb (scene, "nv12-to-rgb", scene->nv12, &support_rgb);
  measure_to_rgb (scene, "nv12-to-rgb-odd", odd_nv12, &support_rgb);
  measure_to_rgb (scene, "nv12-to-rgba", scene->nv12, &bench_rgba);
  measure_convert (
      scene, "uint8-to-float32", gray, &support_gray8, &floats,
      bench_convert_params (&bench_full_gray, &bench_full_gray, scene->width, scene->height));
  measure_convert (scene, "nv12-to-tensor", scene->nv12, &support_nv12, &support_f32_planar_x3,
                   get_tensor_params ());
  measure_equalizer (scene, "equalize-clahe", OCL_EQUALIZE_CLAHE);
  measure_equalizer (scene, "equalize-global", OCL_EQUALIZE_GLOBAL);
  measure_gradient (scene, "kernel-gradient");
}
