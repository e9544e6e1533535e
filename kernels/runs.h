/* A run is RUN values of neighbouring pixels, held in one vector: 16 on a CPU, to fill its vector
 * registers, and few on a GPU, so that neighbouring items touch neighbouring bytes. */

#if RUN == 1
#define RUN_OF(type) type
#define LANE_NUMBERS 0
#else
#define RUN_OF(type) PASTE (type, RUN)
#if RUN == 4
#define LANE_NUMBERS ((int4) (0, 1, 2, 3))
#elif RUN == 8
#define LANE_NUMBERS ((int8) (0, 1, 2, 3, 4, 5, 6, 7))
#else
#define LANE_NUMBERS ((int16) (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
#endif
#endif

#if CPU_SHAPES && RUN > 1 && defined(__clang__)
/* PoCL's own conversions go by halves, which hides from the optimiser that two of them cancel. */
#define CONVERT(type, run) __builtin_convertvector(run, RUN_OF (type))
#else
#define CONVERT(type, run) PASTE (convert_, RUN_OF (type)) (run)
#endif
#define REINTERPRET(type, run) PASTE (as_, RUN_OF (type)) (run)

/* With constant indexes, compilers turn moves between lanes into shuffles. */
#define LANES(type)                                                                                \
  union {                                                                                          \
    RUN_OF (type) run;                                                                             \
    type lane[RUN];                                                                                \
  }

#define FOR_LANES(i)                                                                               \
  UNROLL                                                                                           \
  for (int i = 0; i < RUN; i++)
