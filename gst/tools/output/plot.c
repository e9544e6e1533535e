#include "gst/tools/output/plot.h"

#include <math.h>

/* In the picture's units. */
#define SIDE 600
#define MARGIN 70
/* In metres, so that the noise of a camera at rest does not fill the plot. */
#define MIN_SPAN 0.1

/* A square of the ground, with the same scale on both axes. */
typedef struct {
  double left, top, span;
} View;

static View
fit_view (const GArray *points)
{
  double left = 0, right = 0, bottom = 0, top = 0;

  for (guint i = 0; i < points->len; i++) {
    const PlotPoint *point = &g_array_index (points, PlotPoint, i);
    left = fmin (left, point->right);
    right = fmax (right, point->right);
    bottom = fmin (bottom, point->ahead);
    top = fmax (top, point->ahead);
  }

  double span = fmax (1.1 * fmax (right - left, top - bottom), MIN_SPAN);
  return (View){ (left + right - span) / 2, (bottom + top + span) / 2, span };
}

static double
get_x (const View *view, double right)
{
  return MARGIN + SIDE * (right - view->left) / view->span;
}

static double
get_y (const View *view, double ahead)
{
  return MARGIN + SIDE * (view->top - ahead) / view->span;
}

/* 1, 2 or 5 times a power of ten, which gives 4 to 10 lines. */
static double
choose_step (double span)
{
  double power = pow (10, floor (log10 (span)));

  return power / (span < 2 * power ? 5 : span < 5 * power ? 2 : 1);
}

static void
draw_grid (GString *svg, const View *view)
{
  double step = choose_step (view->span);

  for (int i = (int) ceil (view->left / step); i * step <= view->left + view->span; i++) {
    double x = get_x (view, i * step);
    g_string_append_printf (svg,
                            "<path d='M%.1f %dv%d' stroke='#ddd'/>"
                            "<text x='%.1f' y='%d'>%g</text>\n",
                            x, MARGIN, SIDE, x, MARGIN + SIDE + 20, i * step);
  }
  for (int i = (int) ceil ((view->top - view->span) / step); i * step <= view->top; i++) {
    double y = get_y (view, i * step);
    g_string_append_printf (svg,
                            "<path d='M%d %.1fh%d' stroke='#ddd'/>"
                            "<text x='%d' y='%.1f' text-anchor='end'>%g</text>\n",
                            MARGIN, y, SIDE, MARGIN - 8, y + 5, i * step);
  }
}

static void
draw_path (GString *svg, const View *view, const GArray *points)
{
  g_autoptr (GString) marks = g_string_new (NULL);
  gboolean was_lost = FALSE;

  g_string_append (svg, "<polyline fill='none' stroke='#1565c0' stroke-width='2' points='");
  for (guint i = 0; i < points->len; i++) {
    const PlotPoint *point = &g_array_index (points, PlotPoint, i);
    double x = get_x (view, point->right), y = get_y (view, point->ahead);

    g_string_append_printf (svg, "%.2f,%.2f\n", x, y);
    if (point->is_lost && !was_lost)
      g_string_append_printf (marks, "<circle cx='%.1f' cy='%.1f' r='4' fill='#c62828'/>\n", x, y);
    was_lost = point->is_lost;
  }
  g_string_append_printf (svg, "'/>\n<circle cx='%.1f' cy='%.1f' r='6' fill='#2e7d32'/>\n%s",
                          get_x (view, 0), get_y (view, 0), marks->str);
}

GBytes *
plot_draw (const GArray *points)
{
  GString *svg = g_string_new (NULL);
  View view = fit_view (points);
  int size = SIDE + 2 * MARGIN;

  g_string_printf (svg,
                   "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' "
                   "viewBox='0 0 %d %d' font-family='sans-serif' font-size='14' "
                   "text-anchor='middle'>\n<rect width='100%%' height='100%%' fill='white'/>\n",
                   size, size, size, size);
  draw_grid (svg, &view);
  draw_path (svg, &view, points);
  g_string_append_printf (
      svg,
      "<text x='%d' y='40'>The path from above. Green is the start, and red is where tracking was "
      "lost.</text>\n<text x='%d' y='%d'>x: metres to the right</text>\n"
      "<text transform='translate(22 %d) rotate(-90)'>z: metres ahead</text>\n</svg>\n",
      size / 2, size / 2, size - 20, size / 2);
  return g_string_free_to_bytes (svg);
}
