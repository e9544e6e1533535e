/* Finds the dark shapes that could be a tag's border, and the four corners of each.
 *
 * fill_atlas() and mark_dark() make the picture that components.cl labels. list_shapes() then gives
 * each component of some size a hull, extend_hulls() finds its farthest pixels, and find_quads()
 * picks four of those. All but the last have an item for each tile. */

#include "kernels/groups.h"
#include "kernels/pixels/components_types.h"
#include "kernels/tags/tag_types.h"

#define TILE OCL_TAG_TILE
#define SHRINK OCL_TAG_SHRINK
#define DIRECTIONS OCL_TAG_DIRECTIONS

/* Gray levels. Where the picture varies less, nothing is dark. */
#define MIN_CONTRAST 8
/* A tile's least and greatest value, if it has no pixels. */
#define BLANK ((uchar2) (255, 0))
#define NO_HULL OCL_NO_COMPONENT

#define FOR_TILES(column)                                                                          \
  for (int column = get_global_id (0); column < atlas.columns; column += get_global_size (0))
/* The index, in the atlas, of the four pixels on this @line of a tile. */
#define WORD(column, line) (((int) get_global_id (1) * TILE + (line)) * atlas.columns + (column))

DEFINE_UNALIGNED (uchar4);

/* The part of the picture that a tile shows. */
typedef struct {
  int2 corner;
  int scale;
} Source;

INLINE Source
get_source (OclTagAtlas atlas, int column, int row)
{
  bool is_small = row >= atlas.small_row;
  int scale = is_small ? SHRINK : 1;

  return (Source){ (int2) (column - 1, row - (is_small ? atlas.small_row : 1)) * TILE * scale,
                   scale };
}

INLINE bool
is_blank (Source source, int2 size)
{
  return source.corner.x < 0 || source.corner.y < 0 || source.corner.x >= size.x ||
         source.corner.y >= size.y;
}

INLINE uchar4
load_four (global const uchar *row, int x, int width)
{
  if (CPU_SHAPES && x + 4 <= width)
    return UNALIGNED (global const, uchar4, row + x);
  return (uchar4) (row[min (x, width - 1)], row[min (x + 1, width - 1)],
                   row[min (x + 2, width - 1)], row[min (x + 3, width - 1)]);
}

/* Copies the picture, notes each tile's range of values, and empties the lists. */
ITEM_KERNEL
fill_atlas (PLANE_ARGS (gray), OclTagAtlas atlas, global uchar4 *restrict words,
            global uchar2 *restrict ranges, global OclTagCounts *counts)
{
  int row = get_global_id (1);

  if (get_global_id (0) == 0 && row == 0)
    counts->hulls = counts->quads = counts->readings = 0;

  FOR_TILES (column) {
    Source source = get_source (atlas, column, row);
    if (is_blank (source, (int2) (gray.width, gray.height))) {
      ranges[row * atlas.columns + column] = BLANK;
      continue;
    }

    uchar4 least = 255, greatest = 0;
    UNROLL
    for (int line = 0; line < TILE; line++) {
      int x = source.corner.x, y = source.corner.y + line * source.scale;
      uchar4 values;
      if (source.scale == 1) {
        values = load_four (PLANE_ROW (gray, min (y, gray.height - 1)), x, gray.width);
      } else {
        int4 a = 0, b = 0, c = 0;
        UNROLL
        for (int i = 0; i < SHRINK; i++) {
          global const uchar *pixels = PLANE_ROW (gray, min (y + i, gray.height - 1));
          a += convert_int4 (load_four (pixels, x, gray.width));
          b += convert_int4 (load_four (pixels, x + 4, gray.width));
          c += convert_int4 (load_four (pixels, x + 8, gray.width));
        }
        values = convert_uchar4 (
            ((int4) (a.xw, b.z, c.y) + (int4) (a.y, b.xw, c.z) + (int4) (a.z, b.y, c.xw)) /
            (SHRINK * SHRINK));
      }
      words[WORD (column, line)] = values;
      least = min (least, values);
      greatest = max (greatest, values);
    }
    ranges[row * atlas.columns + column] =
        (uchar2) (min (min (least.x, least.y), min (least.z, least.w)),
                  max (max (greatest.x, greatest.y), max (greatest.z, greatest.w)));
  }
}

/* Replaces each pixel with 1 if it is dark among the 3x3 tiles around it, and else with 0. */
ITEM_KERNEL
mark_dark (int2 size, OclTagAtlas atlas, global uchar4 *restrict words,
           global const uchar2 *restrict ranges)
{
  int row = get_global_id (1);

  FOR_TILES (column) {
    Source source = get_source (atlas, column, row);
    int least = BLANK.x, greatest = BLANK.y;

    if (!is_blank (source, size)) {
      UNROLL
      for (int i = 0; i < 9; i++) {
        uchar2 range = ranges[(row + i / 3 - 1) * atlas.columns + column + i % 3 - 1];
        least = min (least, (int) range.x);
        greatest = max (greatest, (int) range.y);
      }
    }

    /* The small copy's lower level keeps white paper light where a shadow falls across it. */
    int sixteenths = source.scale == 1 ? 8 : 5, contrast = greatest - least;
    int level = contrast >= MIN_CONTRAST ? least + (contrast * sixteenths + 15) / 16 : 0;
    int4 is_inside = source.corner.x + (int4) (0, 1, 2, 3) * source.scale < size.x;
    uchar4 levels = convert_uchar4 (is_inside & level);
    UNROLL
    for (int line = 0; line < TILE; line++) {
      uchar one = source.corner.y + line * source.scale < size.y;
      words[WORD (column, line)] = as_uchar4 (words[WORD (column, line)] < levels) & one;
    }
  }
}

/* A bit for each of a tile's pixels, at 8 * x + y: whether it is dark, and whether the pixels
 * beside it are not. */
typedef struct {
  uint dark, open_left, open_right, open_above, open_below;
} Tile;

INLINE Tile
load_tile (OclTagAtlas atlas, global const uchar4 *words, int column)
{
  uint dark = 0, left = 0, right = 0;

  UNROLL
  for (int line = 0; line < TILE; line++)
    dark |= as_uint (words[WORD (column, line)]) << line;
  if (!dark || column == 0 || get_global_id (1) == 0)
    return (Tile){ 0 };

  UNROLL
  for (int line = 0; line < TILE; line++) {
    left |= as_uint (words[WORD (column - 1, line)]) << line;
    right |= as_uint (words[WORD (column + 1, line)]) << line;
  }
  return (Tile){ dark, ~(dark << 8 | left >> 24), ~(dark >> 8 | right << 24),
                 ~(dark << 1 | as_uint (words[WORD (column, -1)])),
                 ~(dark >> 1 | as_uint (words[WORD (column, TILE)]) << 3) };
}

/* Takes one bit out of @pixels, and returns its number. */
INLINE int
take_bit (uint *pixels)
{
  int bit = 31 - clz (*pixels);

  *pixels ^= 1U << bit;
  return bit;
}

/* Replaces each component's size with the number of its hull. */
ITEM_KERNEL
list_shapes (OclTagAtlas atlas, global const uchar4 *words, global const uint *labels,
             global uint *sizes, global OclTagHull *hulls, global OclTagCounts *counts)
{
  FOR_TILES (column) {
    Tile tile = load_tile (atlas, words, column);

    for (uint firsts = tile.dark & tile.open_left & tile.open_above; firsts;) {
      int bit = take_bit (&firsts);
      uint index = WORD (column, bit % 8) * TILE + bit / 8;
      if (labels[index] != index)
        continue;

      uint hull = sizes[index] >= OCL_TAG_MIN_PIXELS ? atomic_inc (&counts->hulls) : NO_HULL;
      sizes[index] = hull;
      for (int d = 0; d < DIRECTIONS && hull < atlas.capacity; d++)
        hulls[hull].keys[d] = 0;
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

/* A key holds a pixel's distance along a direction above its x. Distances count from the far side
 * of the largest atlas, so they are positive and fit the other 17 bits. */
#define X_BITS 15
#define LARGEST_ATLAS ((int2) (16400, 21900))

INLINE int
get_bias (int2 direction)
{
  return max (-direction.x, 0) * LARGEST_ATLAS.x + max (-direction.y, 0) * LARGEST_ATLAS.y;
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
extend_hulls (OclTagAtlas atlas, global const uchar4 *words, global const uint *labels,
              global const uint *hull_numbers, global OclTagHull *hulls)
{
  FOR_TILES (column) {
    Tile tile = load_tile (atlas, words, column);
    const uint quadrants[] = { tile.open_right & tile.open_below, tile.open_left & tile.open_below,
                               tile.open_left & tile.open_above,
                               tile.open_right & tile.open_above };

    UNROLL
    for (int q = 0; q < 4; q++) {
      for (uint corners = tile.dark & quadrants[q]; corners;) {
        int bit = take_bit (&corners);
        int2 at = (int2) (column, get_global_id (1)) * TILE + (int2) (bit / 8, bit % 8);
        uint index = at.y * atlas.columns * TILE + at.x;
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
    int whole = 0, largest = 0, least = 3 * cells * cells / 2;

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
    UNROLL
    for (int i = 0; i < 4; i++) {
      Source source = get_source (atlas, corners[i].x / TILE, corners[i].y / TILE);
      int2 at = source.corner + corners[i] % TILE * source.scale + source.scale / 2;
      quads[place].x[i] = at.x;
      quads[place].y[i] = at.y;
      quads[place].scale = source.scale;
    }
  }
}
