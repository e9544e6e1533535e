#include "reference/warp.h"

#include "reference/power.h"

#include <math.h>
#include <string.h>

/* Positions are counted in 1/256 of a sample. */
#define ONE 256

/* The numbers that place one channel's samples, as floats. */
typedef struct {
  float matrix[9], camera[9], k[12], fold;
  float shifts[REF_WARP_KNOTS][2], knot_step, first_knot;
  bool has_perspective, is_rational, is_tilted;
  RefLensModel lens;
} Map;

static void
multiply (const double *a, const double *b, double *product)
{
  for (int row = 0; row < 9; row += 3) {
    for (int c = 0; c < 3; c++)
      product[row + c] = a[row] * b[c] + a[row + 1] * b[3 + c] + a[row + 2] * b[6 + c];
  }
}

/* OpenCV turns the sensor about x and then about y, and projects onto it along the axis. */
static void
make_tilt (double tau_x, double tau_y, double tilt[9])
{
  const double about_x[9] = { 1, 0, 0, 0, cos (tau_x), sin (tau_x), 0, -sin (tau_x), cos (tau_x) };
  const double about_y[9] = { cos (tau_y), 0, -sin (tau_y), 0, 1, 0, sin (tau_y), 0, cos (tau_y) };
  double turn[9];

  multiply (about_y, about_x, turn);
  multiply ((const double[]){ turn[8], 0, -turn[2], 0, turn[8], -turn[5], 0, 0, 1 }, turn, tilt);
}

static Map
make_map (const RefImage *in, int c, const RefWarpParams *params)
{
  double across = 1 << in->format.sub_x[c], down = 1 << in->format.sub_y[c];
  double site_x = params->cosited_x ? 0 : (across - 1) / 2;
  double site_y = params->cosited_y ? 0 : (down - 1) / 2;
  double half = params->method == REF_WARP_NEAREST ? ONE / 2.0 : 0.5;
  double shift_x = (in->channels[c].phase_x - site_x) * ONE / across + half;
  double shift_y = (in->channels[c].phase_y - site_y) * ONE / down + half;
  const double to_pixel[9] = { across, 0, site_x, 0, down, site_y, 0, 0, 1 };
  const double to_position[9] = { ONE / across, 0, shift_x, 0, ONE / down, shift_y, 0, 0, 1 };
  double to_input[9], planar[9], tilt[9], sensor[9], camera[9];

  multiply (params->inverse, to_pixel, to_input);
  multiply (to_position, to_input, planar);
  make_tilt (params->coefficients[12], params->coefficients[13], tilt);
  multiply (params->camera, tilt, sensor);
  multiply (to_position, sensor, camera);

  const double *m = params->lens == REF_LENS_NONE ? planar : to_input;
  double scale = fabs (m[6]) + fabs (m[7]) + fabs (m[8]);
  Map map = { .fold = (float) params->fold,
              .has_perspective = m[6] != 0 || m[7] != 0 || m[8] < 0,
              .lens = params->lens };
  for (int i = 0; i < 9; i++) {
    map.matrix[i] = (float) (m[i] / scale);
    map.camera[i] = (float) camera[i];
  }
  for (int i = 0; i < 12; i++)
    map.k[i] = (float) params->coefficients[i];
  for (int i = 5; i < 14; i++) {
    map.is_rational |= params->coefficients[i] != 0;
    map.is_tilted |= i >= 8 && params->coefficients[i] != 0;
  }

  double knots_per_pixel = (REF_WARP_KNOTS - 1.0) / params->height;
  map.knot_step = (float) (down * knots_per_pixel);
  map.first_knot = (float) ((site_y + 0.5) * knots_per_pixel);
  for (int k = 0; k < REF_WARP_KNOTS; k++) {
    map.shifts[k][0] = (float) (params->row_shifts[k][0] / across);
    map.shifts[k][1] = (float) (params->row_shifts[k][1] / down);
  }
  return map;
}

static float
square_root (float x)
{
  float y = ref_guess_inverse_root (x);

  for (int i = 0; i < 3; i++)
    y = y * (1.5F - 0.5F * x * y * y);
  return x * y;
}

/* 2 atan(t) / t, given t squared. */
static float
arc_ratio (float t2)
{
  static const float terms[] = { 0.0057324514F, -0.0323314734F, 0.0858192276F,
                                 -0.15057928F,  0.2131252786F,  -0.2841779888F,
                                 0.399871017F,  -0.6666629056F, 2 };
  float sum = terms[0];

  for (int i = 1; i < 9; i++)
    sum = sum * t2 + terms[i];
  return sum;
}

static bool
distort_equidistant (const Map *map, float *x, float *y, float z)
{
  const float *k = map->k;
  float r2 = *x * *x + *y * *y, shrink = ref_reciprocal (z + square_root (r2 + z * z));
  float ratio = arc_ratio (r2 * shrink * shrink) * shrink, a2 = r2 * ratio * ratio;
  float scale = ratio * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))));

  *x *= scale;
  *y *= scale;
  return a2 < map->fold;
}

static bool
distort_radial_tangential (const Map *map, float *x, float *y)
{
  const float *k = map->k;
  float r2 = *x * *x + *y * *y, scale = 1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]));

  if (map->is_rational)
    scale *= ref_reciprocal (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
  scale += 2 * k[3] * *x + 2 * k[2] * *y;
  *x = *x * scale + k[3] * r2;
  *y = *y * scale + k[2] * r2;
  if (map->is_tilted) {
    *x += r2 * (k[8] + r2 * k[9]);
    *y += r2 * (k[10] + r2 * k[11]);
  }
  return r2 < map->fold;
}

static float
get_row_shift (const Map *map, int row, int axis)
{
  float place = fminf ((float) row * map->knot_step + map->first_knot, REF_WARP_KNOTS - 1);
  int knot = place < REF_WARP_KNOTS - 1 ? (int) place : REF_WARP_KNOTS - 2;
  float above = map->shifts[knot][axis], below = map->shifts[knot + 1][axis];

  return above + (place - (float) knot) * (below - above);
}

/* False where the input has no point for this output sample. */
static bool
find_position (const Map *map, float column, float row, int position[2])
{
  const float *m = map->matrix, *c = map->camera;
  float x = m[0] * column + (m[1] * row + m[2]), y = m[3] * column + (m[4] * row + m[5]);
  float z = map->has_perspective ? m[6] * column + (m[7] * row + m[8]) : 1;

  if (!(z > 0x1p-40F))
    return false;
  if (map->has_perspective && map->lens != REF_LENS_EQUIDISTANT) {
    x *= ref_reciprocal (z);
    y *= ref_reciprocal (z);
  }
  if (map->lens != REF_LENS_NONE) {
    float u = x, v = y;
    if (!(map->lens == REF_LENS_EQUIDISTANT ? distort_equidistant (map, &u, &v, z)
                                            : distort_radial_tangential (map, &u, &v)))
      return false;
    x = c[0] * u + c[1] * v + c[2];
    y = c[3] * u + c[4] * v + c[5];
    if (map->is_tilted) {
      float depth = c[6] * u + c[7] * v + c[8];
      if (!(depth > 0x1p-40F))
        return false;
      x *= ref_reciprocal (depth);
      y *= ref_reciprocal (depth);
    }
  }
  if (!(fabsf (x) < 0x1p30F && fabsf (y) < 0x1p30F))
    return false;

  position[0] = (int) floorf (x);
  position[1] = (int) floorf (y);
  return true;
}

static int
find_index (int index, int size, RefBorder border)
{
  /* Reflection repeats, and an index may be millions of samples away. */
  if (border == REF_BORDER_REFLECT_101 && size > 1)
    index %= 2 * (size - 1);
  return ref_border_index (index, size, border);
}

static double
read_sample (const RefImage *in, int c, int x, int y, const RefWarpParams *params)
{
  x = find_index (x, in->channels[c].width, params->border);
  y = find_index (y, in->channels[c].height, params->border);
  return x < 0 || y < 0 ? ref_format_round (&in->format, params->border_value[c])
                        : ref_image_get (in, c, x, y);
}

static float
get_cubic_weight (int tap, float t)
{
  float near = tap < 2 ? t : 1 - t, far = 1 - near;

  return tap == 0 || tap == 3 ? -0.75F * near * far * far
                              : (1.25F * near - 2.25F) * near * near + 1;
}

static double
interpolate (const RefImage *in, int c, const int position[2], const RefWarpParams *params)
{
  int x = (int) floor ((double) position[0] / ONE), y = (int) floor ((double) position[1] / ONE);
  double across = (double) position[0] / ONE - x, down = (double) position[1] / ONE - y;

  if (params->method == REF_WARP_NEAREST)
    return read_sample (in, c, x, y, params);

  if (params->method == REF_WARP_BILINEAR) {
    double sum = 0;
    for (int j = 0; j < 2; j++) {
      for (int i = 0; i < 2; i++)
        sum += (i ? across : 1 - across) * (j ? down : 1 - down) *
               read_sample (in, c, x + i, y + j, params);
    }
    return floor (sum + 0.5);
  }

  float sum = 0;
  for (int j = 0; j < 4; j++) {
    float row = 0;
    for (int i = 0; i < 4; i++)
      row += get_cubic_weight (i, (float) across) *
             (float) read_sample (in, c, x + i - 1, y + j - 1, params);
    sum += get_cubic_weight (j, (float) down) * row;
  }
  return floorf (sum + 0.5F);
}

RefImage *
ref_warp (const RefImage *in, const RefWarpParams *params)
{
  RefImage *out = ref_image_new (&in->format, params->width, params->height);

  for (int c = 0; c < in->format.n_channels; c++) {
    Map map = make_map (in, c, params);
    for (int y = 0; y < out->channels[c].height; y++) {
      float shift = get_row_shift (&map, y, 0), row = (float) y + get_row_shift (&map, y, 1);
      for (int x = 0; x < out->channels[c].width; x++) {
        int position[2];
        ref_image_set (out, c, x, y,
                       find_position (&map, (float) x + shift, row, position)
                           ? interpolate (in, c, position, params)
                           : params->border_value[c]);
      }
    }
  }
  return out;
}
