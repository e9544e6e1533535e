/* Prepares the views of dense stereo: the census of each, and where the left one is ambiguous. */

#include "kernels/dense/disparity_pixels.h"

#define REACH OCL_CENSUS_REACH
#define SMOOTH_ROW(y) ((global ushort *) PLANE_ROW (smooth, clamp (y, 0, smooth.height - 1)))

/* Column x of @smooth is column x + @origin of @view. Beyond its edges the left view repeats them.
 * The right one starts again, so that a pixel near an edge has as many rivals as any other. */
ITEM_KERNEL
smooth_view (PLANE_ARGS (view), PLANE_ARGS (smooth), int origin, int is_right)
{
  FOR_PIXELS (x, y, smooth.width, smooth.height, RUN)
  {
    global const uchar *above = PLANE_ROW (view, max (y - 1, 0)), *row = PLANE_ROW (view, y),
                       *below = PLANE_ROW (view, min (y + 1, view.height - 1));
    int start = x + origin;

    if (is_right && (start < 0 || start >= view.width))
      start = (start % view.width + view.width) % view.width;
    if (start >= 0 && start + RUN <= view.width) {
      const Words middle = CONVERT (ushort, RUN_AT (Bytes, row + start));
      RUN_AT (Words, SMOOTH_ROW (y) + x) = CONVERT (ushort, RUN_AT (Bytes, above + start)) +
                                           middle + middle +
                                           CONVERT (ushort, RUN_AT (Bytes, below + start));
      continue;
    }
    for (int i = 0; i < RUN; i++) {
      const int column = is_right ? (start + i) % view.width : clamp (start + i, 0, view.width - 1);
      SMOOTH_ROW (y)[x + i] = above[column] + 2 * row[column] + below[column];
    }
  }
}

/* A CPU keeps a row's census as four rows of bytes, whose bits it can count 16 at a time. The right
 * view's launch also clears that view's winners. */
ITEM_KERNEL
take_census (PLANE_ARGS (smooth), OclDisparitySearch search, int is_right, global uint *census,
             global uint *right_winners)
{
  FOR_PIXELS (x, y, is_right ? search.stride : search.width, search.height, RUN)
  {
    const Words centre = RUN_AT (Words, SMOOTH_ROW (y) + x + REACH);
    Words halves[2] = { (Words) 0, (Words) 0 };

    UNROLL
    for (int i = 0; i < 9 * 7; i += 2) {
      const Words sample = RUN_AT (Words, SMOOTH_ROW (y + i / 9 - 3) + x + i % 9);
      halves[i / 32] += halves[i / 32] + ONE_IF (sample < centre);
    }

#if CPU_SHAPES
    global uchar *planes = (global uchar *) (census + y * search.stride) + x;
    UNROLL
    for (int p = 0; p < 4; p++)
      RUN_AT (Bytes, planes + p * search.stride) =
          CONVERT (uchar, halves[p / 2] >> (ushort) (p % 2 * 8));
#else
    census[y * search.stride + x] = upsample (halves[1], halves[0]);
#endif
    if (is_right)
      *(global RUN_OF (uint) *) (right_winners + y * search.stride + x) = UINT_MAX;
  }
}

#define PATTERN_ROWS 8
#define N_SLOPES (PATTERN_ROWS * OCL_PATTERN_WIDTH)
/* Slopes that vary less than this are shading, which tells more of the lens than of the scene. */
#define LEAST_VARIANCE 8

/* A group shifts one block of the left view to one side, and tells whether the block is ambiguous:
 * if it is smooth, or if it first becomes unlike itself and then alike again. */
GROUP_KERNEL
find_patterns (PLANE_ARGS (smooth), OclDisparitySearch search, global uchar *ambiguous)
{
  local short slopes[PATTERN_ROWS][OCL_PATTERN_WIDTH + OCL_DISPARITY_MAX_RANGE];
  local uint energy, first_unlike, last_alike;
  local int sum;
  const int range = search.max_disparity - search.min_disparity;
  const int left = max (
      min ((int) get_group_id (0) / 2 * OCL_PATTERN_WIDTH, search.width - OCL_PATTERN_WIDTH), 0);
  const bool goes_left = get_group_id (0) % 2;

  if (get_local_id (0) == 0) {
    energy = sum = last_alike = 0;
    first_unlike = UINT_MAX;
  }
  for (int r = 0; r < PATTERN_ROWS; r++) {
    global const ushort *row =
        SMOOTH_ROW ((int) get_group_id (1) * OCL_PATTERN_HEIGHT + 4 * r + 2) + REACH;
    FOR_SHARE (i, OCL_PATTERN_WIDTH + range) {
      const int x = clamp (left + (goes_left ? OCL_PATTERN_WIDTH - 1 - i : i), 0, search.width - 1);
      slopes[r][i] = (row[x + 2] - row[x - 2]) / 2;
    }
  }
  barrier (CLK_LOCAL_MEM_FENCE);

  uint own_energy = 0;
  int own_sum = 0;
  FOR_SHARE (i, OCL_PATTERN_WIDTH) {
    for (int r = 0; r < PATTERN_ROWS; r++) {
      own_energy += slopes[r][i] * slopes[r][i];
      own_sum += slopes[r][i];
    }
  }
  atomic_add (&energy, own_energy);
  atomic_add (&sum, own_sum);
  barrier (CLK_LOCAL_MEM_FENCE);

  uint unlike = UINT_MAX, alike = 0;
  FOR_SHARE (k, range) {
    const uint shift = k + 1;
    uint distance = 0;
    for (int r = 0; r < PATTERN_ROWS; r++) {
#if NATIVE_CLANG
/* Left alone, Clang unrolls this loop and then finds no wide vectors in it. */
#pragma clang loop vectorize_width(16) unroll(disable)
#endif
      for (int i = 0; i < OCL_PATTERN_WIDTH; i++) {
        const short difference = slopes[r][i] - (slopes[r] + shift)[i];
        distance += difference * difference;
      }
    }
    unlike = distance > energy ? min (unlike, shift) : unlike;
    alike = 2 * distance < energy ? shift : alike;
  }
  atomic_min (&first_unlike, unlike);
  atomic_max (&last_alike, alike);
  barrier (CLK_LOCAL_MEM_FENCE);

  if (get_local_id (0) == 0)
    ambiguous[get_group_id (1) * get_num_groups (0) + get_group_id (0)] =
        first_unlike < last_alike ||
        energy - (long) sum * sum / N_SLOPES < LEAST_VARIANCE * N_SLOPES;
}
