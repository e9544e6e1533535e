/* Times an operation that makes one picture from another, and checks the result. */
#pragma once

#include "tests/bench/frames.h"
#include "tests/bench/scene.h"

typedef struct {
  /* It need not wait for the device. */
  gboolean (*run) (OclQueue *queue, const OclImage *in, const OclImage *out, gconstpointer params,
                   GError **error);
  gconstpointer params;
  const OclFormat *from, *to;
  /* Each plane has a buffer of its own, as when they come from several streams. */
  gboolean separate_planes;
} BenchTransform;

void bench_measure_transform (const BenchScene *scene, const char *name,
                              const BenchTransform *transform, RefImage *picture,
                              const RefImage *expected);
