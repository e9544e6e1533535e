#include "opencl/geometry/keypoints/selection.h"

#include "opencl/geometry/keypoints/keypoints.h"
#include "opencl/geometry/keypoints/spacing.h"
#include "opencl/geometry/math/sort.h"

#define SIGN_BIT 0x80000000U
#define MAX_BATCH_BITS 11
#define BATCH_SIZE ((gsize) 1024)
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
  int x_bits, y_bits, bits;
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

/* Fills the selection's ranks with the candidates that reach the least key. Returns their number.
 */
static gsize
rank_candidates (OclSelection *selection, const OclCandidate *candidates, gsize count,
                 Packing *packing)
{
  if (count > selection->capacity) {
    selection->capacity = count + count / 4;
    g_free (selection->ranks);
    selection->ranks = g_new (guint64, 2 * selection->capacity);
  }

  const Packing p = *packing;
  guint64 *ranks = selection->ranks, all_bits = 1;
  gsize kept = 0;
  for (gsize i = 0; i < count; i++) {
    guint32 key = candidates[i] >> 32, y = candidates[i] >> 16 & 0xffff, x = candidates[i] & 0xffff;
    gboolean is_kept = key >= p.least_key;
    ranks[kept] = ((guint64) (key - p.least_key) << p.y_bits | y) << p.x_bits | x;
    all_bits |= is_kept ? ranks[kept] : 0;
    kept += is_kept;
  }

  packing->bits =
      all_bits >> 32 ? 32 + (int) g_bit_storage (all_bits >> 32) : (int) g_bit_storage (all_bits);
  return kept;
}

/* Deals @ranks out to @batches by their bits from @shift up. Batch i ends at @ends[i]. */
static void
deal (const guint64 *ranks, guint64 *batches, gsize count, int shift, guint32 *ends,
      guint32 n_batches)
{
  memset (ends, 0, n_batches * sizeof (guint32));
  for (gsize i = 0; i < count; i++)
    ends[ranks[i] >> shift]++;
  ocl_counts_to_starts (ends, n_batches);
  for (gsize i = 0; i < count; i++)
    batches[ends[ranks[i] >> shift]++] = ranks[i];
}

/* State of the corner selection for one frame. */
typedef struct {
  Packing packing;
  int width, height;
  OclSpacing *spacing; /* NULL where there is nothing to thin. */
  int *cell_counts;    /* NULL without a grid. */
  int columns, rows, cell_corners;
  OclKeypoint *next, *end;
} Walk;

static inline int
get_x (guint64 rank, Packing packing)
{
  return (int) (rank & ((1U << packing.x_bits) - 1));
}

static inline int
get_y (guint64 rank, Packing packing)
{
  return (int) (rank >> packing.x_bits & ((1U << packing.y_bits) - 1));
}

static gsize
drop_blocked (const Walk *walk, guint64 *ranks, gsize count)
{
  gsize kept = 0;

  for (gsize i = 0; i < count; i++) {
    ranks[kept] = ranks[i];
    kept += !ocl_spacing_blocks (walk->spacing, get_x (ranks[i], walk->packing),
                                 get_y (ranks[i], walk->packing));
  }
  return kept;
}

/* @ranks are sorted, the weakest first. */
static void
take_corners (Walk *walk, const guint64 *ranks, gsize count)
{
  const Packing packing = walk->packing;

  for (gsize i = count; i-- > 0 && walk->next < walk->end;) {
    int x = get_x (ranks[i], packing), y = get_y (ranks[i], packing);

    if (walk->spacing && ocl_spacing_blocks (walk->spacing, x, y))
      continue;
    if (walk->cell_counts &&
        walk->cell_counts[y * walk->rows / walk->height * walk->columns +
                          x * walk->columns / walk->width]++ >= walk->cell_corners)
      continue;
    if (walk->spacing)
      ocl_spacing_add (walk->spacing, x, y);

    guint32 key = (guint32) (ranks[i] >> (packing.x_bits + packing.y_bits)) + packing.least_key;
    *walk->next++ =
        (OclKeypoint){ .x = (float) x, .y = (float) y, .strength = ocl_score_from_key (key) };
  }
}

/* A long list goes in batches of falling score. Each batch fits the cache. Candidates that are too
 * near a corner of an earlier batch are dropped before sorting, and once there are enough corners
 * the remaining batches are not touched. */
static void
take_in_batches (Walk *walk, guint64 *ranks, guint64 *spare, gsize count)
{
  int batch_bits =
      CLAMP ((int) g_bit_storage (count / BATCH_SIZE), 1, MIN (MAX_BATCH_BITS, walk->packing.bits));
  int shift = walk->packing.bits - batch_bits;
  guint32 ends[1 << MAX_BATCH_BITS];

  deal (ranks, spare, count, shift, ends, 1U << batch_bits);
  for (int i = (1 << batch_bits) - 1; i >= 0 && walk->next < walk->end; i--) {
    guint32 start = i > 0 ? ends[i - 1] : 0;
    gsize size =
        walk->spacing ? drop_blocked (walk, spare + start, ends[i] - start) : ends[i] - start;
    if (size > 0)
      take_corners (walk, ocl_radix_sort (spare + start, ranks, size, 0, MAX (shift, 1)), size);
  }
}

void
ocl_selection_run (OclSelection *selection, const OclCandidate *candidates, gsize count,
                   float threshold, int width, int height, const OclSelectionParams *params,
                   GArray *keypoints)
{
  /* Adding 0 turns a threshold of -0 into +0, since the two have different keys. A grid is cut to
   * one cell a pixel, which gives the same result as any finer one. */
  Walk walk = {
    .packing = { ocl_score_to_key (threshold + 0.0F) + 1, (int) g_bit_storage (width - 1),
                 (int) g_bit_storage (height - 1), 0 },
    .width = width,
    .height = height,
    .columns = MIN (params->grid_columns, width),
    .rows = MIN (params->grid_rows, height),
    .cell_corners = params->cell_corners,
  };

  gsize n_ranks = rank_candidates (selection, candidates, count, &walk.packing);
  if (n_ranks == 0)
    return;

  if (params->min_distance > NATURAL_DISTANCE) {
    walk.spacing = &selection->spacing;
    ocl_spacing_reset (walk.spacing, width, height, params->min_distance);
  }
  if (ocl_selection_has_grid (params))
    walk.cell_counts = (int *) g_array_set_size (g_array_set_size (selection->cell_counts, 0),
                                                 walk.columns * walk.rows)
                           ->data;

  guint first = keypoints->len,
        most = params->max_corners > 0 ? MIN (n_ranks, (guint) params->max_corners) : n_ranks;
  walk.next = &g_array_index (g_array_set_size (keypoints, first + most), OclKeypoint, first);
  walk.end = walk.next + most;

  guint64 *ranks = selection->ranks, *spare = ranks + selection->capacity;
  if (n_ranks > 2 * BATCH_SIZE && (walk.spacing || most < n_ranks || n_ranks > 16 * BATCH_SIZE))
    take_in_batches (&walk, ranks, spare, n_ranks);
  else
    take_corners (&walk, ocl_radix_sort (ranks, spare, n_ranks, 0, walk.packing.bits), n_ranks);
  g_array_set_size (keypoints, walk.next - (OclKeypoint *) keypoints->data);
}
