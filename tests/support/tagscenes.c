#include "tests/support/tagscenes.h"

#define BLACK 30
#define WHITE 220
/* A pixel is the mean of so many samples across and down. */
#define SAMPLES 4

OclTag
support_place_tag (OclTagFamilyId family, int id, double x, double y, double side, double degrees)
{
  OclTag tag = { .family = ocl_tag_family_get (family), .id = id };

  for (int i = 0; i < 4; i++) {
    double angle = (degrees + 225 + 90 * i) * G_PI / 180;
    tag.corners[i] =
        (OclPoint){ x + side / G_SQRT2 * cos (angle), y + side / G_SQRT2 * sin (angle) };
  }
  return tag;
}

/* @at counts cells from the first bit. */
static double
get_level (guint64 code, int n, OclPoint at, double background)
{
  double outside = MAX (MAX (-at.x, at.x - n), MAX (-at.y, at.y - n));

  if (outside >= 2)
    return background;
  if (outside >= 0)
    return outside >= 1 ? WHITE : BLACK;
  return code >> (n * n - 1 - ((int) at.y * n + (int) at.x)) & 1 ? WHITE : BLACK;
}

void
support_paint_tag (RefImage *gray, const OclTag *tag, guint64 flipped)
{
  int n = tag->family->bits;
  const OclPoint cells[] = { { -1, -1 }, { n + 1, -1 }, { n + 1, n + 1 }, { -1, n + 1 } };
  OclPoint centre = ocl_tag_get_centre (tag);
  OclMatrix to_cells;
  double radius = 0;

  if (!ocl_matrix_from_quads (tag->corners, cells, &to_cells))
    g_error ("The tag has no area.");
  for (int i = 0; i < 4; i++)
    radius = MAX (radius, 1.5 * hypot (tag->corners[i].x - centre.x, tag->corners[i].y - centre.y));

  for (int y = MAX ((int) (centre.y - radius), 0); y < MIN (centre.y + radius, gray->height); y++) {
    for (int x = MAX ((int) (centre.x - radius), 0); x < MIN (centre.x + radius, gray->width);
         x++) {
      double background = ref_image_get (gray, 0, x, y), sum = 0;
      for (int j = 0; j < SAMPLES; j++) {
        for (int i = 0; i < SAMPLES; i++) {
          OclPoint at = { x - 0.5 + (i + 0.5) / SAMPLES, y - 0.5 + (j + 0.5) / SAMPLES };
          sum += get_level (tag->family->codes[tag->id] ^ flipped, n,
                            ocl_matrix_apply (&to_cells, at), background);
        }
      }
      ref_image_set (gray, 0, x, y, sum / (SAMPLES * SAMPLES));
    }
  }
}

double
support_compare_corners (const OclTag *a, const OclTag *b)
{
  double worst = 0;

  for (int i = 0; i < 4; i++)
    worst =
        MAX (worst, hypot (a->corners[i].x - b->corners[i].x, a->corners[i].y - b->corners[i].y));
  return worst;
}
