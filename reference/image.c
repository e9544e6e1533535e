#include "reference/image.h"

#include <assert.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void *
ref_allocate (size_t count, size_t size)
{
  void *memory = calloc (count ? count : 1, size);
  if (!memory)
    abort ();
  return memory;
}

int
ref_depth_size (RefDepth depth)
{
  static const int sizes[] = { [REF_U8] = 1,  [REF_S8] = 1,  [REF_U16] = 2, [REF_S16] = 2,
                               [REF_S32] = 4, [REF_F32] = 4, [REF_F64] = 8, [REF_F16] = 2 };
  return sizes[depth];
}

RefFormat
ref_format_plain (RefDepth depth, int n_channels)
{
  return (
      RefFormat){ .depth = depth, .bits = 8 * ref_depth_size (depth), .n_channels = n_channels };
}

RefImage *
ref_image_new_with_phase (const RefFormat *format, int width, int height, int phase_x, int phase_y)
{
  RefImage *image = ref_allocate (1, sizeof (RefImage));

  image->format = *format;
  image->width = width;
  image->height = height;
  for (int c = 0; c < format->n_channels; c++) {
    RefChannel *channel = &image->channels[c];
    int across = 1 << format->sub_x[c], down = 1 << format->sub_y[c];

    channel->phase_x = phase_x % across;
    channel->phase_y = phase_y % down;
    channel->width = (channel->phase_x + width + across - 1) / across;
    channel->height = (channel->phase_y + height + down - 1) / down;
    channel->samples =
        ref_allocate ((size_t) channel->width * channel->height, ref_depth_size (format->depth));
  }
  return image;
}

RefImage *
ref_image_new (const RefFormat *format, int width, int height)
{
  return ref_image_new_with_phase (format, width, height, 0, 0);
}

RefImage *
ref_image_new_gray (int width, int height)
{
  RefFormat gray = ref_format_plain (REF_U8, 1);
  return ref_image_new (&gray, width, height);
}

void
ref_image_free (RefImage *image)
{
  for (int c = 0; c < image->format.n_channels; c++)
    free (image->channels[c].samples);
  free (image);
}

void *
ref_image_sample (const RefImage *image, int c, int x, int y)
{
  const RefChannel *channel = &image->channels[c];

  assert (x >= 0 && x < channel->width && y >= 0 && y < channel->height);
  return (char *) channel->samples +
         ((size_t) y * channel->width + x) * ref_depth_size (image->format.depth);
}

/* A half has a sign, 5 bits of exponent and 10 of fraction. */
static double
half_from_bits (uint16_t bits)
{
  int exponent = bits >> 10 & 31, fraction = bits & 1023;
  double magnitude = exponent == 0 ? ldexp (fraction, -24) : ldexp (1024 + fraction, exponent - 25);

  if (exponent == 31)
    magnitude = fraction ? NAN : INFINITY;
  return bits >> 15 ? -magnitude : magnitude;
}

/* Positive halves are in the order of their bits, so bisection finds the two around @value. */
static uint16_t
half_to_bits (double value)
{
  const uint16_t infinity = 0x7c00;
  uint16_t below = 0, above = infinity;

  if (isnan (value))
    return 0x7e00;
  while (above - below > 1) {
    uint16_t middle = (below + above) / 2;
    *(half_from_bits (middle) <= fabs (value) ? &below : &above) = middle;
  }

  double tie = (half_from_bits (below) + (above == infinity ? 65536 : half_from_bits (above))) / 2;
  bool rounds_up = fabs (value) > tie || (fabs (value) == tie && below % 2);
  return (signbit (value) ? 0x8000 : 0) | (rounds_up ? above : below);
}

double
ref_image_get (const RefImage *image, int c, int x, int y)
{
  const void *sample = ref_image_sample (image, c, x, y);

  switch (image->format.depth) {
    case REF_U8:
      return *(const uint8_t *) sample;
    case REF_S8:
      return *(const int8_t *) sample;
    case REF_U16:
      return *(const uint16_t *) sample;
    case REF_S16:
      return *(const int16_t *) sample;
    case REF_S32:
      return *(const int32_t *) sample;
    case REF_F16:
      return half_from_bits (*(const uint16_t *) sample);
    case REF_F32:
      return *(const float *) sample;
    default:
      return *(const double *) sample;
  }
}

static double
limit_finite (double value, double largest)
{
  return isfinite (value) ? fmin (fmax (value, -largest), largest) : value;
}

double
ref_format_round (const RefFormat *format, double value)
{
  if (format->depth == REF_F64)
    return value;
  if (format->depth == REF_F32)
    return (float) limit_finite (value, FLT_MAX);
  if (format->depth == REF_F16)
    return half_from_bits (half_to_bits (limit_finite (value, 65504)));
  if (isnan (value))
    return 0;

  double count = (double) ((int64_t) 1 << format->bits);
  double lowest = format->depth == REF_U8 || format->depth == REF_U16 ? 0 : -count / 2;
  return fmin (fmax (rint (value), lowest), lowest + count - 1);
}

void
ref_image_set (RefImage *image, int c, int x, int y, double value)
{
  value = ref_format_round (&image->format, value);

  if (image->format.depth == REF_F64)
    *(double *) ref_image_sample (image, c, x, y) = value;
  else if (image->format.depth == REF_F32)
    *(float *) ref_image_sample (image, c, x, y) = (float) value;
  else if (image->format.depth == REF_F16)
    ref_image_set_bits (image, c, x, y, half_to_bits (value));
  else
    ref_image_set_bits (image, c, x, y, (uint64_t) (int64_t) value);
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a number's low bytes must come first");

uint64_t
ref_image_get_bits (const RefImage *image, int c, int x, int y)
{
  uint64_t bits = 0;
  memcpy (&bits, ref_image_sample (image, c, x, y), ref_depth_size (image->format.depth));
  return bits;
}

void
ref_image_set_bits (RefImage *image, int c, int x, int y, uint64_t bits)
{
  memcpy (ref_image_sample (image, c, x, y), &bits, ref_depth_size (image->format.depth));
}

int
ref_border_index (int index, int size, RefBorder border)
{
  if (index >= 0 && index < size)
    return index;
  if (border == REF_BORDER_CONSTANT)
    return -1;
  if (border != REF_BORDER_REFLECT_101 || size == 1)
    return index < 0 ? 0 : size - 1;

  while (index < 0 || index >= size)
    index = index < 0 ? -index : 2 * (size - 1) - index;
  return index;
}

bool
ref_rect_contains (RefRect rect, int x, int y)
{
  return x >= rect.x && (int64_t) x - rect.x < rect.width && y >= rect.y &&
         (int64_t) y - rect.y < rect.height;
}
