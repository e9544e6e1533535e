/* Samples one channel of the input for a run of the output, by the method RESIZE. Rows and columns
 * here are those of the input after ORIENTATION has turned it. */

#define TRANSPOSES ((ORIENTATION & OCL_TRANSPOSE) != 0)

/* Output sample j lies at start + j * step in the input, with 32 fraction bits. */
typedef struct {
  long start, step;
} Axis;

#define ONE (1L << 32)

/* The samples along an axis that the picture touches. A crop's phase leaves others before them,
 * which must not be read. */
typedef struct {
  int first, last;
} Range;

/* What a run's samples have in common from row to row. */
typedef struct {
#if RESIZE == OCL_RESIZE_AREA
  long position[RUN];
  Range range;
#else
  /* The taps' samples; or with WORD_TAPS the words that hold them, and the bit where they start. */
  int left[RUN], right[RUN];
  LANES (uint) left_bit, right_bit;
  LANES (Real) fraction;
#endif
} Columns;

INLINE Real
weight (long fixed)
{
  return (int) (fixed >> 8) * (Real) 0x1p-24f;
}

INLINE Range
get_range (const Image *image, int channel, bool down)
{
  const bool is_y = down != TRANSPOSES;
  const int phase = is_y ? image->phase_y : image->phase_x;
  const int size = is_y ? image->height : image->width;
  const int subsampling = is_y ? SUB_Y (channel) : SUB_X (channel);
  Range range;

  range.first = phase >> subsampling;
  range.last = (phase + size - 1) >> subsampling;
  return range;
}

/* Clamps an index of the turned picture, and undoes the flip @flip if ORIENTATION has it. */
INLINE int
find_index (int index, Range range, int flip)
{
  index = clamp (index, range.first, range.last);
  return ORIENTATION & flip ? range.first + range.last - index : index;
}

INLINE global const uchar *
find_row (const Image *image, int channel, int index)
{
  index = find_index (index, get_range (image, channel, true), OCL_FLIP_Y);
  return TRANSPOSES ? plane_row (image, channel, 0) + index * STEP (channel) * IN_SIZE
                    : plane_row (image, channel, existing_row (image, channel, index));
}

/* Lane i is the output's sample (@x + i) >> @out_sub_x. */
INLINE void
find_columns (Columns *columns, const Image *image, int channel, Axis axis, int x, int out_sub_x)
{
  const Range range = get_range (image, channel, false);

  for (int i = 0; i < RUN; i++) {
    const long position = axis.start + ((x + i) >> out_sub_x) * axis.step;
#if RESIZE == OCL_RESIZE_AREA
    columns->position[i] = position;
    columns->range.first = range.first;
    columns->range.last = range.last;
#else
    int left = find_index (position >> 32, range, OCL_FLIP_X),
        right = find_index ((int) (position >> 32) + 1, range, OCL_FLIP_X);
    if (WORD_TAPS) {
      const int last_word = max ((range.last + 1) * STEP (channel) - 4, 0),
                left_word = min (left * STEP (channel), last_word);
      const int right_word =
          STEP (channel) <= 2 ? left_word : min (right * STEP (channel), last_word);
      columns->left_bit.lane[i] = 8 * (left * STEP (channel) - left_word);
      columns->right_bit.lane[i] = 8 * (right * STEP (channel) - right_word);
      left = left_word, right = right_word;
    }
    columns->left[i] = left;
    columns->right[i] = right;
    columns->fraction.lane[i] = weight (position & (ONE - 1));
#endif
  }
}

INLINE ValueRun
gather (const Image *image, global const uchar *row, int channel, const int indexes[RUN])
{
  LANES (InSample) lanes;

  FOR_LANES (i) {
#if TRANSPOSES
    const long down = (long) indexes[i] * image->strides[PLANE (channel)];
    lanes.lane[i] = ((global const InSample *) (row + down))[OFFSET (channel)];
#else
    lanes.lane[i] = ((global const InSample *) row)[indexes[i] * STEP (channel) + OFFSET (channel)];
#endif
  }
  return decode (lanes.run);
}

typedef RUN_OF (uint) Words;

/* With WORD_TAPS, the words last loaded from a row and the channel that they were loaded for. */
typedef struct {
  int channel;
  Words left, right;
} Taps;

#if RESIZE == OCL_RESIZE_BILINEAR && WORD_TAPS
DEFINE_UNALIGNED (uint);

/* Volatile keeps the loads apart. AVX-512's gather takes an AMD CPU far longer than they do. */
INLINE Words
gather_words (global const uchar *row, const int offsets[RUN])
{
  LANES (uint) words;

  PREFETCH (row + offsets[0], 256);
  FOR_LANES (i) {
    words.lane[i] = UNALIGNED (volatile global, uint, row + (uint) offsets[i]);
  }
  return words.run;
}

INLINE ValueRun
take_sample (Words words, int channel)
{
  return CONVERT (Real, REINTERPRET (int, words >> 8 * OFFSET (channel) & 255));
}

/* A CPU pays for each load of a gather. One word holds both taps, or all of a pixel's channels. */
INLINE ValueRun
interpolate_row (const Image *image, global const uchar *row, int channel, const Columns *columns,
                 Taps *taps)
{
  if (WITHOUT_OFFSET (channel) != WITHOUT_OFFSET (taps->channel)) {
    taps->channel = channel;
    taps->left = gather_words (row, columns->left);
    taps->right = STEP (channel) <= 2 ? taps->left : gather_words (row, columns->right);
  }

  const ValueRun l = take_sample (taps->left >> columns->left_bit.run, channel),
                 r = take_sample (taps->right >> columns->right_bit.run, channel);

  return l + (r - l) * columns->fraction.run;
}
#elif RESIZE == OCL_RESIZE_BILINEAR
INLINE ValueRun
interpolate_row (const Image *image, global const uchar *row, int channel, const Columns *columns,
                 Taps *taps)
{
  ValueRun l = gather (image, row, channel, columns->left),
           r = gather (image, row, channel, columns->right);
  return l + (r - l) * columns->fraction.run;
}
#elif RESIZE == OCL_RESIZE_AREA
/* How much of input sample @index lies in [@position, @position + @step). */
INLINE long
overlap (long position, long step, long index)
{
  return min (position + step, (index + 1) * ONE) - max (position, index * ONE);
}

INLINE ValueRun
sum_row (const Image *image, global const uchar *row, int channel, const Columns *columns,
         long step)
{
  ValueRun sum = 0;

  for (int tap = 0; tap <= (step + ONE - 2) >> 32; tap++) {
    LANES (Real) weights;
    int indexes[RUN];
    FOR_LANES (i) {
      int index = (columns->position[i] >> 32) + tap;
      weights.lane[i] = weight (max (overlap (columns->position[i], step, index), 0L));
      indexes[i] = find_index (index, columns->range, OCL_FLIP_X);
    }
    /* An infinite sample past the end must not turn the sum into NaN. */
    sum = weights.run > (Real) 0 ? sum + weights.run * gather (image, row, channel, indexes) : sum;
  }
  return sum;
}
#endif

/* The two rows that a run's last samples lay between, already interpolated across. A CPU walks down
 * the output, and often needs one or both of them again. */
typedef struct {
  int top;
  ValueRun above[4], below[4];
} RowPair;

#define NO_ROW (INT_MIN / 2)

/* Samples the channels that have the subsampling @chroma. @axes are across and down, and @y is the
 * output's row of samples. */
INLINE void
sample_channels (const Image *image, int chroma, const Columns *columns, const Axis axes[2],
                 Real area_scale, int y, RowPair *pair, ValueRun sampled[4])
{
#define FOR_SAMPLED(c)                                                                             \
  FOR_CHANNELS (c)                                                                                 \
    if (IN_CHANNEL (c) && (SUB_X (IN_CHANNEL (c)) > 0) == chroma)

  const long position = axes[1].start + y * axes[1].step;
  const int top = position >> 32;

#if RESIZE == OCL_RESIZE_NEAREST
  FOR_SAMPLED (c) {
    sampled[c] =
        gather (image, find_row (image, IN_CHANNEL (c), top), IN_CHANNEL (c), columns->left);
  }
#elif RESIZE == OCL_RESIZE_BILINEAR
  const int advance = CPU_SHAPES ? top - pair->top : 2;
  Taps above = { 0 }, below = { 0 };

  if (advance != 0) {
    FOR_SAMPLED (c) {
      const int channel = IN_CHANNEL (c);
      pair->above[c] = advance == 1 ? pair->below[c]
                                    : interpolate_row (image, find_row (image, channel, top),
                                                       channel, columns, &above);
      pair->below[c] =
          interpolate_row (image, find_row (image, channel, top + 1), channel, columns, &below);
    }
  }
  pair->top = top;
  FOR_SAMPLED (c) {
    sampled[c] = pair->above[c] + (pair->below[c] - pair->above[c]) * weight (position & (ONE - 1));
  }
#else
  FOR_SAMPLED (c) {
    ValueRun sum = 0;
    for (int row = top; overlap (position, axes[1].step, row) > 0; row++) {
      const Real share = weight (overlap (position, axes[1].step, row));
      if (share > 0)
        sum += share * sum_row (image, find_row (image, IN_CHANNEL (c), row), IN_CHANNEL (c),
                                columns, axes[0].step);
    }
    sampled[c] = sum * area_scale;
  }
#endif
}
