/* A rectangle of whole pixels. */
#pragma once

#include <glib.h>

typedef struct {
  int x, y, width, height;
} OclRect;

/* Where they do not meet, the width and the height are 0. */
static inline OclRect
ocl_rect_intersect (OclRect a, OclRect b)
{
  int x = MAX (a.x, b.x), y = MAX (a.y, b.y);
  gint64 width = MIN ((gint64) a.x + a.width, (gint64) b.x + b.width) - x;
  gint64 height = MIN ((gint64) a.y + a.height, (gint64) b.y + b.height) - y;

  return width > 0 && height > 0 ? (OclRect){ x, y, (int) width, (int) height } : (OclRect){ 0 };
}

static inline gboolean
ocl_rect_equal (OclRect a, OclRect b)
{
  return a.x == b.x && a.y == b.y && a.width == b.width && a.height == b.height;
}

/* Whether the position lies on one of the rectangle's pixels. Whole numbers are pixel centres. */
static inline gboolean
ocl_rect_contains (OclRect rect, double x, double y)
{
  double across = x + 0.5 - rect.x, down = y + 0.5 - rect.y;
  return across >= 0 && across < rect.width && down >= 0 && down < rect.height;
}
