/* Loads and stores the layers of warp_types.h. A word holds one pixel's bytes of a layer;
 * whatever lies above them is ignored. SAMPLE_SIZE, BITS, SHIFT and SWAP describe the samples, and
 * ALIGNED says that a layer of 2 or 4 bytes lies at multiples of its size. */
#pragma once

#include "kernels/runs.h"
#include "kernels/warp/warp_types.h"

typedef RUN_OF (uint) Words;

#define STEP OCL_WARP_LAYER_STEP
#define SIZE OCL_WARP_LAYER_SIZE
#define SAMPLE_BITS (8 * SAMPLE_SIZE)
#define FOR_SAMPLES(s, layer)                                                                      \
  UNROLL                                                                                           \
  for (int s = 0; s < 4 / SAMPLE_SIZE; s++)                                                        \
    if (s < SIZE (layer) / SAMPLE_SIZE)

DEFINE_UNALIGNED (ushort);
DEFINE_UNALIGNED (uint);

/* On a CPU, volatile keeps the loads apart. AVX-512's gather takes an AMD CPU far longer. */
INLINE uint
load_word (global const uchar *from, int size)
{
#if CPU_SHAPES
  return size == 1   ? *(volatile global const uchar *) from
         : size == 2 ? UNALIGNED (volatile global, ushort, from)
         : size == 3 ? UNALIGNED (volatile global, ushort, from) | from[2] << 16
                     : UNALIGNED (volatile global, uint, from);
#else
  if (ALIGNED && size == 2)
    return *(global const ushort *) from;
  if (ALIGNED && size == 4)
    return *(global const uint *) from;

  uint word = 0;
  UNROLL
  for (int i = 0; i < 4; i++)
    word |= i < size ? (uint) from[i] << 8 * i : 0;
  return word;
#endif
}

INLINE Words
gather (global const uchar *plane, Words offsets, int size)
{
  LANES (uint) from = { offsets }, words;

  FOR_LANES (i) {
    words.lane[i] = load_word (plane + from.lane[i], size);
  }
  return words.run;
}

/* A CPU pays for each load of a gather, so it takes 4 bytes and finds several taps in them. That
 * reads up to this many pixels past the last tap. */
#define OVERREAD (CPU_SHAPES ? 3 : 0)

/* The @count pixels that start at each offset. */
INLINE void
gather_row (global const uchar *plane, Words offsets, int layer, Words *taps, int count)
{
  const int per_load = CPU_SHAPES ? (4 - SIZE (layer)) / STEP (layer) + 1 : 1;
  Words loaded = 0;

  UNROLL
  for (int i = 0; i < count; i++) {
    if (i % per_load == 0)
      loaded = gather (plane + i * STEP (layer), offsets, CPU_SHAPES ? 4 : SIZE (layer));
    taps[i] = loaded >> 8 * STEP (layer) * (i % per_load);
  }
}

INLINE void
store_word (global uchar *to, int size, uint word)
{
  if (ALIGNED && size == 2) {
    *(global ushort *) to = word;
  } else if (ALIGNED && size == 4) {
    *(global uint *) to = word;
  } else {
    UNROLL
    for (int i = 0; i < 4; i++) {
      if (i < size)
        to[i] = word >> 8 * i;
    }
  }
}

#if CPU_SHAPES
DEFINE_UNALIGNED (uchar16);
DEFINE_UNALIGNED (ushort16);
DEFINE_UNALIGNED (uint16);

#define STORE_PREFETCH_BYTES 1024

/* Whether a run of the layer is one vector in memory. */
INLINE bool
is_dense (int layer)
{
  return STEP (layer) == SIZE (layer) && SIZE (layer) != 3;
}

INLINE Words
load_run (global const uchar *from, int layer)
{
  return SIZE (layer) == 1   ? CONVERT (uint, UNALIGNED (global, uchar16, from))
         : SIZE (layer) == 2 ? CONVERT (uint, UNALIGNED (global, ushort16, from))
                             : UNALIGNED (global, uint16, from);
}
#endif

/* Stores the lanes that fall on the first @room pixels. */
INLINE void
store_run (global uchar *to, int layer, Words words, int room)
{
#if CPU_SHAPES
  if (room >= RUN && is_dense (layer)) {
    PREFETCH (to, STORE_PREFETCH_BYTES);
    if (SIZE (layer) == 1)
      UNALIGNED (global, uchar16, to) = CONVERT (uchar, words);
    else if (SIZE (layer) == 2)
      UNALIGNED (global, ushort16, to) = CONVERT (ushort, words);
    else
      UNALIGNED (global, uint16, to) = words;
    return;
  }
#endif

  LANES (uint) lanes = { words };
  FOR_LANES (i) {
    if (i * LANE_STEP < room)
      store_word (to + i * LANE_STEP * STEP (layer), SIZE (layer), lanes.lane[i]);
  }
}

INLINE Words
swap_bytes (Words samples)
{
  return SWAP ? (samples & 0xff) << 8 | (samples >> 8 & 0xff) : samples;
}

/* The value of sample number @s. */
INLINE Words
unpack (Words words, int s)
{
  return swap_bytes (words >> SAMPLE_BITS * s) >> SHIFT & ((1 << BITS) - 1);
}

INLINE Words
pack (Words values, int s)
{
  return swap_bytes (values << SHIFT) << SAMPLE_BITS * s;
}

INLINE Words
clear_unused_bits (Words words, int layer)
{
  Words result = 0;

  FOR_SAMPLES (s, layer)
  result |= pack (unpack (words, s), s);
  return result;
}
