/* Takes pictures to the device and back, in the layout that they have in a pipeline, and runs an
 * operation over a ring of them. */
#pragma once

#include "tests/bench/row.h"
#include "tests/support/images.h"

#define BENCH_ROW_ALIGNMENT 4

extern const OclFormat bench_rgba;

/* A queue on the device that the elements would choose. */
OclQueue *bench_queue_new (void);
/* The sum of all buffers that this program has asked OpenCL for, other than through elements. */
gsize bench_get_allocated_bytes (void);

/* The layout's offsets count from @bytes. A gray picture fills only the first channel. */
void bench_picture_pack (const RefImage *picture, const OclImage *layout, guint8 *bytes);
RefImage *bench_picture_unpack (const OclImage *layout, const guint8 *const *planes);

gsize bench_frame_size (const OclFormat *format, int width, int height);
RefImage *bench_frame_download (const OclImage *image);

typedef struct {
  OclImage *images;
  int count;
} BenchFrames;

/* With @separate_planes each has a buffer of its own, as when they come from several streams. */
BenchFrames bench_frames_new (OclQueue *queue, int count, const OclFormat *format, int width,
                              int height, gboolean separate_planes);
/* Frame i gets picture i modulo @n_pictures. */
void bench_frames_fill (BenchFrames *frames, OclQueue *queue, RefImage *const *pictures,
                        int n_pictures);
void bench_frames_clear (BenchFrames *frames);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (BenchFrames, bench_frames_clear)

/* The first member of an operation's own state. */
typedef struct BenchOperation BenchOperation;
struct BenchOperation {
  OclQueue *queue;
  /* Works on the frames of one slot. It need not wait. */
  gboolean (*step) (BenchOperation *operation, int slot, GError **error);
  int n_slots, next_slot;
};

/* Warms up on every slot, and then times them in turn. */
BenchTimes bench_operation_time (BenchOperation *operation);
/* The same, into @row, with the launches and allocations a frame. */
void bench_operation_measure (BenchOperation *operation, BenchRow *row);
/* Goes on until @slot is the last that was done. */
void bench_operation_run_to (BenchOperation *operation, int slot);
