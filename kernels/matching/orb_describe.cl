/* Gives each chosen candidate its angle and its descriptor. A group takes one at a time, and blurs
 * only the patch around it, which is far less work than blurring the pyramid. All arithmetic is in
 * integers, so that it is the same on every device. */

#include "kernels/groups.h"
#include "kernels/matching/orb_levels.h"
#include "kernels/matching/orb_pattern.h"

#if CPU_SHAPES
#define RUN 16
#else
#define RUN 1
#endif
#include "kernels/runs.h"

#define DISC_RADIUS 15
/* However it is turned, the pattern stays within REACH of its centre. The blur reads further. */
#define REACH 18
#define BLUR_RADIUS 3
#define RADIUS (REACH + BLUR_RADIUS)
#define PATCH_SIDE (2 * RADIUS + 1)
#define BLURRED_SIDE (2 * REACH + 1)
#define RUNS_ACROSS ((PATCH_SIDE + RUN - 1) / RUN)
#define STRIDE (RUNS_ACROSS * RUN)

#define BITS 256
#define TURNS 20
/* Directions have 24 fraction bits. This is 1 over the factor by which all turns stretch one. */
#define UNIT 10188014
#define DEGREE (1 << 20)

typedef RUN_OF (uchar) Pixels;
typedef RUN_OF (ushort) Shorts;
typedef RUN_OF (int) Ints;

#if CPU_SHAPES
DEFINE_UNALIGNED (Pixels);
DEFINE_UNALIGNED (Shorts);
#define AT(space, type, pointer) UNALIGNED (space, type, pointer)
#else
#define AT(space, type, pointer) (*(pointer))
#endif

static constant int pattern[4 * BITS] __attribute__ ((aligned (16))) = { ORB_PATTERN };
static constant int disc_half_widths[DISC_RADIUS + 1] = { 15, 15, 15, 15, 14, 14, 14, 13,
                                                          13, 12, 11, 10, 9,  8,  6,  3 };
/* The angle of each turn: atan (2^-i), in units of 1 / DEGREE. */
static constant int turn_angles[TURNS] = { 47185920, 27855475, 14718068, 7471121, 3750058,
                                           1876857,  938658,   469357,   234682,  117342,
                                           58671,    29335,    14668,    7334,    3667,
                                           1833,     917,      458,      229,     115 };

/* A Gaussian of sigma 2 whose weights add up to 256. */
#define BLUR(type, tap)                                                                            \
  ((type) 18 * (tap (0) + tap (6)) + (type) 34 * (tap (1) + tap (5)) +                             \
   (type) 48 * (tap (2) + tap (4)) + (type) 56 * tap (3))

/* Only points that another element found can be near enough to the edge to need the border. */
INLINE void
load_patch (Picture picture, int left, int top, local uchar *patch)
{
  if (min (left, top) >= 0 && left + STRIDE <= picture.width &&
      top + PATCH_SIDE <= picture.height) {
    FOR_SHARE (i, PATCH_SIDE * RUNS_ACROSS) {
      AT (local, Pixels, patch + i * RUN) =
          AT (global const, Pixels,
              get_pixel (picture, left + i % RUNS_ACROSS * RUN, top + i / RUNS_ACROSS));
    }
  } else {
    FOR_SHARE (i, PATCH_SIDE * STRIDE) {
      patch[i] = *get_pixel (picture, border_index (left + i % STRIDE, picture.width, REFLECT_101),
                             border_index (top + i / STRIDE, picture.height, REFLECT_101));
    }
  }
}

/* A patch's rows lie far apart, so a CPU would wait for each in turn. */
INLINE void
prefetch_patch (Picture picture, ulong candidate)
{
  for (int y = -RADIUS; y <= RADIUS; y++) {
    PREFETCH (get_pixel (picture, OCL_ORB_X (candidate), OCL_ORB_Y (candidate) + y), -RADIUS);
    PREFETCH (get_pixel (picture, OCL_ORB_X (candidate), OCL_ORB_Y (candidate) + y),
              STRIDE - RADIUS - 1);
  }
}

/* Adds this item's columns of the disc to the first moments of the brightness. */
INLINE void
add_moments (local const uchar *patch, local int *moments)
{
  FOR_SHARE (i, (2 * DISC_RADIUS + RUN) / RUN) {
    const int left = i * RUN - DISC_RADIUS;
    const Ints x = left + LANE_NUMBERS, distance = x < 0 ? -x : x;
    Ints sum = 0, down = 0;

    UNROLL
    for (int y = -DISC_RADIUS; y <= DISC_RADIUS; y++) {
      const Ints pixels =
          CONVERT (int, AT (local const, Pixels, patch + (RADIUS + y) * STRIDE + RADIUS + left));
      const Ints inside = distance <= disc_half_widths[y < 0 ? -y : y] ? pixels : 0;
      sum += inside;
      down += inside * y;
    }

    const LANES (int) across_lanes = { sum * x }, down_lanes = { down };
    int2 total = 0;
    FOR_LANES (lane) {
      total += (int2) (across_lanes.lane[lane], down_lanes.lane[lane]);
    }
    atomic_add (&moments[0], total.x);
    atomic_add (&moments[1], total.y);
  }
}

/* The cosine, the sine and the angle of a vector, by CORDIC: ever smaller turns bring the vector
 * onto the x axis, while the opposite turns take a unit vector to its direction. */
INLINE int4
find_direction (int across, int down)
{
  const int side = across < 0 ? -1 : 1;
  long x = (long) (side * across) * DEGREE, y = (long) (side * down) * DEGREE;
  int cosine = side * UNIT, sine = 0, angle = across < 0 ? 180 * DEGREE : 360 * DEGREE;

  if (across == 0 && down == 0)
    return (int4) (1 << 24, 0, 0, 0);

  UNROLL
  for (int i = 0; i < TURNS; i++) {
    const int way = y < 0 ? -1 : 1, old_cosine = cosine;
    const long old_x = x;

    x += way * (y >> i);
    y -= way * (old_x >> i);
    cosine -= way * (sine >> i);
    sine += way * (old_cosine >> i);
    angle += way * turn_angles[i];
  }
  return (int4) (cosine, sine, ((angle + 2048) >> 12) % (360 << OCL_ORB_FRACTION_BITS), 0);
}

INLINE void
blur_down (local const uchar *patch, local ushort *columns)
{
#define BELOW(n) CONVERT (ushort, AT (local const, Pixels, patch + i * RUN + (n) *STRIDE))
  FOR_SHARE (i, BLURRED_SIDE * RUNS_ACROSS)
    AT (local, Shorts, columns + i * RUN) = BLUR (ushort, BELOW);
}

INLINE void
blur_across (local const ushort *columns, local uchar *blurred)
{
#define BESIDE(n) CONVERT (int, AT (local const, Shorts, columns + i * RUN + (n)))
  FOR_SHARE (i, BLURRED_SIDE * RUNS_ACROSS)
    AT (local, Pixels, blurred + i * RUN) = CONVERT (uchar, (BLUR (int, BESIDE) + 32768) >> 16);
}

INLINE uchar
compare_pair (local const uchar *blurred, int bit, int cosine, int sine)
{
  const int4 pair = ((constant int4 *) pattern)[bit];
  const int4 turned =
      (pair * cosine + pair.yxwz * (int4) (-sine, sine, -sine, sine) + (1 << 23)) >> 24;
  local const uchar *centre = blurred + REACH * STRIDE + REACH;

  return centre[turned.y * STRIDE + turned.x] < centre[turned.w * STRIDE + turned.z];
}

GROUP_KERNEL
describe (PLANE_ARGS (frame), global const uchar *restrict pyramid,
          global const OclOrbPlan *restrict plan, PLANE_ARGS (list), uint capacity,
          global OclOrbHeader *results)
{
  local uchar patch[PATCH_SIDE * STRIDE], blurred[BLURRED_SIDE * STRIDE], bits[BITS];
  /* The last run of the last row reads past its end, for pixels that are never used. */
  local ushort columns[BLURRED_SIDE * STRIDE + 2 * BLUR_RADIUS];
  local int moments[2], cosine, sine;

  global const OclOrbHeader *chosen = (global const OclOrbHeader *) PLANE_ROW (list, 0);
  global const ulong *candidates = (global const ulong *) (chosen + 1);
  const bool leads = get_local_id (0) == 0;
  /* If an earlier command has failed, the list holds anything. The host will then report the
   * failure, but nothing here may leave its buffer. */
  const uint count = min (chosen->count, capacity);

  if (leads && get_group_id (0) == 0)
    results->count = count;

  for (uint index = get_group_id (0); index < count; index += get_num_groups (0)) {
    global OclOrbFeature *feature = (global OclOrbFeature *) (results + 1) + index;
    const ulong candidate = candidates[index];
    const int n = min (OCL_ORB_LEVEL (candidate), plan->n_levels - 1);
    const Picture picture = get_picture (frame_bytes, frame, pyramid, plan, n);
    const int x = min (OCL_ORB_X (candidate), picture.width - 1);
    const int y = min (OCL_ORB_Y (candidate), picture.height - 1);

    load_patch (picture, x - RADIUS, y - RADIUS, patch);
    if (CPU_SHAPES && index + get_num_groups (0) < count) {
      const ulong next = candidates[index + get_num_groups (0)];
      prefetch_patch (get_picture (frame_bytes, frame, pyramid, plan, OCL_ORB_LEVEL (next)), next);
    }
    if (leads)
      moments[0] = moments[1] = 0;
    barrier (CLK_LOCAL_MEM_FENCE);

    add_moments (patch, moments);
    blur_down (patch, columns);
    barrier (CLK_LOCAL_MEM_FENCE);

    if (leads) {
      const int4 direction = find_direction (moments[0], moments[1]);
      const int2 position = place_in_frame (plan, n, x, y);
      cosine = direction.x;
      sine = direction.y;
      feature->candidate = candidate;
      feature->x = position.x;
      feature->y = position.y;
      feature->angle = direction.z;
    }
    blur_across (columns, blurred);
    barrier (CLK_LOCAL_MEM_FENCE);

    FOR_SHARE (bit, BITS)
      bits[bit] = compare_pair (blurred, bit, cosine, sine);
    barrier (CLK_LOCAL_MEM_FENCE);

    FOR_SHARE (i, BITS / 8) {
      uchar packed = 0;
      UNROLL
      for (int bit = 0; bit < 8; bit++)
        packed |= bits[8 * i + bit] << bit;
      feature->descriptor[i] = packed;
    }
  }
}
