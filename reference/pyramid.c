#include "reference/pyramid.h"

#include <math.h>

/* The 5x5 samples that make one of the next level. */
typedef struct {
  double samples[5][5];
} Window;

static Window
read_window (const RefImage *image, int c, int centre_x, int centre_y, RefBorder border,
             double outside)
{
  Window window;

  for (int j = 0; j < 5; j++) {
    for (int i = 0; i < 5; i++) {
      int x = ref_border_index (centre_x + i - 2, image->width, border);
      int y = ref_border_index (centre_y + j - 2, image->height, border);
      window.samples[j][i] = x < 0 || y < 0 ? outside : ref_image_get (image, c, x, y);
    }
  }
  return window;
}

static double
smooth_integers (const Window *window, RefConvention convention)
{
  static const int weights[5] = { 1, 4, 6, 4, 1 };
  double sum = convention == REF_CONVENTION_OPENCV ? 128 : 0;

  for (int j = 0; j < 5; j++) {
    for (int i = 0; i < 5; i++)
      sum += weights[j] * weights[i] * window->samples[j][i];
  }
  return floor (sum / 256);
}

static float
add_five (const double samples[5])
{
  float a = (float) samples[0], b = (float) samples[1], c = (float) samples[2];
  float d = (float) samples[3], e = (float) samples[4];

  return ((a + e) + 4 * (b + d)) + 6 * c;
}

static float
smooth_floats (const Window *window)
{
  double rows[5];

  for (int j = 0; j < 5; j++)
    rows[j] = add_five (window->samples[j]);
  return add_five (rows) * (1.0f / 256);
}

int
ref_pyramid_centre (int size, RefConvention convention)
{
  return convention == REF_CONVENTION_ACL && size % 2 == 0;
}

RefImage *
ref_pyramid_down (const RefImage *parent, RefConvention convention, RefBorder border,
                  double border_value)
{
  RefImage *child =
      ref_image_new (&parent->format, (parent->width + 1) / 2, (parent->height + 1) / 2);
  double outside = ref_format_round (&parent->format, border_value);
  int centre_x = ref_pyramid_centre (parent->width, convention);
  int centre_y = ref_pyramid_centre (parent->height, convention);

  for (int c = 0; c < child->format.n_channels; c++) {
    for (int y = 0; y < child->height; y++) {
      for (int x = 0; x < child->width; x++) {
        Window window =
            read_window (parent, c, 2 * x + centre_x, 2 * y + centre_y, border, outside);
        ref_image_set (child, c, x, y,
                       child->format.depth == REF_F32 ? smooth_floats (&window)
                                                      : smooth_integers (&window, convention));
      }
    }
  }
  return child;
}

/* Keeps the child's samples whose five taps all lie in the parent's valid range. */
static void
shrink_range (int size, RefConvention convention, int *start, int *length)
{
  int first = *start, end = *start + *length;

  *length = 0;
  for (int x = (size + 1) / 2 - 1; x >= 0; x--) {
    int centre = 2 * x + ref_pyramid_centre (size, convention);
    if (centre - 2 >= first && centre + 2 < end) {
      *start = x;
      ++*length;
    }
  }
}

RefRect
ref_pyramid_shrink_valid (const RefImage *parent, RefRect valid, RefConvention convention)
{
  shrink_range (parent->width, convention, &valid.x, &valid.width);
  shrink_range (parent->height, convention, &valid.y, &valid.height);
  return valid.width > 0 && valid.height > 0 ? valid : (RefRect){ 0 };
}
