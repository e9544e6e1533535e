#include "opencl/geometry/keypoints/keypoints.h"

#include <math.h>

typedef struct {
  const char *name;
  gsize item_size;
  gboolean has_floats;
} KnownColumn;

static const KnownColumn *
find_known_column (const char *name)
{
  static const KnownColumn known[] = {
    { OCL_COLUMN_ANGLE, sizeof (float), TRUE },
    { OCL_COLUMN_SIZE, sizeof (float), TRUE },
    { OCL_COLUMN_DESCRIPTOR, sizeof (OclDescriptor), FALSE },
    { OCL_COLUMN_RAY, sizeof (OclRay), TRUE },
    { OCL_COLUMN_MATCH, sizeof (OclMatch), TRUE },
    { OCL_COLUMN_DEPTH, sizeof (float), TRUE },
    { OCL_COLUMN_INLIER, sizeof (guint8), FALSE },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (known); i++) {
    if (g_str_equal (known[i].name, name))
      return &known[i];
  }
  return NULL;
}

gsize
ocl_column_get_known_size (const char *name)
{
  const KnownColumn *known = find_known_column (name);
  return known ? known->item_size : 0;
}

static void
column_clear (gpointer data)
{
  OclColumn *column = data;
  g_free (column->name);
  g_free (column->items);
}

/* Never NULL, so that an empty array is still an array. NULL @bytes give zeros. */
static gpointer
duplicate (gconstpointer bytes, gsize size)
{
  return bytes && size > 0 ? g_memdup2 (bytes, size) : g_malloc0 (MAX (size, 1));
}

OclKeypoints *
ocl_keypoints_new (const OclKeypoint *points, guint count, int width, int height)
{
  OclKeypoints *keypoints = g_atomic_rc_box_new (OclKeypoints);

  *keypoints = (OclKeypoints){ .count = count,
                               .points = duplicate (points, count * sizeof (OclKeypoint)),
                               .columns = g_array_new (FALSE, FALSE, sizeof (OclColumn)),
                               .width = width,
                               .height = height };
  g_array_set_clear_func (keypoints->columns, column_clear);
  return keypoints;
}

/* A set of @model's pictures, with no columns. */
static OclKeypoints *
new_like (const OclKeypoints *model, const OclKeypoint *points, guint count)
{
  OclKeypoints *keypoints = ocl_keypoints_new (points, count, model->width, model->height);

  keypoints->match_width = model->match_width;
  keypoints->match_height = model->match_height;
  keypoints->match_aspect = model->match_aspect;
  keypoints->match_is_stereo = model->match_is_stereo;
  keypoints->match_sequence = model->match_sequence;
  return keypoints;
}

static OclColumn *
nth_column (const OclKeypoints *keypoints, guint index)
{
  return &g_array_index (keypoints->columns, OclColumn, index);
}

OclKeypoints *
ocl_keypoints_copy (const OclKeypoints *keypoints)
{
  OclKeypoints *copy = new_like (keypoints, keypoints->points, keypoints->count);

  for (guint c = 0; c < keypoints->columns->len; c++) {
    const OclColumn *column = nth_column (keypoints, c);
    ocl_keypoints_set_column (copy, column->name, column->items, column->item_size);
  }
  return copy;
}

OclKeypoints *
ocl_keypoints_ref (OclKeypoints *keypoints)
{
  return g_atomic_rc_box_acquire (keypoints);
}

static void
keypoints_clear (gpointer data)
{
  OclKeypoints *keypoints = data;
  g_free (keypoints->points);
  g_array_unref (keypoints->columns);
}

void
ocl_keypoints_unref (OclKeypoints *keypoints)
{
  g_atomic_rc_box_release_full (keypoints, keypoints_clear);
}

const OclColumn *
ocl_keypoints_find_column (const OclKeypoints *keypoints, const char *name)
{
  for (guint c = 0; c < keypoints->columns->len; c++) {
    if (g_str_equal (nth_column (keypoints, c)->name, name))
      return nth_column (keypoints, c);
  }
  return NULL;
}

gpointer
ocl_keypoints_get_column (const OclKeypoints *keypoints, const char *name)
{
  const OclColumn *column = ocl_keypoints_find_column (keypoints, name);
  return column ? column->items : NULL;
}

gpointer
ocl_keypoints_add_column (OclKeypoints *keypoints, const char *name)
{
  return ocl_keypoints_set_column (keypoints, name, NULL, ocl_column_get_known_size (name));
}

OclMatch *
ocl_keypoints_add_matches (OclKeypoints *keypoints)
{
  keypoints->match_width = keypoints->match_height = 0;
  keypoints->match_aspect = 0;
  keypoints->match_is_stereo = FALSE;
  keypoints->match_sequence = 0;
  return ocl_keypoints_add_column (keypoints, OCL_COLUMN_MATCH);
}

gpointer
ocl_keypoints_set_column (OclKeypoints *keypoints, const char *name, gconstpointer items,
                          gsize item_size)
{
  const KnownColumn *known = find_known_column (name);
  gsize size = keypoints->count * item_size;
  OclColumn column = { g_strdup (name), item_size, duplicate (items, size) };

  for (gsize i = 0; !items && known && known->has_floats && i < size / sizeof (float); i++)
    ((float *) column.items)[i] = NAN;
  ocl_keypoints_remove_column (keypoints, column.name);
  g_array_append_val (keypoints->columns, column);
  return column.items;
}

void
ocl_keypoints_remove_column (OclKeypoints *keypoints, const char *name)
{
  const OclColumn *column = ocl_keypoints_find_column (keypoints, name);
  if (column)
    g_array_remove_index (keypoints->columns, column - nth_column (keypoints, 0));
}

OclKeypoints *
ocl_keypoints_select (const OclKeypoints *keypoints, const guint *rows, guint count)
{
  OclKeypoints *selected = new_like (keypoints, NULL, count);

  for (guint i = 0; i < count; i++)
    selected->points[i] = keypoints->points[rows[i]];
  for (guint c = 0; c < keypoints->columns->len; c++) {
    const OclColumn *column = nth_column (keypoints, c);
    gsize size = column->item_size;
    guint8 *items = ocl_keypoints_set_column (selected, column->name, NULL, size);
    for (guint i = 0; i < count; i++)
      memcpy (items + i * size, column->items + rows[i] * size, size);
  }
  return selected;
}

/* Copies @part's rows to @whole from @first_row on, and adds the columns that @whole lacks. */
static void
paste_rows (OclKeypoints *whole, guint first_row, const OclKeypoints *part)
{
  memcpy (whole->points + first_row, part->points, part->count * sizeof (OclKeypoint));
  for (guint c = 0; c < part->columns->len; c++) {
    const OclColumn *from = nth_column (part, c),
                    *to = ocl_keypoints_find_column (whole, from->name);
    gsize size = from->item_size;
    if (to && to->item_size != size && to->item_size > 0)
      continue;
    guint8 *items = to && to->item_size == size
                        ? to->items
                        : ocl_keypoints_set_column (whole, from->name, NULL, size);
    memcpy (items + first_row * size, from->items, part->count * size);
  }
}

OclKeypoints *
ocl_keypoints_concatenate (const OclKeypoints *first, const OclKeypoints *second)
{
  OclKeypoints *whole = new_like (second, NULL, first->count + second->count);

  paste_rows (whole, first->count, second);
  paste_rows (whole, 0, first);

  /* A column that came without items has no item size, and so cannot describe these points. */
  for (guint c = whole->columns->len; whole->count > 0 && c-- > 0;) {
    if (nth_column (whole, c)->item_size == 0)
      g_array_remove_index (whole->columns, c);
  }
  return whole;
}
