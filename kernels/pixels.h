/* Loads and stores runs of pixels in any format. opencl/ops/pixels.c gives the formats as options:
 * IN_SIZE is the bytes of a sample and IN_0 to IN_3 are the channels, and likewise for OUT. In a
 * run, a subsampled channel has a lane for each pixel: loads repeat, stores take the first.
 *
 * WHOLE_RUNS says that every run is ALIGNED and inside the images. That leaves no branch between
 * an item's loads, so a GPU has them all under way at once. */

#include "kernels/common.h"
#include "kernels/image.h"
#include "kernels/runs.h"

#define RAW_1 uchar
#define RAW_2 ushort
#define RAW_4 uint
#define RAW_8 ulong
#define SIGNED_1 char
#define SIGNED_2 short
#define SIGNED_4 int
#define SIGNED_8 long

#define InSample PASTE (RAW_, IN_SIZE)
#define OutSample PASTE (RAW_, OUT_SIZE)
#define InRun RUN_OF (InSample)
#define OutRun RUN_OF (OutSample)

/* An OclChannel, packed; 0 is none. */
#define PLANE(channel) ((channel) &3)
#define OFFSET(channel) ((channel) >> 2 & 7)
#define WITHOUT_OFFSET(channel) ((channel) & ~(7 << 2))
#define STEP(channel) ((channel) >> 5 & 7)
#define SUB_X(channel) ((channel) >> 8 & 3)
#define SUB_Y(channel) ((channel) >> 10 & 3)
#define IN_CHANNEL(c) ((c) == 0 ? IN_0 : (c) == 1 ? IN_1 : (c) == 2 ? IN_2 : IN_3)
#define OUT_CHANNEL(c) ((c) == 0 ? OUT_0 : (c) == 1 ? OUT_1 : (c) == 2 ? OUT_2 : OUT_3)
#define FOR_CHANNELS(c)                                                                            \
  UNROLL                                                                                           \
  for (int c = 0; c < 4; c++)

/* The samples that a run takes up in a channel's plane. */
#define RUN_SAMPLES(channel) ((RUN >> SUB_X (channel)) * STEP (channel))

/* The rows and runs of this item, as ocl_pixels_specialize() assigns them. On a CPU an item has
 * whole rows. */
#define FOR_ROWS(y, image, step)                                                                   \
  for (int y = get_global_id (1) * ROWS, y##_end = min (y + ROWS, image.height); y < y##_end;      \
       y += (step))
#define FOR_RUNS(x, image)                                                                         \
  for (int x = get_global_id (0) * RUN, x##_once = 1; x < image.width && x##_once;                 \
       x += RUN, x##_once = CPU_SHAPES)

INLINE global uchar *
plane_row (const Image *image, int channel, int row)
{
  return image->planes[PLANE (channel)] + (long) row * image->strides[PLANE (channel)];
}

/* A field of an interlaced frame can be one chroma row short. The row before it stands in. */
#ifndef SHORT_CHROMA
#define SHORT_CHROMA 0
#endif

INLINE int
existing_row (const Image *image, int channel, int row)
{
  const int last = (image->phase_y + image->height - 1) >> SUB_Y (channel);
  return SHORT_CHROMA && SUB_Y (channel) ? min (row, last - 1) : row;
}

#include "kernels/blocks.h"

INLINE InRun
gather_channel (global const InSample *row, int channel, int x, const Image *image)
{
  LANES (InSample) lanes;

  for (int i = 0; i < RUN; i++) {
    int column = (clamp (x + i, 0, image->width - 1) + image->phase_x) >> SUB_X (channel);
    lanes.lane[i] = row[column * STEP (channel) + OFFSET (channel)];
  }
  return lanes.run;
}

/* Columns outside the image repeat its edge. */
INLINE void
load_pixels (const Image *image, int x, int y, InRun pixels[4])
{
  const uint start = x + (ALIGNED ? 0 : image->phase_x);
  bool whole =
      x >= 0 && x + RUN <= image->width && start % (ALIGNED ? RUN : 1 << SUB_X (IN_0 | IN_1)) == 0;
  global const InSample *rows[4];

  FOR_CHANNELS (c) {
    pixels[c] = 0;
    const int row = (y + image->phase_y) >> SUB_Y (IN_CHANNEL (c));
    rows[c] = (global const InSample *) plane_row (image, IN_CHANNEL (c),
                                                   existing_row (image, IN_CHANNEL (c), row));
    if (IN_CHANNEL (c))
      whole = whole &&
              can_move_block ((global const uchar *) (rows[c] + (start >> SUB_X (IN_CHANNEL (c))) *
                                                                    STEP (IN_CHANNEL (c))),
                              RUN_SAMPLES (IN_CHANNEL (c)) * IN_SIZE);
  }

  if (!WHOLE_RUNS && !whole) {
    FOR_CHANNELS (c) {
      if (IN_CHANNEL (c))
        pixels[c] = gather_channel (rows[c], IN_CHANNEL (c), x, image);
    }
    return;
  }

  UNROLL
  for (int plane = 0; plane < 4; plane++) {
    InBlock block;
    bool loaded = false;
    FOR_CHANNELS (c) {
      const int channel = IN_CHANNEL (c);
      if (!channel || PLANE (channel) != plane)
        continue;
      if (!loaded)
        load_block (&block, rows[c] + (start >> SUB_X (channel)) * STEP (channel),
                    RUN_SAMPLES (channel));
      loaded = true;

      LANES (InSample) lanes;
      FOR_LANES (i) {
        lanes.lane[i] =
            get_sample (&block, (i >> SUB_X (channel)) * STEP (channel) + OFFSET (channel),
                        RUN_SAMPLES (channel));
      }
      pixels[c] = lanes.run;
    }
  }
}

#define OUT_IS_PACKED_BYTES (OUT_SIZE == 1 && STEP (OUT_0) >= 3)

#if CPU_SHAPES && OUT_IS_PACKED_BYTES
typedef uint16 PixelWords;
DEFINE_UNALIGNED (PixelWords);

/* A word a pixel, made by shifts, takes a CPU half the instructions that shuffling bytes does. */
INLINE uint16
pack_words (const OutRun pixels[4])
{
  uint16 words = 0;
  uint padding = ~0u;

  FOR_CHANNELS (c) {
    if (OUT_CHANNEL (c)) {
      words |= CONVERT (uint, pixels[c]) << 8 * OFFSET (OUT_CHANNEL (c));
      padding &= ~(0xffu << 8 * OFFSET (OUT_CHANNEL (c)));
    }
  }
  return STEP (OUT_0) == 4 ? words | padding : words;
}

INLINE void
pack_pixels (OutBlock *block, const OutRun pixels[4])
{
  const uint16 words = pack_words (pixels);

  if (STEP (OUT_0) == 4) {
    UNROLL
    for (int i = 0; i < 4; i++)
      block->whole[i].run = as_uchar16 (i == 0   ? words.lo.lo
                                        : i == 1 ? words.lo.hi
                                        : i == 2 ? words.hi.lo
                                                 : words.hi.hi);
  } else {
    const uchar16 a = as_uchar16 (words.lo.lo), b = as_uchar16 (words.lo.hi),
                  c = as_uchar16 (words.hi.lo), d = as_uchar16 (words.hi.hi);
    block->whole[0].run = (uchar16) (a.s01245689, a.sacde, b.s0124);
    block->whole[1].run = (uchar16) (b.s5689acde, c.s01245689);
    block->whole[2].run = (uchar16) (c.sacde, d.s0124, d.s5689acde);
  }
}
#endif

/* @x is a multiple of RUN. Rows that a subsampled plane does not have are left out. */
INLINE void
store_pixels (const Image *image, int x, int y, const OutRun pixels[4])
{
#if CPU_SHAPES && OUT_IS_PACKED_BYTES && STEP(OUT_0) == 4 && !STREAMS
  /* Through a block, these would be stored in many small pieces. */
  if (x + RUN <= image->width) {
    global uchar *to = plane_row (image, OUT_0, y) + 4 * x;
    PREFETCH (to, BLOCKS_AHEAD * 4 * RUN);
    UNALIGNED (global, PixelWords, to) = pack_words (pixels);
    return;
  }
#endif

  UNROLL
  for (int plane = 0; plane < 4; plane++) {
    OutBlock block;
    int coarsest = 0;

    fill_block (&block);
    FOR_CHANNELS (c) {
      const int channel = OUT_CHANNEL (c);
      if (!channel || PLANE (channel) != plane)
        continue;
      coarsest = SUB_X (channel) >= SUB_X (coarsest) ? channel : coarsest;

      LANES (OutSample) lanes = { pixels[c] };
      FOR_LANES (i) {
        if (i % (1 << SUB_X (channel)) == 0)
          set_sample (&block, (i >> SUB_X (channel)) * STEP (channel) + OFFSET (channel),
                      RUN_SAMPLES (channel), lanes.lane[i]);
      }
    }
#if CPU_SHAPES && OUT_IS_PACKED_BYTES
    pack_pixels (&block, pixels);
#endif

    if (coarsest && y % (1 << SUB_Y (coarsest)) == 0) {
      global OutSample *row =
          (global OutSample *) plane_row (image, coarsest, y >> SUB_Y (coarsest));
      int room = WHOLE_RUNS ? 4 * RUN
                            : (((image->width - 1 - x) >> SUB_X (coarsest)) + 1) * STEP (coarsest);
      store_block (&block, row + (x >> SUB_X (coarsest)) * STEP (coarsest), RUN_SAMPLES (coarsest),
                   room);
    }
  }
#if STREAMS
  if (x + RUN >= image->width)
    __builtin_ia32_sfence ();
#endif
}

/* Each lane from @chosen where @condition, an int run, is true, else from @other. */
#define CHOOSE_SAMPLES(condition, chosen, other)                                                   \
  (CONVERT (PASTE (SIGNED_, OUT_SIZE), condition) ? (chosen) : (other))
