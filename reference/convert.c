#include "reference/convert.h"

#include <math.h>
#include <string.h>

#define ALPHA 3
/* Positions have 32 fraction bits. */
#define ONE ((int64_t) 1 << 32)

typedef struct {
  double k[3][3];
} Matrix;

typedef struct {
  const RefImage *in;
  const RefFormat *format; /* The output's. */
  const RefConvertParams *params;
  bool in_doubles;
  /* The colour after any tone mapping, and the matrix from there to the output. */
  RefColor from;
  Matrix matrix;
  /* The part of the input that fills the content. */
  RefRect region;
  RefResize method;
  bool heeds_siting;
} Conversion;

/* Rounds to the working type. An operation on two floats that is done in double and then rounded
 * gives exactly the float result, so one text serves both types. */
static double
narrow (const Conversion *job, double value)
{
  return job->in_doubles ? value : (float) value;
}

static double
add (const Conversion *job, double a, double b)
{
  return narrow (job, narrow (job, a) + narrow (job, b));
}

static double
multiply (const Conversion *job, double a, double b)
{
  return narrow (job, narrow (job, a) * narrow (job, b));
}

/* Step 1: turning and sampling */

/* The pixels that the last sample covers beyond the picture. After a flip they lie before it. */
static int
count_overhang (int pixels, int phase, int subsampling)
{
  int covered = 1 << subsampling;
  return (covered - (phase + pixels) % covered) % covered;
}

static RefImage *
transpose (const RefImage *in)
{
  RefFormat format = in->format;
  const RefChannel *chroma = &in->channels[1];

  memcpy (format.sub_x, in->format.sub_y, sizeof format.sub_x);
  memcpy (format.sub_y, in->format.sub_x, sizeof format.sub_y);
  RefImage *out =
      ref_image_new_with_phase (&format, in->height, in->width, chroma->phase_y, chroma->phase_x);
  for (int c = 0; c < format.n_channels; c++) {
    for (int y = 0; y < out->channels[c].height; y++) {
      for (int x = 0; x < out->channels[c].width; x++)
        ref_image_set_bits (out, c, x, y, ref_image_get_bits (in, c, y, x));
    }
  }
  return out;
}

static RefImage *
flip (const RefImage *in, bool flip_x, bool flip_y)
{
  int phase_x = in->channels[1].phase_x, phase_y = in->channels[1].phase_y;
  RefImage *out = ref_image_new_with_phase (
      &in->format, in->width, in->height,
      flip_x ? count_overhang (in->width, phase_x, in->format.sub_x[1]) : phase_x,
      flip_y ? count_overhang (in->height, phase_y, in->format.sub_y[1]) : phase_y);

  for (int c = 0; c < in->format.n_channels; c++) {
    int width = in->channels[c].width, height = in->channels[c].height;
    for (int y = 0; y < height; y++) {
      for (int x = 0; x < width; x++)
        ref_image_set_bits (
            out, c, x, y,
            ref_image_get_bits (in, c, flip_x ? width - 1 - x : x, flip_y ? height - 1 - y : y));
    }
  }
  return out;
}

static RefImage *
turn (const RefImage *in, const RefConvertParams *params)
{
  RefImage *transposed = params->transpose ? transpose (in) : NULL;
  RefImage *out = flip (transposed ? transposed : in, params->flip_x, params->flip_y);

  if (transposed)
    ref_image_free (transposed);
  return out;
}

/* How one channel's samples lie along an axis. */
typedef struct {
  int pixels;  /* Of the picture. */
  int covered; /* By one sample. */
  int phase;   /* The pixels from the first sample's start to the picture's. */
  bool cosited;
  bool flipped; /* Then a cosited sample lies on its last pixel. */
} Axis;

typedef struct {
  int64_t position, step;
} Footprint;

static int64_t
to_fixed_rounding_up (int64_t numerator, int64_t denominator)
{
  int64_t rest = numerator % denominator * ONE;
  return numerator / denominator * ONE + rest / denominator + (rest % denominator > 0);
}

static Footprint
find_footprint (Axis in, Axis out, int index, RefResize method)
{
  int64_t a = in.covered, b = out.covered;
  int64_t twice_ca = in.cosited ? (in.flipped ? 2 * a - 1 : 1) : a, twice_cb = out.cosited ? 1 : b;

  /* All over this denominator. */
  int64_t unit = 2 * a * out.pixels;
  int64_t step = 2 * b * in.pixels;
  int64_t start =
      twice_cb * in.pixels + (2 * (int64_t) in.phase - twice_ca) * out.pixels + unit / 2;

  if (method == REF_RESIZE_BILINEAR)
    start -= unit / 2;
  else if (method == REF_RESIZE_AREA)
    start -= step / 2;

  step = to_fixed_rounding_up (step, unit);
  return (Footprint){ to_fixed_rounding_up (start, unit) + index * step, step };
}

static int64_t
integer_part (int64_t position)
{
  return position >> 32;
}

static double
to_weight (int64_t fixed)
{
  return ldexp ((double) (fixed >> 8), -24);
}

static int
clamp_to_region (int64_t index, int start, int size, int pixels, int phase, int subsampling)
{
  int first = (phase + (start > 0 ? start : 0)) >> subsampling;
  int last = (phase + (start + size < pixels ? start + size : pixels) - 1) >> subsampling;

  return index < first ? first : index > last ? last : (int) index;
}

static double
get_clamped (const Conversion *job, int c, int64_t x, int64_t y)
{
  const RefImage *in = job->in;
  RefRect r = job->region;

  return ref_image_get (
      in, c,
      clamp_to_region (x, r.x, r.width, in->width, in->channels[c].phase_x, in->format.sub_x[c]),
      clamp_to_region (y, r.y, r.height, in->height, in->channels[c].phase_y, in->format.sub_y[c]));
}

static double
interpolate (const Conversion *job, double first, double second, int64_t position)
{
  return add (job, first,
              multiply (job, add (job, second, -first), to_weight (position & (ONE - 1))));
}

static double
sample_bilinear (const Conversion *job, int c, Footprint across, Footprint down)
{
  int64_t x = integer_part (across.position), y = integer_part (down.position);
  double rows[2];

  for (int j = 0; j < 2; j++)
    rows[j] = interpolate (job, get_clamped (job, c, x, y + j), get_clamped (job, c, x + 1, y + j),
                           across.position);
  return interpolate (job, rows[0], rows[1], down.position);
}

static int64_t
overlap (Footprint footprint, int64_t index)
{
  int64_t start = footprint.position, end = start + footprint.step;
  return (end < (index + 1) * ONE ? end : (index + 1) * ONE) -
         (start > index * ONE ? start : index * ONE);
}

/* A weight of 0 is left out, so that an infinite sample does not spread NaN. */
static double
add_weighted (const Conversion *job, double sum, int64_t share, double value)
{
  return to_weight (share) > 0 ? add (job, sum, multiply (job, to_weight (share), value)) : sum;
}

static double
sample_area (const Conversion *job, int c, Footprint across, Footprint down)
{
  double sum = 0;

  for (int64_t y = integer_part (down.position); overlap (down, y) > 0; y++) {
    double row = 0;
    for (int64_t x = integer_part (across.position); overlap (across, x) > 0; x++)
      row = add_weighted (job, row, overlap (across, x), get_clamped (job, c, x, y));
    sum = add_weighted (job, sum, overlap (down, y), row);
  }
  return multiply (job, sum, 1 / (((double) across.step / ONE) * ((double) down.step / ONE)));
}

/* Channel @k of the input, at the place of the sample of output channel @c whose top-left pixel is
 * (x, y) of the content. */
static double
resample (const Conversion *job, int k, int c, int x, int y)
{
  const RefImage *in = job->in;
  const RefConvertParams *params = job->params;
  int covered_x = 1 << job->format->sub_x[c], covered_y = 1 << job->format->sub_y[c];
  bool sited = job->heeds_siting;
  bool cosited_x = params->transpose ? params->from.cosited_y : params->from.cosited_x;
  bool cosited_y = params->transpose ? params->from.cosited_x : params->from.cosited_y;
  Axis in_x = { job->region.width, 1 << in->format.sub_x[k],
                in->channels[k].phase_x + job->region.x, sited && cosited_x, params->flip_x };
  Axis in_y = { job->region.height, 1 << in->format.sub_y[k],
                in->channels[k].phase_y + job->region.y, sited && cosited_y, params->flip_y };
  Axis out_x = { params->content.width, covered_x, 0, sited && params->to.cosited_x, false };
  Axis out_y = { params->content.height, covered_y, 0, sited && params->to.cosited_y, false };
  Footprint across = find_footprint (in_x, out_x, x / covered_x, job->method);
  Footprint down = find_footprint (in_y, out_y, y / covered_y, job->method);

  switch (job->method) {
    case REF_RESIZE_BILINEAR:
      return sample_bilinear (job, k, across, down);
    case REF_RESIZE_AREA:
      return sample_area (job, k, across, down);
    default:
      return get_clamped (job, k, integer_part (across.position), integer_part (down.position));
  }
}

/* Step 2: colour */

static Matrix
to_rgb (const RefColor *color)
{
  double kr = color->kr, kb = color->kb, kg = 1 - kr - kb;

  return (Matrix){ { { 1, 0, 2 * (1 - kr) },
                     { 1, -2 * kb * (1 - kb) / kg, -2 * kr * (1 - kr) / kg },
                     { 1, 2 * (1 - kb), 0 } } };
}

static Matrix
from_rgb (double kr, double kb)
{
  double kg = 1 - kr - kb, u = 2 * (1 - kb), v = 2 * (1 - kr);

  return (Matrix){
    { { kr, kg, kb }, { -kr / u, -kg / u, (1 - kb) / u }, { (1 - kr) / v, -kg / v, -kb / v } }
  };
}

static Matrix
find_matrix (const RefColor *from, const RefColor *to)
{
  const Matrix identity = { { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } } };

  if (from->model == REF_MODEL_GRAY)
    return to->model == REF_MODEL_RGB ? (Matrix){ { { 1 }, { 1 }, { 1 } } } : (Matrix){ { { 1 } } };
  if (from->model == REF_MODEL_RGB && to->model == REF_MODEL_GRAY)
    return from_rgb (0.299, 0.114);
  if (from->model == REF_MODEL_RGB && to->model == REF_MODEL_YUV)
    return from_rgb (to->kr, to->kb);
  if (from->model == REF_MODEL_YUV && to->model == REF_MODEL_RGB)
    return to_rgb (from);
  if (to->model != REF_MODEL_YUV || (from->kr == to->kr && from->kb == to->kb))
    return identity;

  Matrix first = to_rgb (from), second = from_rgb (to->kr, to->kb), product = { 0 };
  for (int c = 0; c < 3; c++) {
    for (int k = 0; k < 3; k++) {
      for (int i = 0; i < 3; i++)
        product.k[c][k] += second.k[c][i] * first.k[i][k];
    }
  }
  return product;
}

static void
map_tones (const Conversion *job, double values[REF_MAX_CHANNELS])
{
  const RefColor *from = &job->params->from;
  Matrix matrix = find_matrix (from, &job->from);
  float rgb[3] = { 0 };

  for (int c = 0; c < 3; c++) {
    for (int k = 0; k < 3; k++)
      rgb[c] +=
          (float) (matrix.k[c][k] / from->span[k]) * ((float) values[k] - (float) from->zero[k]);
  }
  ref_tone_map (&job->params->tone_map, rgb);
  for (int c = 0; c < 3; c++)
    values[c] = rgb[c];
}

static double
convert_color (const Conversion *job, int c, double in[REF_MAX_CHANNELS])
{
  const RefColor *from = &job->from, *to = &job->params->to;

  if (job->params->tone_map.transfer != REF_TRANSFER_SDR)
    map_tones (job, in);
  if (c == ALPHA)
    return job->in->format.n_channels > ALPHA ? multiply (job, in[c], to->span[c] / from->span[c])
                                              : narrow (job, to->span[c]);

  double sum = 0, factor = 0;
  int n_terms = 0, last = 0;
  for (int k = 0; k < 3; k++) {
    if (job->matrix.k[c][k] == 0)
      continue;
    factor = narrow (job, job->matrix.k[c][k] * to->span[c] / from->span[k]);
    double term = multiply (job, factor, add (job, in[k], -from->zero[k]));
    sum = n_terms++ ? add (job, sum, term) : term;
    last = k;
  }
  if (n_terms == 1 && factor == 1 && from->zero[last] == to->zero[c])
    sum = in[last];
  else if (to->zero[c] != 0)
    sum = add (job, sum, to->zero[c]);

  bool is_luma = to->model == REF_MODEL_YUV || (to->model == REF_MODEL_GRAY && to->zero[0] != 0);
  if (!is_luma && (from->model == REF_MODEL_YUV || from->zero[0] != 0))
    sum = fmin (fmax (sum, narrow (job, to->zero[c])), narrow (job, to->zero[c] + to->span[c]));
  return sum;
}

static double
find_border (const Conversion *job, int c)
{
  const RefColor *to = &job->params->to;

  if (c == ALPHA)
    return narrow (job, to->span[c]);
  if (c > 0 && to->model == REF_MODEL_YUV)
    return narrow (job, to->zero[c]);
  return narrow (job, to->zero[c] + to->span[c] * job->params->border_level / 255);
}

/* Steps 1 and 2 together. In these, (x, y) is a sample's top-left pixel in the content. */

static double
convert_resized (const Conversion *job, int c, int x, int y)
{
  double values[REF_MAX_CHANNELS] = { 0 };

  for (int k = 0; k < job->in->format.n_channels; k++)
    values[k] = resample (job, k, c, x, y);
  return convert_color (job, c, values);
}

static double
convert_pixel (const Conversion *job, int c, int x, int y)
{
  const RefImage *in = job->in;
  double values[REF_MAX_CHANNELS] = { 0 };

  for (int k = 0; k < in->format.n_channels; k++)
    values[k] = ref_image_get (in, k, (x + in->channels[k].phase_x) >> in->format.sub_x[k],
                               (y + in->channels[k].phase_y) >> in->format.sub_y[k]);
  return convert_color (job, c, values);
}

static double
convert_at_equal_size (const Conversion *job, int c, int x, int y)
{
  const RefImage *in = job->in;
  int sub_x = job->format->sub_x[c], sub_y = job->format->sub_y[c], columns = 0, rows = 0;
  double sum = 0;

  if (sub_x == 0 && sub_y == 0)
    return convert_pixel (job, c, x, y);
  if (job->from.model == REF_MODEL_YUV && in->format.sub_x[c] == sub_x &&
      in->format.sub_y[c] == sub_y && in->channels[c].phase_x == 0 && in->channels[c].phase_y == 0)
    return convert_pixel (job, c, x, y);

  for (; columns < 1 << sub_x && x + columns < in->width; columns++) {
    double column = 0;
    for (rows = 0; rows < 1 << sub_y && y + rows < in->height; rows++)
      column = add (job, column, convert_pixel (job, c, x + columns, y + rows));
    sum = add (job, sum, column);
  }
  return multiply (job, sum, multiply (job, 1.0 / columns, 1.0 / rows));
}

/* Step 3: normalising */

static double
normalize (const Conversion *job, int c, double value)
{
  const RefConvertParams *params = job->params;
  bool is_default = params->scale == 1 && params->offset == 0;

  for (int k = 0; k < job->format->n_channels; k++)
    is_default = is_default && params->mean[k] == 0 && params->std[k] == 1;
  if (is_default || (c == ALPHA && !params->normalize_alpha))
    return value;

  value = add (job, multiply (job, value, params->scale), params->offset);
  return narrow (job, add (job, value, -params->mean[c]) / narrow (job, params->std[c]));
}

/* Where steps 1 to 3 do nothing the working type makes no difference, so int32 can always have
 * doubles here. */
static bool
needs_doubles (RefDepth depth)
{
  return depth == REF_F64 || depth == REF_S32;
}

static Conversion
start_job (const RefImage *in, RefRect region, const RefFormat *format,
           const RefConvertParams *params)
{
  RefColor from = params->from;

  if (params->tone_map.transfer != REF_TRANSFER_SDR)
    from = (RefColor){ .model = REF_MODEL_RGB, .span = { 1, 1, 1, from.span[ALPHA] } };
  return (Conversion){ .in = in,
                       .format = format,
                       .params = params,
                       .in_doubles =
                           needs_doubles (in->format.depth) || needs_doubles (format->depth),
                       .from = from,
                       .matrix = find_matrix (&from, &params->to),
                       .region = region,
                       .method = params->method,
                       .heeds_siting = true };
}

/* Whether the centre of the content's pixel @index lies in the input's @pixels. */
static bool
shows_input (int index, int content_size, int region_start, int region_size, int pixels)
{
  int64_t unit = 2 * (int64_t) content_size;
  int64_t centre = unit * region_start + (2 * (int64_t) index + 1) * region_size;

  return index >= 0 && index < content_size && region_size > 0 && centre >= 0 &&
         centre < unit * pixels;
}

static RefImage *
run_job (const Conversion *job, int width, int height, bool resamples)
{
  const RefFormat *format = job->format;
  RefImage *out = ref_image_new (format, width, height);
  RefRect content = job->params->content, region = job->region;

  for (int c = 0; c < format->n_channels; c++) {
    for (int j = 0; j < out->channels[c].height; j++) {
      for (int i = 0; i < out->channels[c].width; i++) {
        int x = (i << format->sub_x[c]) - content.x, y = (j << format->sub_y[c]) - content.y;
        double value;

        if (!shows_input (x, content.width, region.x, region.width, job->in->width) ||
            !shows_input (y, content.height, region.y, region.height, job->in->height))
          value = find_border (job, c);
        else if (resamples)
          value = convert_resized (job, c, x, y);
        else
          value = convert_at_equal_size (job, c, x, y);
        value = normalize (job, c, value);
        ref_image_set (out, c, i, j, format->depth == REF_F16 ? (float) value : value);
      }
    }
  }
  return out;
}

RefImage *
ref_convert (const RefImage *source, const RefFormat *format, int width, int height,
             const RefConvertParams *params)
{
  RefImage *in = turn (source, params);
  Conversion job = start_job (in, (RefRect){ 0, 0, in->width, in->height }, format, params);
  bool resizes = params->content.width != in->width || params->content.height != in->height;
  bool turns = params->transpose || params->flip_x || params->flip_y;

  if (!resizes) {
    bool loses_chroma =
        format->sub_x[1] > in->format.sub_x[1] || format->sub_y[1] > in->format.sub_y[1];
    job.method = loses_chroma ? REF_RESIZE_AREA : REF_RESIZE_NEAREST;
    job.heeds_siting = false;
  }

  RefImage *out = run_job (&job, width, height, resizes || turns);
  ref_image_free (in);
  return out;
}

RefImage *
ref_convert_crop (const RefImage *in, RefRect region, const RefFormat *format, int width,
                  int height, const RefConvertParams *params)
{
  Conversion job = start_job (in, region, format, params);

  return run_job (&job, width, height, true);
}
