/* Finds the dark shapes that could be a tag's border, and the four corners of each.
 *
 * fill_atlas() and mark_dark() make the picture that components.cl labels. list_shapes() then gives
 * each component of some size a hull, extend_hulls() finds its farthest pixels, and find_quads()
 * picks four of those. All but the last take a block of tiles at a time: one tile on a GPU, and
 * four in a row on a CPU. */

#include "kernels/groups.h"
#include "kernels/masks.h"
#include "kernels/pixels/components_types.h"
#include "kernels/tags/tag_types.h"

#define TILE OCL_TAG_TILE
#define SHRINK OCL_TAG_SHRINK
#define DIRECTIONS OCL_TAG_DIRECTIONS

/* Gray levels. Where the picture varies less, nothing is dark. */
#define MIN_CONTRAST 8
#define NO_HULL OCL_NO_COMPONENT

/* A block's line of pixels. Its other types have one element for each tile. */
#if CPU_SHAPES
#define BLOCK 4
#define OF_TILES(type) type##4
#define OF_PIXELS(type) type##16
#define COLUMNS ((uchar16) (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
typedef ulong Mask;
#else
#define BLOCK 1
#define OF_TILES(type) type
#define OF_PIXELS(type) type##4
#define COLUMNS ((uchar4) (0, 1, 2, 3))
typedef ushort Mask;
#endif
typedef OF_PIXELS (uchar) Pixels;
typedef OF_TILES (uint) Words;
typedef OF_TILES (uchar) Bytes;
DEFINE_UNALIGNED (Pixels);
DEFINE_UNALIGNED (Bytes);
#define AS_PIXELS OF_PIXELS (as_uchar)
#define AS_WORDS OF_TILES (as_uint)

#define FOR_BLOCKS(column)                                                                         \
  for (int column = get_global_id (0) * BLOCK; column < atlas.columns;                             \
       column += get_global_size (0) * BLOCK)
/* The index, in the atlas, of this @line of a block. */
#define LINE(column, line)                                                                         \
  ((((int) get_global_id (1) * TILE + (line)) * atlas.columns + (column)) / BLOCK)

/* The part of the picture that a tile shows. */
typedef struct {
  int2 corner;
  int scale;
  int sixteenths; /* How much of the range of values around a pixel is dark. */
} Source;

/* The high threshold keeps a thin border whole where blur or glare has lightened it. The low ones
 * keep a margin light that lies in shadow, or beside something brighter. */
INLINE Source
get_source (OclTagAtlas atlas, int column, int row)
{
  int copy = (row >= atlas.pitch) + (row >= 2 * atlas.pitch), scale = copy == 2 ? SHRINK : 1;
  int2 tile = (int2) (column - OCL_TAG_BLOCK, row - copy * atlas.pitch - 1);

  return (Source){ tile * TILE * scale, scale, copy == 0 ? 10 : copy == 1 ? 7 : 5 };
}

INLINE bool
is_blank (Source source, int2 size)
{
  return source.corner.x < 0 || source.corner.y < 0 || source.corner.x >= size.x ||
         source.corner.y >= size.y;
}

/* PoCL's min() and max() of bytes are slow. */
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

/* Beyond the picture, its edge goes on. */
INLINE Pixels
load_line (PLANE_ARGS (gray), int x, int y)
{
  global const uchar *row = PLANE_ROW (gray, min (y, gray.height - 1));
  int last = gray.width - 1;

#if CPU_SHAPES
  if (x + 15 <= last)
    return UNALIGNED (global const, Pixels, row + x);

  Pixels pixels = row[last];
  for (int i = 0; x + i < last; i++)
    ((uchar *) &pixels)[i] = row[x + i];
  return pixels;
#else
  return (uchar4) (row[min (x, last)], row[min (x + 1, last)], row[min (x + 2, last)],
                   row[min (x + 3, last)]);
#endif
}

INLINE Pixels
shrink_line (PLANE_ARGS (gray), int x, int y)
{
  OF_PIXELS (ushort) sums[SHRINK] = { 0 };

  UNROLL
  for (int i = 0; i < SHRINK * SHRINK; i++)
    sums[i % SHRINK] += OF_PIXELS (convert_ushort) (
        load_line (gray_bytes, gray, x + i % SHRINK * BLOCK * TILE, y + i / SHRINK));

  OF_PIXELS (ushort) a = sums[0], b = sums[1], c = sums[2];
#if CPU_SHAPES
  ushort16 sum = (ushort16) (a.s0369, a.scf, b.s258b, b.se, c.s147a, c.sd) +
                 (ushort16) (a.s147a, a.sd, b.s0369, b.scf, c.s258b, c.se) +
                 (ushort16) (a.s258b, a.se, b.s147a, b.sd, c.s0369, c.scf);
#else
  ushort4 sum =
      (ushort4) (a.xw, b.z, c.y) + (ushort4) (a.y, b.xw, c.z) + (ushort4) (a.z, b.y, c.xw);
#endif
  return OF_PIXELS (convert_uchar) (sum / (ushort) (SHRINK * SHRINK));
}

/* Which of a block's columns of pixels show the picture: 255 or 0. */
INLINE Pixels
get_inside (Source source, int width)
{
  return AS_PIXELS (COLUMNS * (uchar) source.scale < (uchar) min (width - source.corner.x, 255));
}

/* The greatest of each tile's four. */
INLINE Bytes
reduce (Pixels pixels)
{
  pixels = GREATER (pixels, AS_PIXELS (AS_WORDS (pixels) >> 16));
  pixels = GREATER (pixels, AS_PIXELS (AS_WORDS (pixels) >> 8));
  return OF_TILES (convert_uchar) (AS_WORDS (pixels));
}

/* Copies the picture, notes each tile's darkest and lightest value, and empties the lists. The
 * darkest is inverted, so both are maxima, and 0 for a tile that has no pixels. */
ITEM_KERNEL
fill_atlas (PLANE_ARGS (gray), OclTagAtlas atlas, global Pixels *restrict lines,
            global Bytes *restrict darkest, global Bytes *restrict lightest,
            global OclTagCounts *counts)
{
  int row = get_global_id (1);

  if (get_global_id (0) == 0 && row == 0)
    counts->hulls = counts->quads = counts->readings = 0;

  FOR_BLOCKS (column) {
    Source source = get_source (atlas, column, row);
    Pixels least = 255, greatest = 0, inside = 0;

    if (!is_blank (source, (int2) (gray.width, gray.height))) {
      inside = get_inside (source, gray.width);
      for (int line = 0; line < TILE; line++) {
        int x = source.corner.x, y = source.corner.y + line * source.scale;
        Pixels values = source.scale == 1 ? load_line (gray_bytes, gray, x, y)
                                          : shrink_line (gray_bytes, gray, x, y);
        lines[LINE (column, line)] = values;
        if (y < gray.height) {
          least = LESSER (least, values);
          greatest = GREATER (greatest, values);
        }
      }
    }
    darkest[(row * atlas.columns + column) / BLOCK] = reduce (~least & inside);
    lightest[(row * atlas.columns + column) / BLOCK] = reduce (greatest & inside);
  }
}

/* The greatest of the 3x3 @values around each tile. */
INLINE
OF_TILES (int) get_greatest_around (global const uchar *values, int columns)
{
  Bytes greatest = 0;

  UNROLL
  for (int i = 0; i < 9; i++) {
    Bytes other = UNALIGNED (global const, Bytes, values + (i / 3 - 1) * columns + i % 3 - 1);
    greatest = GREATER (greatest, other);
  }
  return OF_TILES (convert_int) (greatest);
}

/* Replaces each pixel with 1 if it is dark among the 3x3 tiles around it, and else with 0. @masks
 * gets the same as bits: a block's pixel (x, y) is the bit 4 x + y. */
ITEM_KERNEL
mark_dark (int2 size, OclTagAtlas atlas, global Pixels *restrict lines,
           global const uchar *restrict darkest, global const uchar *restrict lightest,
           global OF_TILES (ushort) *restrict masks)
{
  int row = get_global_id (1);

  FOR_BLOCKS (column) {
    Source source = get_source (atlas, column, row);
    int tile = row * atlas.columns + column;
    Pixels levels = 0;
    Words bits = 0;

    if (!is_blank (source, size)) {
      OF_TILES (int) least = 255 - get_greatest_around (darkest + tile, atlas.columns);
      OF_TILES (int) contrast = get_greatest_around (lightest + tile, atlas.columns) - least;
      Words level = AS_WORDS (
          contrast >= MIN_CONTRAST ? least + ((contrast * source.sixteenths + 15) >> 4) : 0);
      levels = AS_PIXELS (level * 0x01010101U) & get_inside (source, size.x);
    }

    UNROLL
    for (int line = 0; line < TILE; line++) {
      uchar one = source.corner.y + line * source.scale < size.y;
      Pixels dark = AS_PIXELS (lines[LINE (column, line)] < levels) & one;
      lines[LINE (column, line)] = dark;
      bits |= AS_WORDS (dark) << line;
    }
    bits |= bits >> 4;
    masks[tile / BLOCK] = OF_TILES (convert_ushort) ((bits & 0xff) | (bits >> 8 & 0xff00));
  }
}

/* Which of a block's dark pixels have no dark one on that side. */
typedef struct {
  Mask left, right, above, below;
} Outline;

INLINE Mask
blend (Mask own, Mask other, Mask from_other)
{
  return bitselect (own, other, from_other);
}

INLINE Outline
load_outline (OclTagAtlas atlas, global const Mask *masks, int column)
{
  global const Mask *own = masks + ((int) get_global_id (1) * atlas.columns + column) / BLOCK;
  const Mask dark = *own, tops = (Mask) 0x1111111111111111UL;
  const int across = 16 * BLOCK - 4, down = atlas.columns / BLOCK;

  /* The blank blocks at the atlas's edge end here. */
  if (!dark)
    return (Outline){ 0 };
  return (Outline){ dark & ~blend (dark << 4, own[-1] >> across, 0xf),
                    dark & ~blend (dark >> 4, own[1] << across, 0xfUL << across),
                    dark & ~blend (dark << 1, own[-down] >> 3, tops),
                    dark & ~blend (dark >> 1, own[down] << 3, tops << 3) };
}

/* The place in the atlas of a block's pixel. */
INLINE uint
get_index (OclTagAtlas atlas, int column, uint bit)
{
  return ((get_global_id (1) * TILE + bit % 4) * atlas.columns + column) * TILE + bit / 4;
}

INLINE void
prefetch_labels (OclTagAtlas atlas, global const uint *labels, int column)
{
  UNROLL
  for (int line = 0; line < TILE; line++)
    PREFETCH (labels + get_index (atlas, column, line), 512);
}

/* Replaces each component's size with the number of its hull. */
ITEM_KERNEL
list_shapes (OclTagAtlas atlas, global const Mask *masks, global const uint *labels,
             global uint *sizes, global OclTagHull *hulls, global OclTagCounts *counts)
{
  FOR_BLOCKS (column) {
    Outline outline = load_outline (atlas, masks, column);

    prefetch_labels (atlas, labels, column);
    FOR_BITS (bit, outline.left & outline.above) {
      uint index = get_index (atlas, column, bit);
      if (labels[index] != index)
        continue;

      uint hull = sizes[index] >= OCL_TAG_MIN_PIXELS ? atomic_inc (&counts->hulls) : NO_HULL;
      sizes[index] = hull;
      if (hull < atlas.capacity)
        hulls[hull] = (OclTagHull){ .scale = get_source (atlas, column, get_global_id (1)).scale };
    }
  }
}

/* The directions run clockwise, four to a quadrant. None lies along an axis, so only a pixel at an
 * outer corner of its shape can be the farthest. */
INLINE int2
get_direction (int d)
{
  const int2 first_quadrant[] = { (int2) (5, 1), (int2) (3, 2), (int2) (2, 3), (int2) (1, 5) };
  int2 direction = first_quadrant[d % 4];

  direction = d & 4 ? (int2) (-direction.y, direction.x) : direction;
  return d & 8 ? -direction : direction;
}

/* A key holds a pixel's distance along a direction above its x, both in the picture. Distances
 * count from the far side of the largest picture, so they are positive and fit the other 17 bits.
 */
#define X_BITS 15

INLINE int
get_bias (int2 direction)
{
  return (max (-direction.x, 0) + max (-direction.y, 0)) * OCL_TAG_MAX_SIDE;
}

INLINE uint
pack_key (int2 direction, int2 at)
{
  return (uint) (direction.x * at.x + direction.y * at.y + get_bias (direction)) << X_BITS | at.x;
}

INLINE int2
unpack_key (int2 direction, uint key)
{
  int x = key & ((1 << X_BITS) - 1);
  return (int2) (x, ((int) (key >> X_BITS) - get_bias (direction) - direction.x * x) / direction.y);
}

/* Most pixels of a large shape are no record, which a plain load shows without waiting in line. */
INLINE void
raise_key (global uint *record, uint key)
{
#ifndef ONLY_ATOMIC_SHARING
  if (key > *record)
#endif
    atomic_max (record, key);
}

ITEM_KERNEL
extend_hulls (OclTagAtlas atlas, global const Mask *masks, global const uint *labels,
              global const uint *hull_numbers, global OclTagHull *hulls)
{
  FOR_BLOCKS (column) {
    Outline outline = load_outline (atlas, masks, column);
    Source source = get_source (atlas, column, get_global_id (1));
    const Mask corners[] = { outline.right & outline.below, outline.left & outline.below,
                             outline.left & outline.above, outline.right & outline.above };

    prefetch_labels (atlas, labels, column);
    UNROLL
    for (int q = 0; q < 4; q++) {
      FOR_BITS (bit, corners[q]) {
        int2 at = source.corner + (int2) (bit / 4, bit % 4) * source.scale;
        uint index = get_index (atlas, column, bit);
        uint hull = hull_numbers[min (labels[index], index)];
        if (hull >= atlas.capacity)
          continue;

        UNROLL
        for (int d = 4 * q; d < 4 * q + 4; d++)
          raise_key (&hulls[hull].keys[d], pack_key (get_direction (d), at));
      }
    }
  }
}

/* Twice the area of a clockwise triangle. */
INLINE int
get_area (int2 a, int2 b, int2 c)
{
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/* Of the points between @from and the one opposite, the farthest from the line through those. */
INLINE int2
find_farthest (const int2 *points, int from)
{
  int2 start = points[from], end = points[(from + DIRECTIONS / 2) % DIRECTIONS];
  int2 best = points[(from + 1) % DIRECTIONS];

  UNROLL
  for (int i = 2; i < DIRECTIONS / 2; i++) {
    int2 point = points[(from + i) % DIRECTIONS];
    best = get_area (start, point, end) > get_area (start, best, end) ? point : best;
  }
  return best;
}

/* Lists the largest quadrilateral within each hull, if it fills most of the hull and has room for
 * @cells along each side. */
ITEM_KERNEL
find_quads (OclTagAtlas atlas, int cells, global const OclTagHull *hulls, global OclTagQuad *quads,
            global OclTagCounts *counts)
{
  for (uint h = get_global_id (0); h < min (counts->hulls, atlas.capacity);
       h += get_global_size (0)) {
    int2 points[DIRECTIONS], corners[4];
    int scale = hulls[h].scale, least = 3 * cells * cells / 2 * scale * scale;
    int whole = 0, largest = 0;

    UNROLL
    for (int d = 0; d < DIRECTIONS; d++)
      points[d] = unpack_key (get_direction (d), hulls[h].keys[d]);
    UNROLL
    for (int d = 1; d + 1 < DIRECTIONS; d++)
      whole += get_area (points[0], points[d], points[d + 1]);
    if (whole < least)
      continue;

    UNROLL
    for (int i = 0; i < DIRECTIONS / 2; i++) {
      int2 a = points[i], b = find_farthest (points, i);
      int2 c = points[i + DIRECTIONS / 2], d = find_farthest (points, i + DIRECTIONS / 2);
      int area = get_area (a, b, c) + get_area (c, d, a);
      if (area > largest) {
        largest = area;
        corners[0] = a, corners[1] = b, corners[2] = c, corners[3] = d;
      }
    }
    if (largest < least || 9 * (long) largest < 7 * (long) whole)
      continue;

    uint place = atomic_inc (&counts->quads);
    if (place >= atlas.capacity)
      continue;
    quads[place].scale = scale;
    UNROLL
    for (int i = 0; i < 4; i++) {
      quads[place].x[i] = corners[i].x + scale / 2;
      quads[place].y[i] = corners[i].y + scale / 2;
    }
  }
}
