/* A pipeline that an application feeds and reads. Both ends work on its streaming threads. Unless
 * it has a queue or a delay, a frame enters only when the result of the one before has been read.
 */
#pragma once

#include "tests/bench/scene.h"

#include <gst/gst.h>

typedef struct {
  /* As for gst-launch-1.0. The first is named "first". */
  const char *elements;
  const BenchScene *scene;
  /* BENCH_N_FRAMES pictures, which take turns as the luma of the scene's NV12 frame. */
  RefImage *const *lumas;
  /* A multiple of BENCH_N_FRAMES. Each is painted once, and mapped for writing at every turn. */
  int n_buffers;
  /* Frames lie in ordinary memory, not in a pool of gst-cl. */
  gboolean foreign;
  /* The application maps the frames that come out. Otherwise it reads their keypoints. */
  gboolean reads_pixels;
  /* The elements hold so many frames back. */
  int delay;
  /* Optional: the lumas of a second source, and the elements that take its frames. */
  RefImage *const *right_lumas;
  const char *right_elements;
} BenchStreamParams;

typedef struct BenchStream BenchStream;

BenchStream *bench_stream_new (const BenchStreamParams *params);
void bench_stream_free (BenchStream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (BenchStream, bench_stream_free)

/* Lets @count more frames through. */
void bench_stream_request (BenchStream *stream, int count);
void bench_stream_wait (BenchStream *stream);

/* The rest is for a stream that has been waited for. */
guint64 bench_stream_count_frames (const BenchStream *stream);
/* A field of the first element's property stats. */
guint64 bench_stream_get_stat (const BenchStream *stream, const char *name);
/* Runs until it has done a frame with luma @index, and returns that frame. */
GstBuffer *bench_stream_capture (BenchStream *stream, int index);
