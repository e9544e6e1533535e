/* The wobble within a frame. A rolling shutter exposes one row after another, so a camera that
 * vibrates shifts each row differently. No calibration is needed: the rows' steps are measured and
 * added up over time. */
#pragma once

#include "opencl/geometry/math/rowshifts.h"
#include "opencl/geometry/stabilize/consensus.h"

/* All zeros is a stream without wobble so far. */
typedef struct {
  /* How far each row of the last frame lies from where a global shutter would have it. */
  OclRowShifts shifts;

  /*< private >*/
  OclRowShifts sum; /* Of the rows' steps. It fades, and so do its errors. */
  double duration;  /* For how many seconds that has looked like wobble. */
  double gain;      /* The share of it that is taken for wobble. */
  /* Running means: of the errors without and with the rows' steps, and of the squares of the rows'
   * speeds and of their sum. */
  double rigid_error, flexible_error, speed_energy, sum_energy;
} OclWobble;

/* Goes on to the frame that the @steps lead to, @interval seconds later. */
void ocl_wobble_update (OclWobble *wobble, const OclStep *steps, guint count, int width, int height,
                        double interval);

/* The step that a global shutter would have seen, between frames whose rows have these shifts. */
static inline OclStep
ocl_wobble_straighten (OclStep step, const OclRowShifts *earlier, const OclRowShifts *later,
                       int height)
{
  OclPoint from = ocl_row_shifts_get (earlier, step.from.y, height);
  OclPoint to = ocl_row_shifts_get (later, step.to.y, height);

  return (OclStep){ { step.from.x - from.x, step.from.y - from.y },
                    { step.to.x - to.x, step.to.y - to.y } };
}
