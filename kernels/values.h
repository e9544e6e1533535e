/* From stored samples to the numbers that kernels compute with, and back. WORK_SIZE is 4 for float,
 * 8 for double, and 0 where samples are only moved. A side's DEPTH, BITS, SHIFT and SWAP are its
 * OclFormat's. */

#if WORK_SIZE == 8
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define Real double
#define RealBits long
#define ROUNDING_BIAS 0x1.8p52
#else
#define Real float
#define RealBits int
#define ROUNDING_BIAS 0x1.8p23f
#endif

#if WORK_SIZE
#define Value Real
#else
#define Value InSample
#endif
#define ValueRun RUN_OF (Value)

#define NUMBER_0 uchar
#define NUMBER_1 char
#define NUMBER_2 ushort
#define NUMBER_3 short
#define NUMBER_4 int
#define NUMBER_5 float
#define NUMBER_6 double
#define InNumber PASTE (NUMBER_, IN_DEPTH)
#define OutNumber PASTE (NUMBER_, OUT_DEPTH)

INLINE ValueRun
decode (InRun samples)
{
#if IN_SWAP
  samples = samples << (InSample) 8 | samples >> (InSample) 8;
#endif
#if IN_BITS < 8 * IN_SIZE
  samples = samples >> (InSample) IN_SHIFT & (InSample) ((1 << IN_BITS) - 1);
#endif

#if !WORK_SIZE
  return samples;
#elif IN_DEPTH == OCL_F16
  return CONVERT (Real, RUN_OF (vload_half) (0, (const half *) &samples));
#elif IN_SIZE < 4
  /* Through int, which CPUs convert a whole vector of. */
  return CONVERT (Real, CONVERT (int, REINTERPRET (InNumber, samples)));
#else
  return CONVERT (Real, REINTERPRET (InNumber, samples));
#endif
}

#if WORK_SIZE
/* NaN becomes @low. */
INLINE ValueRun
limit (ValueRun values, Real low, Real high)
{
#if CPU_SHAPES
  /* Each of these is one instruction on the device that gets it. */
  values = values > low ? values : low;
  return values < high ? values : high;
#else
  return fmin (fmax (values, low), high);
#endif
}

/* Only an infinity becomes an infinity. */
INLINE ValueRun
limit_finite (ValueRun values, Real largest)
{
  const ValueRun size = fabs (values);
  return (size > largest) & (size < (Real) INFINITY) ? copysign ((ValueRun) largest, values)
                                                     : values;
}

INLINE OutRun
round_and_saturate (ValueRun values)
{
#if OUT_DEPTH == OCL_F16
  /* Unlike arithmetic on halves, storing them needs no extension. */
  OutRun samples;
  PASTE (RUN_OF (vstore_half), _rte)
  (CONVERT (float, limit_finite (values, OCL_LARGEST_HALF)), 0, (half *) &samples);
  return samples;
#elif OUT_DEPTH == OCL_F32 && WORK_SIZE == 8
  return REINTERPRET (OutSample, CONVERT (float, limit_finite (values, FLT_MAX)));
#elif OUT_DEPTH >= OCL_F32
  return REINTERPRET (OutSample, values);
#else
  const bool is_signed = OUT_DEPTH != OCL_U8 && OUT_DEPTH != OCL_U16;
  const long low = is_signed ? -(1L << (OUT_BITS - 1)) : 0, high = low + (1L << OUT_BITS) - 1;

  if (is_signed)
    values = values == values ? values : (Real) 0;
#if OUT_DEPTH == OCL_S32 && WORK_SIZE == 4
  return REINTERPRET (uint, values >= 0x1p31f
                                ? INT_MAX
                                : CONVERT (int, rint (limit (values, low, 0x1.fffffep30f))));
#else
  /* The addition rounds ties to even and leaves the integer in the lowest bits. The built-in
   * conversions do the same, but lane by lane on CPUs. */
  return CONVERT (OutSample, REINTERPRET (RealBits, limit (values, low, high) + ROUNDING_BIAS));
#endif
#endif
}
#endif

INLINE OutRun
encode (ValueRun values)
{
#if WORK_SIZE
  OutRun samples = round_and_saturate (values);
#else
  OutRun samples = values;
#endif

  samples <<= (OutSample) OUT_SHIFT;
#if OUT_SWAP
  samples = samples << (OutSample) 8 | samples >> (OutSample) 8;
#endif
  return samples;
}
