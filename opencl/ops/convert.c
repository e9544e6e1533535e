#include "opencl/ops/convert.h"

#include "kernels/sources.h"
#include "opencl/ops/pixels.h"

#define ALPHA 3
#define FIXED_ONE ((gint64) 1 << 32)

/* Constants of kernels/convert.cl, before they are rounded to the working type. */
typedef struct {
  double matrix[3][3], zero_in[3], zero_out[3], top[3];
  double alpha_gain, alpha;
  double border[OCL_MAX_CHANNELS];
  double scale, offset, mean[OCL_MAX_CHANNELS], std[OCL_MAX_CHANNELS];
  double area_scales[2][2];
} Constants;

#define N_CONSTANTS (sizeof (Constants) / sizeof (double))

typedef struct {
  cl_long2 axes[2][2][2];
} Positions;

/* The steps that a conversion needs. Each is a build option, so that the others cost nothing. */
typedef struct {
  int terms;          /* Bit 3 * c + k: output c depends on input k. */
  int kept;           /* Bit c: the colour step leaves output c as it is. */
  int zeros;          /* Bit k: input k has a zero to take off; bit 3 + c: output c one to add. */
  gboolean same_luma; /* All outputs weigh input 0 alike, so one product serves them. */
  gboolean clamps;    /* To the range of gray or RGB. */
  int resize;         /* An OclResize, or -1. */
  gboolean borders;   /* The content does not fill the output. */
  gboolean averages;  /* Chroma is averaged on its way down. */
  gboolean pairs;     /* Two rows at a time share their chroma. */
  int normalized;     /* Bit c: scale and offset apply to output c. */
  gboolean standardizes; /* So do mean and std. */
} Steps;

OclConvertParams
ocl_convert_params (const OclColor *from, const OclColor *to, int width, int height)
{
  return (OclConvertParams){
    .from = *from, .to = *to, .content = { 0, 0, width, height }, .scale = 1, .std = { 1, 1, 1, 1 }
  };
}

guint
ocl_convert_get_used_channels (const OclFormat *in, const OclFormat *out,
                               const OclConvertParams *params)
{
  if (params->from.model == OCL_MODEL_YUV && params->to.model == OCL_MODEL_GRAY)
    return 1;
  return (1U << (out->n_channels > ALPHA ? in->n_channels : MIN (in->n_channels, ALPHA))) - 1;
}

static void
plan_color (const OclFormat *in, const OclFormat *out, const OclConvertParams *params, Steps *steps,
            Constants *constants)
{
  const OclColor *from = &params->from, *to = &params->to;

  ocl_color_get_matrix (from, to, constants->matrix);
  for (int c = 0; c < ocl_color_count (to); c++) {
    const double *row = constants->matrix[c];
    int terms = (row[0] != 0) | (row[1] != 0) << 1 | (row[2] != 0) << 2;
    int only = terms >> 1;

    steps->terms |= terms << 3 * c;
    if ((terms == 1 || terms == 2 || terms == 4) && row[only] == 1 &&
        from->zero[only] == to->zero[c])
      steps->kept |= 1 << c;
    steps->zeros |= (to->zero[c] != 0) << (3 + c);
    constants->zero_out[c] = to->zero[c];
    constants->top[c] = to->zero[c] + to->span[c];
    constants->border[c] =
        to->zero[c] +
        (to->model == OCL_MODEL_YUV && c > 0 ? 0 : to->span[c] * params->border_level / 255);
  }
  steps->same_luma = constants->matrix[0][0] == constants->matrix[1][0] &&
                     constants->matrix[0][0] == constants->matrix[2][0];
  for (int k = 0; k < ocl_color_count (from); k++) {
    steps->zeros |= (from->zero[k] != 0) << k;
    constants->zero_in[k] = from->zero[k];
  }

  if (out->n_channels > ALPHA) {
    constants->alpha = constants->border[ALPHA] = to->span[ALPHA];
    constants->alpha_gain = in->n_channels > ALPHA ? to->span[ALPHA] / from->span[ALPHA] : 1;
    steps->kept |= (constants->alpha_gain == 1) << ALPHA;
  }

  /* Saturation clamps for nothing where the range is the output's own and nothing follows. */
  double lowest, highest;
  ocl_format_get_range (out, &lowest, &highest);
  gboolean saturates = !steps->normalized && lowest == to->zero[0] && highest == constants->top[0];
  steps->clamps = to->model != OCL_MODEL_YUV &&
                  (from->model == OCL_MODEL_YUV || from->zero[0] != 0) && !saturates;
}

static void
plan_normalizing (const OclFormat *out, const OclConvertParams *params, Steps *steps,
                  Constants *constants)
{
  int count = params->normalize_alpha ? out->n_channels : MIN (out->n_channels, ALPHA);

  constants->scale = params->scale;
  constants->offset = params->offset;
  for (int c = 0; c < count; c++) {
    constants->mean[c] = params->mean[c];
    constants->std[c] = params->std[c];
    steps->standardizes |= params->mean[c] != 0 || params->std[c] != 1;
  }
  if (steps->standardizes || params->scale != 1 || params->offset != 0)
    steps->normalized = (1 << count) - 1;
}

/* @numerator / @denominator in fixed point, rounded up. */
static gint64
to_fixed (gint64 numerator, gint64 denominator)
{
  gint64 rest = numerator % denominator * FIXED_ONE;
  return numerator / denominator * FIXED_ONE + rest / denominator + (rest % denominator > 0);
}

typedef struct {
  gint64 size;     /* In pixels. */
  gint64 coverage; /* The pixels that one sample covers. */
  gboolean cosited;
} Sampling;

static cl_long2
place_samples (Sampling in, Sampling out, gint64 phase, OclResize method)
{
  /* Twice the centres, and a common denominator, keep the first position exact. */
  gint64 in_centre = in.cosited ? 1 : in.coverage, out_centre = out.cosited ? 1 : out.coverage;
  gint64 denominator = 2 * in.coverage * out.size;
  gint64 start = out_centre * in.size + (2 * phase - in_centre) * out.size;

  if (method != OCL_RESIZE_BILINEAR)
    start += denominator / 2;
  if (method == OCL_RESIZE_AREA)
    start -= out.coverage * in.size;
  return (cl_long2){ { to_fixed (start, denominator),
                       to_fixed (2 * out.coverage * in.size, denominator) } };
}

static void
plan_positions (const OclImage *in, const OclFormat *out, const OclConvertParams *params,
                Positions *positions, Constants *constants)
{
  const OclColor *from = &params->from, *to = &params->to;

  for (int grid = 0; grid < 2; grid++) {
    for (int chroma = 0; chroma < 2; chroma++) {
      OclChannel source = in->format.channels[chroma], target = out->channels[grid];
      cl_long2 *axes = positions->axes[grid][chroma];
      axes[0] =
          place_samples ((Sampling){ in->width, 1 << source.sub_x, from->cosited_x },
                         (Sampling){ params->content.width, 1 << target.sub_x, to->cosited_x },
                         in->phase_x, params->method);
      axes[1] =
          place_samples ((Sampling){ in->height, 1 << source.sub_y, from->cosited_y },
                         (Sampling){ params->content.height, 1 << target.sub_y, to->cosited_y },
                         in->phase_y, params->method);
      constants->area_scales[grid][chroma] =
          1 / (((double) axes[0].s[1] / FIXED_ONE) * ((double) axes[1].s[1] / FIXED_ONE));
    }
  }
}

static void
plan_sampling (const OclImage *in, const OclImage *out, const OclConvertParams *params,
               Steps *steps)
{
  OclChannel from = ocl_format_get_coarsest (&in->format),
             to = ocl_format_get_coarsest (&out->format);
  gboolean same_size = params->content.width == in->width && params->content.height == in->height;
  gboolean same_chroma =
      from.sub_x == to.sub_x && from.sub_y == to.sub_y && in->phase_x == 0 && in->phase_y == 0;

  steps->resize = same_size ? -1 : (int) params->method;
  steps->borders = params->content.width != out->width || params->content.height != out->height;
  steps->averages = same_size && to.sub_x > 0 && !same_chroma;
  steps->pairs =
      same_size && from.sub_y > 0 && in->phase_y == 0 && !steps->borders && !steps->averages;
}

/* The bytes of the working type, or 0 where samples need only be moved. */
static int
choose_work_size (const OclFormat *in, const OclFormat *out, const Steps *steps)
{
  gboolean computes = steps->kept != (1 << out->n_channels) - 1 || steps->clamps ||
                      steps->resize >= 0 || steps->borders || steps->averages || steps->normalized;

  if (!computes && in->depth == out->depth && in->bits == out->bits)
    return 0;
  if (in->depth == OCL_F64 || out->depth == OCL_F64 ||
      (computes && (in->depth == OCL_S32 || out->depth == OCL_S32)))
    return sizeof (double);
  return sizeof (float);
}

static Steps
plan (const OclImage *in, const OclImage *out, const OclConvertParams *params, Constants *constants)
{
  Steps steps = { 0 };

  plan_sampling (in, out, params, &steps);
  plan_normalizing (&out->format, params, &steps, constants);
  plan_color (&in->format, &out->format, params, &steps, constants);
  return steps;
}

gboolean
ocl_convert_only_moves (const OclImage *in, const OclImage *out, const OclConvertParams *params)
{
  Steps steps = plan (in, out, params, &(Constants){ 0 });
  return choose_work_size (&in->format, &out->format, &steps) == 0;
}

static gboolean
has_word_taps (const OclDevice *device, const OclImage *in, const Steps *steps)
{
  gboolean fits =
      device->cpu_shapes && steps->resize == OCL_RESIZE_BILINEAR && in->format.depth == OCL_U8;

  for (int c = 0; c < in->format.n_channels; c++)
    fits = fits && (in->width >> in->format.channels[c].sub_x) * in->format.channels[c].step >= 4;
  return fits;
}

static void
define_steps (OclKernel *kernel, const OclFormat *in, const OclFormat *out, const Steps *steps)
{
  ocl_kernel_define (kernel, "IN_DEPTH", in->depth);
  ocl_kernel_define (kernel, "IN_BITS", in->bits);
  ocl_kernel_define (kernel, "IN_SHIFT", in->shift);
  ocl_kernel_define (kernel, "IN_SWAP", in->big_endian);
  ocl_kernel_define (kernel, "OUT_DEPTH", out->depth);
  ocl_kernel_define (kernel, "OUT_BITS", out->bits);
  ocl_kernel_define (kernel, "OUT_SHIFT", out->shift);
  ocl_kernel_define (kernel, "OUT_SWAP", out->big_endian);
  ocl_kernel_define (kernel, "TERMS", steps->terms);
  ocl_kernel_define (kernel, "KEPT", steps->kept);
  ocl_kernel_define (kernel, "ZEROS", steps->zeros);
  ocl_kernel_define (kernel, "SAME_LUMA", steps->same_luma);
  ocl_kernel_define (kernel, "CLAMPS", steps->clamps);
  ocl_kernel_define (kernel, "RESIZE", steps->resize);
  ocl_kernel_define (kernel, "BORDERS", steps->borders);
  ocl_kernel_define (kernel, "AVERAGES", steps->averages);
  ocl_kernel_define (kernel, "PAIRS", steps->pairs);
  ocl_kernel_define (kernel, "NORMALIZED", steps->normalized);
  ocl_kernel_define (kernel, "STANDARDIZES", steps->standardizes);
}

gboolean
ocl_convert (OclQueue *queue, const OclImage *in, const OclImage *out,
             const OclConvertParams *params, GError **error)
{
  OclImage used =
      ocl_image_select (in, ocl_convert_get_used_channels (&in->format, &out->format, params));
  union {
    Constants named;
    double all[N_CONSTANTS];
  } constants = { 0 };
  Positions positions = { 0 };
  Steps steps = plan (&used, out, params, &constants.named);

  if (steps.resize >= 0)
    plan_positions (&used, &out->format, params, &positions, &constants.named);

  int work_size = choose_work_size (&used.format, &out->format, &steps);
  if (work_size == sizeof (double) && !queue->device->has_doubles) {
    g_set_error (error, OCL_ERROR, OCL_ERROR_UNSUPPORTED,
                 "Computing with float64 or int32 needs doubles (cl_khr_fp64), which %s lacks. Use "
                 "float32, or another device.",
                 queue->device->name);
    return FALSE;
  }

  OclKernel kernel = { .source = ocl_source_convert, .name = "convert" };
  OclGrid grid = ocl_pixels_specialize (
      &kernel, queue->device,
      &(OclPixelWork){
          .in = &used, .out = out, .shifts = steps.borders, .gathers = steps.resize >= 0 });
  define_steps (&kernel, &used.format, &out->format, &steps);
  ocl_kernel_define (&kernel, "WORK_SIZE", work_size);
  ocl_kernel_define (&kernel, "WORD_TAPS", has_word_taps (queue->device, &used, &steps));

  float singles[N_CONSTANTS];
  for (gsize i = 0; i < N_CONSTANTS; i++)
    singles[i] = (float) constants.all[i];
  cl_int4 content = ocl_rect_get_edges (params->content);
  cl_ulong opaque = ocl_format_encode (&out->format, constants.named.alpha);
  OclArg args[] = { OCL_IMAGE (&used, OCL_READ), OCL_IMAGE (out, OCL_WRITE), OCL_VALUE (singles),
                    OCL_VALUE (positions),       OCL_VALUE (content),        OCL_VALUE (opaque) };
  if (work_size == sizeof (double))
    args[2] = (OclArg) OCL_VALUE (constants);
  return ocl_kernel_launch (queue, &kernel, grid, args, G_N_ELEMENTS (args), error);
}
