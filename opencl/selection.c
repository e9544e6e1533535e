#include "opencl/selection.h"

#include "opencl/keypoint.h"
#include "opencl/spacing.h"

#define SIGN_BIT 0x80000000U
#define MAX_DIGIT_BITS 11
/* No two candidates touch, so up to this distance there is nothing to thin. */
#define NATURAL_DISTANCE 2

struct OclSelection {
  guint64 *ranks;
  gsize capacity;
  OclSpacing spacing;
  GArray *cell_counts;
};

/* A rank is a candidate with the unused bits squeezed out, which saves passes of the sort. */
typedef struct {
  guint32 least_key;
  int x_bits, y_bits;
} Packing;

typedef union {
  float score;
  guint32 bits;
} ScoreBits;

guint32
ocl_score_to_key (float score)
{
  guint32 bits = (ScoreBits){ .score = score }.bits;
  return bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
}

float
ocl_score_from_key (guint32 key)
{
  return (ScoreBits){ .bits = key & SIGN_BIT ? key & ~SIGN_BIT : ~key }.score;
}

OclSelection *
ocl_selection_new (void)
{
  OclSelection *selection = g_new0 (OclSelection, 1);
  selection->cell_counts = g_array_new (FALSE, TRUE, sizeof (int));
  return selection;
}

void
ocl_selection_free (OclSelection *selection)
{
  g_free (selection->ranks);
  ocl_spacing_clear (&selection->spacing);
  g_array_unref (selection->cell_counts);
  g_free (selection);
}

/* A rising radix sort of the lowest @bits. Returns whichever of the two arrays ends up sorted. */
static guint64 *
sort (guint64 *ranks, guint64 *spare, gsize count, int bits)
{
  int widest = CLAMP ((int) g_bit_storage (count), 4, MAX_DIGIT_BITS);
  int passes = (bits + widest - 1) / widest, digit_bits = (bits + passes - 1) / passes;
  guint32 mask = (1U << digit_bits) - 1;
  guint32 tables[2][1 << MAX_DIGIT_BITS];
  guint32 *starts = tables[0], *next_counts = tables[1];

  memset (starts, 0, (mask + 1) * sizeof (guint32));
  for (gsize i = 0; i < count; i++)
    starts[ranks[i] & mask]++;

  for (int shift = 0; shift < bits; shift += digit_bits) {
    for (guint32 digit = 0, total = 0; digit <= mask; digit++) {
      guint32 digit_count = starts[digit];
      starts[digit] = total;
      total += digit_count;
      next_counts[digit] = 0;
    }
    for (gsize i = 0; i < count; i++) {
      guint64 rest = ranks[i] >> shift;
      spare[starts[rest & mask]++] = ranks[i];
      next_counts[rest >> digit_bits & mask]++;
    }

    guint64 *sorted = spare;
    spare = ranks;
    ranks = sorted;
    guint32 *counted = next_counts;
    next_counts = starts;
    starts = counted;
  }
  return ranks;
}

/* Returns the ranks of the candidates that reach the least key, the weakest first. */
static const guint64 *
rank_candidates (OclSelection *selection, const OclCandidate *candidates, gsize *count,
                 Packing packing)
{
  if (*count > selection->capacity) {
    selection->capacity = *count + *count / 4;
    g_free (selection->ranks);
    selection->ranks = g_new (guint64, 2 * selection->capacity);
  }

  guint64 *ranks = selection->ranks, all_bits = 1;
  gsize kept = 0;
  for (gsize i = 0; i < *count; i++) {
    guint32 key = candidates[i] >> 32, y = candidates[i] >> 16 & 0xffff, x = candidates[i] & 0xffff;
    gboolean is_kept = key >= packing.least_key;
    ranks[kept] = ((guint64) (key - packing.least_key) << packing.y_bits | y) << packing.x_bits | x;
    all_bits |= is_kept ? ranks[kept] : 0;
    kept += is_kept;
  }

  *count = kept;
  int bits =
      all_bits >> 32 ? 32 + (int) g_bit_storage (all_bits >> 32) : (int) g_bit_storage (all_bits);
  return sort (ranks, ranks + selection->capacity, kept, bits);
}

void
ocl_selection_run (OclSelection *selection, const OclCandidate *candidates, gsize count,
                   float threshold, int width, int height, const OclSelectionParams *params,
                   GArray *keypoints)
{
  if (count == 0)
    return;

  /* Adding 0 turns -0 into the 0 that it equals. */
  Packing packing = { ocl_score_to_key (threshold + 0.0F) + 1, (int) g_bit_storage (width - 1),
                      (int) g_bit_storage (height - 1) };
  const guint64 *ranks = rank_candidates (selection, candidates, &count, packing);

  gboolean thins = params->min_distance > NATURAL_DISTANCE;
  if (thins)
    ocl_spacing_reset (&selection->spacing, width, height, params->min_distance);

  /* With a cell for each pixel, more cells change nothing. */
  int columns = MIN (params->grid_columns, width), rows = MIN (params->grid_rows, height);
  gboolean has_grid = columns > 0 && rows > 0 && params->cell_corners > 0;
  g_array_set_size (selection->cell_counts, 0);
  g_array_set_size (selection->cell_counts, has_grid ? columns * rows : 0);

  gsize limit = params->max_corners > 0 ? MIN (count, (gsize) params->max_corners) : count;
  guint first = keypoints->len, found = 0;
  OclKeypoint *points =
      &g_array_index (g_array_set_size (keypoints, first + limit), OclKeypoint, first);
  for (gsize i = count; i-- > 0 && found < limit;) {
    int x = (int) (ranks[i] & ((1U << packing.x_bits) - 1));
    int y = (int) (ranks[i] >> packing.x_bits & ((1U << packing.y_bits) - 1));

    if (thins && ocl_spacing_blocks (&selection->spacing, x, y))
      continue;
    if (has_grid &&
        g_array_index (selection->cell_counts, int,
                       y *rows / height * columns + x * columns / width)++ >= params->cell_corners)
      continue;
    if (thins)
      ocl_spacing_add (&selection->spacing, x, y);

    guint32 key = (guint32) (ranks[i] >> (packing.x_bits + packing.y_bits)) + packing.least_key;
    points[found++] =
        (OclKeypoint){ .x = (float) x, .y = (float) y, .strength = ocl_score_from_key (key) };
  }
  g_array_set_size (keypoints, first + found);
}
