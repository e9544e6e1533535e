#include "tests/support/images.h"

#include "tests/support/fixture.h"

#include <math.h>

int
support_n_sizes (void)
{
  return support_is_quick () ? 4 : 16;
}

SupportSize
support_size (int index)
{
  static const SupportSize quick[] = { { 1, 1 }, { 3, 18 }, { 71, 7 } };
  static const SupportSize full[] = { { 1, 1 },  { 2, 2 },    { 1, 70 },    { 131, 1 }, { 3, 5 },
                                      { 16, 8 }, { 128, 64 }, { 301, 149 }, { 1100, 6 } };

  if (support_is_quick () && index < (int) G_N_ELEMENTS (quick))
    return quick[index];
  if (!support_is_quick () && index < (int) G_N_ELEMENTS (full))
    return full[index];

  int limit = support_is_quick () || index % 2 ? 20 : 150;
  int width = support_random_int (1, 2 * limit);
  return (SupportSize){ width, support_random_int (1, limit) };
}

OclRect
support_random_rect (SupportSize size)
{
  OclRect rect;

  rect.x = support_random_int (0, size.width - 1);
  rect.y = support_random_int (0, size.height - 1);
  rect.width = support_random_int (1, size.width - rect.x);
  rect.height = support_random_int (1, size.height - rect.y);
  return rect;
}

void
support_random_values (const OclFormat *format, double values[OCL_MAX_CHANNELS])
{
  double reach = ldexp (1.25, format->bits);

  for (int c = 0; c < OCL_MAX_CHANNELS; c++)
    values[c] = round (2 * support_random_double (-reach / 2, reach)) / 2;
}

static void
randomize (RefImage *image, gboolean in_every_bit)
{
  for (int c = 0; c < image->format.n_channels; c++) {
    for (int y = 0; y < image->channels[c].height; y++) {
      for (int x = 0; x < image->channels[c].width; x++) {
        if (in_every_bit) {
          guint64 bits = (guint64) g_rand_int (support_rand ()) << 32;
          bits |= g_rand_int (support_rand ());
          ref_image_set_bits (image, c, x, y, bits >> (64 - image->format.bits));
        } else {
          ref_image_set (image, c, x, y, support_random_double (-1000, 1000));
        }
      }
    }
  }
}

void
support_randomize_bits (RefImage *image)
{
  randomize (image, TRUE);
}

void
support_randomize_values (RefImage *image)
{
  randomize (image, image->format.depth < REF_F32);
}

static RefImage *
new_noise (const OclFormat *format, int width, int height, int phase_x, int phase_y)
{
  RefFormat plain = support_ref_format (format);
  RefImage *image = ref_image_new_with_phase (&plain, width, height, phase_x, phase_y);

  support_randomize_values (image);
  return image;
}

RefImage *
support_random_image (const OclFormat *format, int width, int height)
{
  return new_noise (format, width, height, 0, 0);
}

RefImage *
support_random_view (const OclFormat *format, int width, int height)
{
  int phase_x = support_random_int (0, 3), phase_y = support_random_int (0, 3);
  return new_noise (format, width, height, phase_x, phase_y);
}

RefImage *
support_image_from_values (const OclFormat *format, int width, int height, const double *values)
{
  RefFormat plain = support_ref_format (format);
  RefImage *image = ref_image_new (&plain, width, height);

  for (int c = 0; c < plain.n_channels; c++) {
    for (int y = 0; y < image->channels[c].height; y++) {
      for (int x = 0; x < image->channels[c].width; x++)
        ref_image_set (image, c, x, y, *values++);
    }
  }
  return image;
}

RefImage *
support_read_pgm (const char *path)
{
  g_autofree char *contents = NULL;
  g_autoptr (GMatchInfo) match = NULL;
  g_autoptr (GRegex) header =
      g_regex_new ("^P5\\s+(\\d+)\\s+(\\d+)\\s+255\\s", G_REGEX_RAW, 0, NULL);
  gsize size;

  assert_ok (g_file_get_contents (path, &contents, &size, &error));
  fail_unless (g_regex_match (header, contents, 0, &match), "%s is no binary 8-bit PGM", path);

  g_autofree char *width = g_match_info_fetch (match, 1), *height = g_match_info_fetch (match, 2);
  RefImage *image = ref_image_new_gray ((int) g_ascii_strtoll (width, NULL, 10),
                                        (int) g_ascii_strtoll (height, NULL, 10));
  int start;

  g_match_info_fetch_pos (match, 0, NULL, &start);
  fail_unless_equals_uint64 (size - start, (gsize) image->width * image->height);
  memcpy (image->channels[0].samples, contents + start, size - start);
  return image;
}

static void
assert_same (const RefImage *actual, const RefImage *expected, gboolean any_nan, const char *what)
{
  fail_unless (actual->width == expected->width && actual->height == expected->height,
               "%s: the size is %dx%d, not %dx%d", what, actual->width, actual->height,
               expected->width, expected->height);
  fail_unless (memcmp (&actual->format, &expected->format, sizeof (RefFormat)) == 0,
               "%s: the formats differ", what);

  for (int c = 0; c < expected->format.n_channels; c++) {
    for (int y = 0; y < expected->channels[c].height; y++) {
      for (int x = 0; x < expected->channels[c].width; x++) {
        guint64 bits = ref_image_get_bits (actual, c, x, y),
                right_bits = ref_image_get_bits (expected, c, x, y);
        if (bits == right_bits)
          continue;

        double value = ref_image_get (actual, c, x, y), right = ref_image_get (expected, c, x, y);
        fail_unless (any_nan && isnan (value) && isnan (right),
                     "%s, %dx%d: channel %d at (%d, %d) is %.17g (0x%" G_GINT64_MODIFIER
                     "x), not %.17g (0x%" G_GINT64_MODIFIER "x)",
                     what, actual->width, actual->height, c, x, y, value, bits, right, right_bits);
      }
    }
  }
}

void
support_assert_same_bits (const RefImage *actual, const RefImage *expected, const char *what)
{
  assert_same (actual, expected, FALSE, what);
}

void
support_assert_same_numbers (const RefImage *actual, const RefImage *expected, const char *what)
{
  assert_same (actual, expected, TRUE, what);
}

void
support_assert_values (const RefImage *actual, const double *values, double tolerance,
                       const char *what)
{
  for (int c = 0; c < actual->format.n_channels; c++) {
    for (int y = 0; y < actual->channels[c].height; y++) {
      for (int x = 0; x < actual->channels[c].width; x++, values++) {
        double value = ref_image_get (actual, c, x, y);
        fail_unless (value == *values || fabs (value - *values) <= tolerance,
                     "%s: channel %d at (%d, %d) is %.17g, not %.17g", what, c, x, y, value,
                     *values);
      }
    }
  }
}
