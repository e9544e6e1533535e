/* A block is the samples that one run takes up in one plane. It crosses to and from memory in the
 * widest pieces that the device is quick with. Counts and indexes are constants once inlined. */

#if CPU_SHAPES

#define BLOCKS_AHEAD 32

/* An x86 CPU can write past its caches, and then need not read each line first. Such stores are
 * not ordered with others until a fence. */
#if EXCEEDS_CACHE && defined(__clang__) && defined(__x86_64__)
#define STREAMS 1
#endif

/* Whole, half or quarter vectors, at any address. */
#define BLOCK_OF(type)                                                                             \
  struct {                                                                                         \
    union {                                                                                        \
      PASTE (type, 16) run;                                                                        \
      type lane[16];                                                                               \
    } whole[4];                                                                                    \
    union {                                                                                        \
      PASTE (type, 8) run;                                                                         \
      type lane[8];                                                                                \
    } halved;                                                                                      \
    union {                                                                                        \
      PASTE (type, 4) run;                                                                         \
      type lane[4];                                                                                \
    } quartered;                                                                                   \
  }
typedef BLOCK_OF (InSample) InBlock;
typedef BLOCK_OF (OutSample) OutBlock;
#define SAMPLE_IN(block, i, count)                                                                 \
  (*((count) == 4   ? &block->quartered.lane[i]                                                    \
     : (count) == 8 ? &block->halved.lane[i]                                                       \
                    : &block->whole[(i) / 16].lane[(i) % 16]))

typedef PASTE (InSample, 16) In16;
typedef PASTE (InSample, 8) In8;
typedef PASTE (InSample, 4) In4;
typedef PASTE (OutSample, 16) Out16;
typedef PASTE (OutSample, 8) Out8;
typedef PASTE (OutSample, 4) Out4;
DEFINE_UNALIGNED (In16);
DEFINE_UNALIGNED (In8);
DEFINE_UNALIGNED (In4);
DEFINE_UNALIGNED (Out16);
DEFINE_UNALIGNED (Out8);
DEFINE_UNALIGNED (Out4);

INLINE bool
can_move_block (global const uchar *address, int bytes)
{
  return true;
}

INLINE void
load_block (InBlock *block, global const InSample *from, int count)
{
  PREFETCH (from, BLOCKS_AHEAD * count * IN_SIZE);
  if (count == 4)
    block->quartered.run = UNALIGNED (global, In4, from);
  if (count == 8)
    block->halved.run = UNALIGNED (global, In8, from);
  UNROLL
  for (int i = 0; i < 4; i++) {
    if (i < count / 16)
      block->whole[i].run = UNALIGNED (global, In16, from + 16 * i);
  }
}

INLINE InSample
get_sample (const InBlock *block, int i, int count)
{
  return SAMPLE_IN (block, i, count);
}

INLINE void
fill_block (OutBlock *block)
{
  block->quartered.run = ~(Out4) 0;
  block->halved.run = ~(Out8) 0;
  UNROLL
  for (int i = 0; i < 4; i++)
    block->whole[i].run = ~(Out16) 0;
}

INLINE void
set_sample (OutBlock *block, int i, int count, OutSample value)
{
  SAMPLE_IN (block, i, count) = value;
}

/* Stores no more than @room samples. */
INLINE void
store_block (const OutBlock *block, global OutSample *to, int count, int room)
{
  if (room < count) {
    /* A copy, since a variable index would force the block itself out of the registers. */
    OutBlock copy;
    copy.quartered.run = block->quartered.run;
    copy.halved.run = block->halved.run;
    UNROLL
    for (int i = 0; i < 4; i++)
      copy.whole[i].run = block->whole[i].run;
    _Pragma ("nounroll") for (int i = 0; i < room; i++) to[i] = SAMPLE_IN ((&copy), i, count);
    return;
  }

#if STREAMS
  if (count >= 16 && (size_t) to % sizeof (Out16) == 0) {
    UNROLL
    for (int i = 0; i < 4; i++) {
      if (i < count / 16)
        __builtin_nontemporal_store (block->whole[i].run, (global Out16 *) to + i);
    }
    return;
  }
#endif

  PREFETCH (to, BLOCKS_AHEAD * count * OUT_SIZE);
  if (count == 4)
    UNALIGNED (global, Out4, to) = block->quartered.run;
  if (count == 8)
    UNALIGNED (global, Out8, to) = block->halved.run;
  UNROLL
  for (int i = 0; i < 4; i++) {
    if (i < count / 16)
      UNALIGNED (global, Out16, to + 16 * i) = block->whole[i].run;
  }
}

#else

/* Aligned 32-bit words, taken apart with shifts. ALIGNED says that every block that starts at a
 * multiple of RUN is aligned for the widest piece that divides it. */
typedef struct {
  uint words[RUN * IN_SIZE];
} InBlock;

typedef struct {
  uint words[RUN * OUT_SIZE];
} OutBlock;

INLINE bool
is_aligned (global const void *address, int bytes, int unit)
{
  return (ALIGNED || (size_t) address % unit == 0) && bytes % unit == 0;
}

INLINE bool
can_move_block (global const uchar *address, int bytes)
{
  return ALIGNED || (size_t) address % min (bytes, 4) == 0;
}

INLINE void
load_block (InBlock *block, global const InSample *from, int count)
{
  const int bytes = count * IN_SIZE;
  uint *words = block->words;

  if (bytes < 4) {
    words[0] = bytes == 1 ? *(global const uchar *) from : *(global const ushort *) from;
  } else if (is_aligned (from, bytes, 16)) {
    UNROLL
    for (int i = 0; i < RUN * IN_SIZE; i += 4) {
      if (i < bytes / 4) {
        uint4 four = ((global const uint4 *) from)[i / 4];
        words[i] = four.x, words[i + 1] = four.y, words[i + 2] = four.z, words[i + 3] = four.w;
      }
    }
  } else if (is_aligned (from, bytes, 8)) {
    UNROLL
    for (int i = 0; i < RUN * IN_SIZE; i += 2) {
      if (i < bytes / 4) {
        uint2 pair = ((global const uint2 *) from)[i / 2];
        words[i] = pair.x, words[i + 1] = pair.y;
      }
    }
  } else {
    UNROLL
    for (int i = 0; i < RUN * IN_SIZE; i++) {
      if (i < bytes / 4)
        words[i] = ((global const uint *) from)[i];
    }
  }
}

INLINE InSample
get_sample (const InBlock *block, int i, int count)
{
#if IN_SIZE == 8
  return upsample (block->words[2 * i + 1], block->words[2 * i]);
#else
  return block->words[i * IN_SIZE / 4] >> (i * IN_SIZE % 4 * 8);
#endif
}

INLINE void
fill_block (OutBlock *block)
{
  UNROLL
  for (int i = 0; i < RUN * OUT_SIZE; i++)
    block->words[i] = ~0u;
}

INLINE void
set_sample (OutBlock *block, int i, int count, OutSample value)
{
#if OUT_SIZE == 8
  block->words[2 * i] = value;
  block->words[2 * i + 1] = value >> 32;
#else
  const int shift = i * OUT_SIZE % 4 * 8;
  uint *word = &block->words[i * OUT_SIZE / 4];
  *word = (*word & ~((uint) (OutSample) ~0u << shift)) | (uint) value << shift;
#endif
}

/* Stores no more than @room samples. */
INLINE void
store_block (const OutBlock *block, global OutSample *to, int count, int room)
{
  const int bytes = count * OUT_SIZE;
  const uint *words = block->words;

  if (room >= count && is_aligned (to, bytes, 16)) {
    UNROLL
    for (int i = 0; i < RUN * OUT_SIZE; i += 4) {
      if (i < bytes / 4)
        ((global uint4 *) to)[i / 4] = (uint4) (words[i], words[i + 1], words[i + 2], words[i + 3]);
    }
  } else if (room >= count && is_aligned (to, bytes, 8)) {
    UNROLL
    for (int i = 0; i < RUN * OUT_SIZE; i += 2) {
      if (i < bytes / 4)
        ((global uint2 *) to)[i / 2] = (uint2) (words[i], words[i + 1]);
    }
  } else if (OUT_SIZE >= 4 || (room >= count && is_aligned (to, bytes, 4))) {
    UNROLL
    for (int i = 0; i < RUN * OUT_SIZE; i++) {
      if (i < bytes / 4 && i * 4 < room * OUT_SIZE)
        ((global uint *) to)[i] = words[i];
    }
  } else {
    UNROLL
    for (int i = 0; i < 4 * RUN; i++) {
      if (i < count && i < room)
        to[i] = words[i * OUT_SIZE / 4] >> (i * OUT_SIZE % 4 * 8);
    }
  }
}

#endif
