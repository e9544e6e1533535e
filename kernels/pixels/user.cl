/* Runs a user's function on every pixel. opencl/ops/pixels/usersource.c appends that function, and
 * gst_cl_call_process(). The input and the output have the same format.
 *
 * WORD_PIXELS says that each pixel of the input is one aligned 32-bit word. WHOLE_CHROMA says
 * that the input starts on a chroma sample and the output's height is a whole number of them. With
 * INTERLACED, the output is one field of the frame. */

#include "kernels/pixels.h"
#include "kernels/pixels/user_types.h"
#include "kernels/values.h"

#define OUT_SUB_X SUB_X (OUT_1)
#define OUT_SUB_Y SUB_Y (OUT_1)

/* The user may change width and height, so pixel() relies on the image alone. */
typedef struct {
  int width, height;
  Image gst_cl_image;
  int gst_cl_left, gst_cl_top; /* The run's first pixel, which starts a chroma sample. */
  bool gst_cl_is_inner; /* Then gst_cl_left is the pixel at work, at least RUN from both edges. */
} Input;

INLINE float4 gst_cl_call_process (Input in, const OclUserNumbers *numbers, int x, int y);

/* The index of the sample that covers pixel @i, which may lie outside. */
INLINE int
find_index (int i, int origin, int size, int phase, int subsampling)
{
  if (!WHOLE_CHROMA || !subsampling)
    return (clamp (i, 0, size - 1) + (OUT_SUB_X && !WHOLE_CHROMA ? phase : 0)) >> subsampling;

  /* Both branches give the same index. For a neighbour at a constant distance, the first lets the
   * compiler see which pixels share a sample, and load that only once. */
  const int distance = (uint) i - origin;
  const int index = distance > -32 && distance < 32
                        ? (origin >> subsampling) + (distance >> subsampling)
                        : i >> subsampling;
  return clamp (index, 0, (size - 1) >> subsampling);
}

INLINE int
find_row (const Image *image, int channel, int y, int top)
{
  const int row = find_index (y, top, image->height, image->phase_y, SUB_Y (channel));
  if (!INTERLACED || !SUB_Y (channel))
    return row;

  /* Chroma rows alternate between the fields, and the bottom field may lack its last one. */
  const int field_row = (row & ~1) | (clamp (y, 0, image->height - 1) & 1);
  return field_row > (image->height - 1) >> SUB_Y (channel) ? field_row - 2 : field_row;
}

INLINE float4
pixel (Input in, int x, int y)
{
  const Image *image = &in.gst_cl_image;
  LANES (InSample) samples = { 0 };
  /* For a neighbour at a constant distance, the compiler drops this test and the clamping. */
  const bool is_inside = in.gst_cl_is_inner && (uint) x - in.gst_cl_left + RUN <= 2 * RUN;

#if NATIVE_CLANG && WORD_PIXELS
  global const uchar4 *words =
      (global const uchar4 *) plane_row (image, IN_0, find_row (image, IN_0, y, 0));
  const uchar4 bytes = words[is_inside ? x : clamp (x, 0, image->width - 1)];
  const float4 word = __builtin_convertvector(__builtin_convertvector(bytes, int4), float4);
  return (float4) (word[OFFSET (IN_0)], word[OFFSET (IN_1)], word[OFFSET (IN_2)],
                   IN_3 ? word[OFFSET (IN_3)] : 0);
#endif
  FOR_CHANNELS (c) {
    const int channel = IN_CHANNEL (c);
    if (!channel)
      continue;

    global const uchar *line =
        plane_row (image, channel, find_row (image, channel, y, in.gst_cl_top));
    const uint column =
        is_inside ? x
                  : find_index (x, in.gst_cl_left, image->width, image->phase_x, SUB_X (channel));
    if (WORD_PIXELS)
      samples.lane[c] = ((global const uint *) line)[column] >> 8 * OFFSET (channel);
    else
      samples.lane[c] =
          ((global const InSample *) line)[column * STEP (channel) + OFFSET (channel)];
  }
  return convert_float4 (decode (samples.run).s0123);
}

/* Lanes past the right edge repeat the last pixel, so the user sees no coordinate outside. */
INLINE void
process_run (Input in, const OclUserNumbers *numbers, int x, int y, ValueRun values[4])
{
  LANES (Real) lanes[4];

  /* Sixteen more copies of the user's function would take a CPU's compiler too long. */
#if !CPU_SHAPES
  UNROLL
#endif
  for (int i = 0; i < RUN; i++) {
    const float4 result =
        gst_cl_call_process (in, numbers, WHOLE_RUNS ? x + i : min (x + i, in.width - 1), y);
    lanes[0].lane[i] = result.x;
    lanes[1].lane[i] = result.y;
    lanes[2].lane[i] = result.z;
    lanes[3].lane[i] = result.w;
  }
  FOR_CHANNELS (c) {
    values[c] = lanes[c].run;
  }
}

INLINE void
store_run (const Image *out, int x, int y, const ValueRun values[4])
{
  OutRun samples[4];

  FOR_CHANNELS (c) {
    samples[c] = encode (values[c]);
  }
  store_pixels (out, x, y, samples);
}

#if NATIVE_CLANG && OUT_IS_PACKED_BYTES
/* For a run that is at least RUN pixels from both edges. Its results stay interleaved, as the
 * output is, so nothing moves between lanes. Unrolling lets neighbours share their loads. */
INLINE void
process_inner_run (Input in, const OclUserNumbers *numbers, Image out, int x, int y)
{
  union {
    float4 pixels[RUN];
    ValueRun runs[4];
  } results;
  union {
    OutRun runs[4];
    uint16 words;
  } encoded;
  OutRun samples[4];

  PREFETCH (plane_row (&in.gst_cl_image, IN_0, y) + x * STEP (IN_0),
            BLOCKS_AHEAD * RUN_SAMPLES (IN_0));
  in.gst_cl_is_inner = true;
  FOR_LANES (i) {
    in.gst_cl_left = x + i;
    results.pixels[i] = gst_cl_call_process (in, numbers, x + i, y);
  }
  UNROLL
  for (int i = 0; i < 4; i++)
    encoded.runs[i] = encode (results.runs[i]);
  FOR_CHANNELS (c) {
    samples[c] = CONVERT (uchar, encoded.words >> 8 * c);
  }
  /* This tells the compiler that the whole run fits. */
  out.width = x + 2 * RUN;
  store_pixels (&out, x, y, samples);
}
#endif

/* Leaves each chroma sample's mean in its first lane. @columns are sums over its rows. */
INLINE ValueRun
average (ValueRun columns)
{
  LANES (Real) lanes = { columns };

  FOR_LANES (i) {
    if (i % (1 << OUT_SUB_X) != 0)
      lanes.lane[i >> OUT_SUB_X << OUT_SUB_X] += lanes.lane[i];
  }
  return lanes.run * ((Real) 1 / (1 << (OUT_SUB_X + OUT_SUB_Y)));
}

kernel void
gst_cl_run_user (IMAGE_ARGS (in), IMAGE_ARGS (out), OclUserNumbers numbers, int parity)
{
  const Image out = IMAGE (out);
  Input in = { in_layout.width, in_layout.height, IMAGE (in) };

  FOR_ROWS (y, out, 1 << OUT_SUB_Y) {
    FOR_RUNS (x, out) {
#if NATIVE_CLANG && OUT_IS_PACKED_BYTES
      if (x >= RUN && x + 2 * RUN <= out.width) {
        process_inner_run (in, &numbers, out, x, y);
        continue;
      }
#endif
      ValueRun values[4];

      in.gst_cl_left = x;
      in.gst_cl_top = INTERLACED ? 2 * y : y;
      process_run (in, &numbers, x, INTERLACED ? 2 * y + parity : y, values);
      UNROLL
      for (int n = 1; n < 1 << OUT_SUB_Y; n++) {
        const int row = WHOLE_CHROMA ? y + n : min (y + n, out.height - 1);
        ValueRun below[4];

        process_run (in, &numbers, x, INTERLACED ? 2 * row + parity : row, below);
        if (WHOLE_CHROMA || y + n < out.height)
          store_run (&out, x, y | n, below);
        values[1] += below[1], values[2] += below[2];
      }
      if (OUT_SUB_X)
        values[1] = average (values[1]), values[2] = average (values[2]);
      store_run (&out, x, y, values);
    }
  }
}
