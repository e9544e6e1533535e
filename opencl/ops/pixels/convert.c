#include "opencl/ops/pixels/convert.h"

#include "kernels/sources.h"
#include "opencl/ops/pixels.h"
#include "opencl/runtime/list.h"

#define ALPHA 3
#define FIXED_ONE ((gint64) 1 << 32)

typedef OclConvertConstants Constants;

#define N_CONSTANTS (sizeof (Constants) / sizeof (OclReal))

/* The steps that a conversion needs. Each is a build option, so that the others cost nothing. */
typedef struct {
  OclTransfer transfer; /* Unless it is SDR, tone mapping comes before the colour step. */
  int terms;            /* Bit 3 * c + k: output c depends on input k. */
  int kept;             /* Bit c: the colour step leaves output c as it is. */
  int zeros;            /* Bit k: input k has a zero to take off; bit 3 + c: output c one to add. */
  gboolean same_luma;   /* All outputs weigh input 0 alike, so one product serves them. */
  gboolean clamps;      /* To the range of gray or RGB. */
  int resize;           /* An OclResize, or -1. */
  gboolean borders;     /* The content does not fill the output. */
  gboolean batches;     /* The output is a batch of crops. */
  gboolean averages;    /* Chroma is averaged on its way down. */
  gboolean pairs;       /* Two rows at a time share their chroma. */
  int normalized;       /* Bit c: scale and offset apply to output c. */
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
  if (params->from.model == OCL_MODEL_YUV && params->to.model == OCL_MODEL_GRAY &&
      !params->tone_map.transfer)
    return 1;
  return (1U << (out->n_channels > ALPHA ? in->n_channels : MIN (in->n_channels, ALPHA))) - 1;
}

/* Returns the colour that tone mapping gives: RGB from 0 to 1, with the input's alpha. */
static OclColor
plan_tone_map (const OclConvertParams *params, OclToneMapConstants *constants)
{
  OclColor mapped = ocl_color_full_range (3, 1);
  double matrix[3][3];

  ocl_color_get_matrix (&params->from, &mapped, matrix);
  memcpy (constants->to_rgb, matrix, sizeof matrix);
  memcpy (constants->zero, params->from.zero, sizeof constants->zero);
  memcpy (constants->luminance, params->tone_map.luminance, sizeof constants->luminance);
  memcpy (constants->gamut, params->tone_map.gamut, sizeof constants->gamut);
  mapped.span[ALPHA] = params->from.span[ALPHA];
  return mapped;
}

static void
plan_color (const OclFormat *in, const OclFormat *out, const OclConvertParams *params, Steps *steps,
            Constants *constants)
{
  OclColor source =
      params->tone_map.transfer ? plan_tone_map (params, &constants->tone_map) : params->from;
  const OclColor *from = &source, *to = &params->to;
  double matrix[3][3];

  ocl_color_get_matrix (from, to, matrix);
  memcpy (constants->matrix, matrix, sizeof matrix);
  for (int c = 0; c < ocl_color_count (to); c++) {
    const double *row = matrix[c];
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
  steps->same_luma = matrix[0][0] == matrix[1][0] && matrix[0][0] == matrix[2][0];
  for (int k = 0; k < ocl_color_count (from); k++) {
    steps->zeros |= (from->zero[k] != 0) << k;
    constants->zero_in[k] = from->zero[k];
  }

  if (out->n_channels > ALPHA) {
    constants->alpha = constants->border[ALPHA] = to->span[ALPHA];
    constants->alpha_gain = in->n_channels > ALPHA ? to->span[ALPHA] / from->span[ALPHA] : 1;
    steps->kept |= (constants->alpha_gain == 1) << ALPHA;
  }

  /* Rounding saturates anyway, which is enough if the type's range is the colour's own.
   * Limited-range gray is luma, and like luma it keeps values outside its range. */
  double lowest, highest;
  ocl_format_get_range (out, &lowest, &highest);
  gboolean saturates = !steps->normalized && lowest == to->zero[0] && highest == constants->top[0];
  gboolean is_luma =
      to->model == OCL_MODEL_YUV || (to->model == OCL_MODEL_GRAY && to->zero[0] != 0);
  steps->clamps = !is_luma && (from->model == OCL_MODEL_YUV || from->zero[0] != 0) && !saturates;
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

/* How one channel's samples lie along an axis. All is in pixels. */
typedef struct {
  gint64 size;
  gint64 coverage;     /* Of one sample. */
  gint64 twice_centre; /* Of a sample, from its own start. */
  gint64 phase;        /* From the first sample's start to the picture's. */
} Sampling;

static Sampling
get_sampling (int size, int subsampling, gboolean cosited, int phase)
{
  return (Sampling){ size, 1 << subsampling, cosited ? 1 : 1 << subsampling, phase };
}

/* The kernel mirrors the indexes of the samples that the picture touches. */
static Sampling
flip_sampling (Sampling axis)
{
  gint64 within_sample = axis.coverage - 1;

  axis.twice_centre = 2 * axis.coverage - axis.twice_centre;
  axis.phase = (axis.phase & ~within_sample) + (-(axis.phase + axis.size) & within_sample);
  return axis;
}

static void
place_samples (Sampling in, Sampling out, OclResize method, cl_long *start, cl_long *step)
{
  /* Twice the centres, and a common denominator, keep the first position exact. */
  gint64 denominator = 2 * in.coverage * out.size;
  gint64 first = out.twice_centre * in.size + (2 * in.phase - in.twice_centre) * out.size;

  if (method != OCL_RESIZE_BILINEAR)
    first += denominator / 2;
  if (method == OCL_RESIZE_AREA)
    first -= out.coverage * in.size;
  *start = to_fixed (first, denominator);
  *step = to_fixed (2 * out.coverage * in.size, denominator);
}

static gboolean
keeps_size (const OclImage *in, const OclConvertParams *params)
{
  gboolean transposes = (params->orientation & OCL_TRANSPOSE) != 0;

  return params->content.width == (transposes ? in->height : in->width) &&
         params->content.height == (transposes ? in->width : in->height);
}

static void
plan_positions (const OclImage *in, const OclFormat *out, const OclConvertParams *params,
                OclResize method, OclConvertPositions *positions, Constants *constants)
{
  const OclColor *from = &params->from, *to = &params->to;
  /* A picture that is only turned keeps its chroma samples, wherever they are sited. */
  gboolean heeds_siting = !keeps_size (in, params);
  int transposes = (params->orientation & OCL_TRANSPOSE) != 0;

  for (int i = 0; i < 4; i++) {
    int grid = i / 2, chroma = i % 2;
    OclChannel source = in->format.channels[chroma], target = out->channels[grid];
    Sampling inputs[] = {
      get_sampling (in->width, source.sub_x, heeds_siting && from->cosited_x, in->phase_x),
      get_sampling (in->height, source.sub_y, heeds_siting && from->cosited_y, in->phase_y)
    };
    Sampling outputs[] = {
      get_sampling (params->content.width, target.sub_x, heeds_siting && to->cosited_x, 0),
      get_sampling (params->content.height, target.sub_y, heeds_siting && to->cosited_y, 0)
    };
    double area = 1;

    for (int down = 0; down < 2; down++) {
      int axis = OCL_AXIS (grid, chroma, down);
      Sampling input = inputs[down ^ transposes];
      if (params->orientation & (down ? OCL_FLIP_Y : OCL_FLIP_X))
        input = flip_sampling (input);
      place_samples (input, outputs[down], method, &positions->starts[axis],
                     &positions->steps[axis]);
      area *= (double) positions->steps[axis] / FIXED_ONE;
    }
    constants->area_scales[OCL_SAMPLING (grid, chroma)] = 1 / area;
  }
}

/* At equal size, chroma is repeated on its way up and averaged on its way down. */
static OclResize
choose_turning_method (OclChannel from, OclChannel to, int orientation)
{
  gboolean transposes = (orientation & OCL_TRANSPOSE) != 0;

  return to.sub_x > (transposes ? from.sub_y : from.sub_x) ||
                 to.sub_y > (transposes ? from.sub_x : from.sub_y)
             ? OCL_RESIZE_AREA
             : OCL_RESIZE_NEAREST;
}

static void
plan_sampling (const OclImage *in, const OclImage *out, const OclConvertParams *params,
               Steps *steps)
{
  OclChannel from = ocl_format_get_coarsest (&in->format),
             to = ocl_format_get_coarsest (&out->format);
  gboolean same_chroma =
      from.sub_x == to.sub_x && from.sub_y == to.sub_y && in->phase_x == 0 && in->phase_y == 0;

  steps->resize = !keeps_size (in, params) ? params->method
                  : params->orientation    ? choose_turning_method (from, to, params->orientation)
                                           : -1;
  steps->borders = params->content.width != out->width || params->content.height != out->height;
  steps->averages = steps->resize < 0 && to.sub_x > 0 && (!same_chroma || steps->transfer);
  steps->pairs = steps->resize < 0 && from.sub_y > 0 && in->phase_y == 0 && !steps->borders &&
                 !steps->averages;
}

/* The bytes of the working type, or 0 where samples need only be moved. */
static int
choose_work_size (const OclFormat *in, const OclFormat *out, const Steps *steps)
{
  gboolean interpolates = steps->resize >= 0 && steps->resize != OCL_RESIZE_NEAREST;
  gboolean computes = steps->kept != (1 << out->n_channels) - 1 || steps->clamps || interpolates ||
                      steps->borders || steps->averages || steps->normalized || steps->transfer;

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
  Steps steps = { .transfer = params->tone_map.transfer };

  plan_sampling (in, out, params, &steps);
  plan_normalizing (&out->format, params, &steps, constants);
  plan_color (&in->format, &out->format, params, &steps, constants);
  return steps;
}

gboolean
ocl_convert_only_moves (const OclImage *in, const OclImage *out, const OclConvertParams *params)
{
  Steps steps = plan (in, out, params, &(Constants){ 0 });
  return steps.resize < 0 && choose_work_size (&in->format, &out->format, &steps) == 0;
}

static gboolean
has_word_taps (const OclDevice *device, const OclImage *in, const Steps *steps, int orientation)
{
  gboolean fits = device->cpu_shapes && !(orientation & (OCL_FLIP_X | OCL_TRANSPOSE)) &&
                  steps->resize == OCL_RESIZE_BILINEAR && in->format.depth == OCL_U8;

  for (int c = 0; c < in->format.n_channels; c++)
    fits = fits && (in->width >> in->format.channels[c].sub_x) * in->format.channels[c].step >= 4;
  return fits;
}

static void
define_steps (OclKernel *kernel, const Steps *steps)
{
  ocl_kernel_define (kernel, "TRANSFER", steps->transfer);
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

/* A kernel's build options and its constants, which it takes in its working type. */
typedef struct {
  OclKernel kernel;
  OclGrid grid;
  union {
    Constants named;
    double all[N_CONSTANTS];
  } constants;
  float singles[N_CONSTANTS];
  OclArg constants_arg;
  cl_ulong opaque;
} Launch;

static gboolean
specialize (Launch *launch, const OclDevice *device, const OclImage *in, const OclImage *out,
            const OclConvertParams *params, const Steps *steps, GError **error)
{
  int work_size = choose_work_size (&in->format, &out->format, steps);
  OclKernel *kernel = &launch->kernel;

  if (!ocl_pixels_define_values (kernel, device, &in->format, &out->format, work_size, error))
    return FALSE;

  launch->grid = ocl_pixels_specialize (
      kernel, device,
      &(OclPixelWork){ .in = in,
                       .out = out,
                       .shifts = steps->borders,
                       .gathers = steps->resize >= 0,
                       .single_rows = steps->batches,
                       .transposes = (params->orientation & OCL_TRANSPOSE) != 0 });
  define_steps (kernel, steps);
  ocl_kernel_define (kernel, "ORIENTATION", params->orientation);
  ocl_kernel_define (kernel, "SHORT_CHROMA", params->lacks_last_chroma_row);
  ocl_kernel_define (kernel, "WORD_TAPS", has_word_taps (device, in, steps, params->orientation));

  for (gsize i = 0; i < N_CONSTANTS; i++)
    launch->singles[i] = (float) launch->constants.all[i];
  launch->constants_arg = work_size == sizeof (double) ? (OclArg) OCL_VALUE (launch->constants)
                                                       : (OclArg) OCL_VALUE (launch->singles);
  launch->opaque = ocl_format_encode (&out->format, launch->constants.named.alpha);
  return TRUE;
}

gboolean
ocl_convert (OclQueue *queue, const OclImage *in, const OclImage *out,
             const OclConvertParams *params, GError **error)
{
  OclImage used =
      ocl_image_select (in, ocl_convert_get_used_channels (&in->format, &out->format, params));
  Launch launch = { .kernel = { .source = ocl_source_convert, .name = "convert" } };
  OclConvertPositions positions = { 0 };
  Steps steps = plan (&used, out, params, &launch.constants.named);

  if (steps.resize >= 0)
    plan_positions (&used, &out->format, params, steps.resize, &positions, &launch.constants.named);
  if (!specialize (&launch, queue->device, &used, out, params, &steps, error))
    return FALSE;

  cl_int4 content = ocl_rect_get_edges (params->content);
  OclArg args[] = { OCL_IMAGE (&used, OCL_READ), OCL_IMAGE (out, OCL_WRITE),
                    launch.constants_arg,        OCL_VALUE (positions),
                    OCL_VALUE (content),         OCL_VALUE (launch.opaque) };
  return ocl_kernel_launch (queue, &launch.kernel, launch.grid, args, G_N_ELEMENTS (args), error);
}

/* Batches */

/* The first pixel of a box whose centre shows this @edge of its region, or what lies beyond. */
static int
find_box_pixel (int edge, int region_size, int box_size)
{
  return (int) ((2 * (gint64) edge * box_size + region_size - 1) / (2 * (gint64) region_size));
}

static OclCropSlot
plan_slot (const OclImage *in, const OclConvertParams *params, OclCrop crop)
{
  OclRect region = crop.region, box = crop.box;
  OclRect source = ocl_rect_intersect (region, ocl_image_get_rect (in));
  if (source.width == 0)
    return (OclCropSlot){ .source = { { 0, 0, 1, 1 } } };

  OclCropSlot slot = { .source = ocl_rect_get_edges (source), .area_scales = { 1, 1 } };
  const int region_start[] = { region.x, region.y },
            region_size[] = { region.width, region.height };
  const int box_start[] = { box.x, box.y }, box_size[] = { box.width, box.height };

  for (int i = 0; i < 4; i++)
    slot.content.s[i] = box_start[i % 2] + find_box_pixel (slot.source.s[i] - region_start[i % 2],
                                                           region_size[i % 2], box_size[i % 2]);
  for (int chroma = 0; chroma < 2; chroma++) {
    OclChannel channel = in->format.channels[chroma];
    Sampling inputs[] = {
      get_sampling (region.width, channel.sub_x, params->from.cosited_x, in->phase_x + region.x),
      get_sampling (region.height, channel.sub_y, params->from.cosited_y, in->phase_y + region.y)
    };
    double area = 1;

    for (int down = 0; down < 2; down++) {
      int axis = OCL_AXIS (0, chroma, down);
      place_samples (inputs[down], get_sampling (box_size[down], 0, FALSE, 0), params->method,
                     &slot.starts[axis], &slot.steps[axis]);
      slot.starts[axis] += (slot.content.s[down] - box_start[down]) * slot.steps[axis];
      area *= (double) slot.steps[axis] / FIXED_ONE;
    }
    slot.area_scales[chroma] = (float) (1 / area);
  }
  return slot;
}

gboolean
ocl_convert_crops (OclQueue *queue, const OclImage *in, const OclCrop *crops, int n_crops,
                   const OclImage *out, int batch_size, const OclConvertParams *params,
                   GError **error)
{
  OclImage used =
      ocl_image_select (in, ocl_convert_get_used_channels (&in->format, &out->format, params));
  Launch launch = { .kernel = { .source = ocl_source_crop, .name = "crop" } };
  Steps steps = { .transfer = params->tone_map.transfer,
                  .resize = params->method,
                  .borders = TRUE,
                  .batches = TRUE };
  g_autofree OclCropSlot *slots = g_new (OclCropSlot, n_crops);
  g_auto (OclImage) list = { 0 };

  plan_normalizing (&out->format, params, &steps, &launch.constants.named);
  plan_color (&used.format, &out->format, params, &steps, &launch.constants.named);
  for (int i = 0; i < n_crops; i++)
    slots[i] = plan_slot (&used, params, crops[i]);
  if (!specialize (&launch, queue->device, &used, out, params, &steps, error) ||
      !ocl_list_new_input (&list, queue, slots, n_crops * sizeof *slots, error))
    return FALSE;

  OclImage packed = *out;
  cl_long slot_size = (cl_long) ocl_image_pack (&packed, 1);
  cl_int items_down = launch.grid.groups[1] * launch.grid.items[1];
  OclArg args[] = { OCL_IMAGE (&used, OCL_READ), OCL_IMAGE (out, OCL_WRITE), launch.constants_arg,
                    OCL_PLANE (&list, OCL_READ), OCL_VALUE (slot_size),      OCL_VALUE (items_down),
                    OCL_VALUE (launch.opaque) };

  launch.grid.groups[1] *= batch_size;
  return ocl_kernel_launch (queue, &launch.kernel, launch.grid, args, G_N_ELEMENTS (args), error);
}
