/* The work that several rows share, and how their results are held against reference/. */
#pragma once

#include "opencl/ops/corners/harris.h"
#include "opencl/ops/tracking/tracker.h"
#include "reference/convert.h"
#include "tests/bench/row.h"
#include "tests/support/images.h"

#define BENCH_QUALITY 0.01F

/* The defaults of cltrack. */
extern const OclTrackerParams bench_tracker_params;
/* Of the NV12 frames, and of RGB or gray with 8 bits. */
extern const RefColor bench_bt601, bench_full_rgb, bench_full_gray;

/* With @size for both the gradient and the block, and otherwise the defaults of clharris. */
OclHarrisParams bench_harris_params (const RefImage *gray, int size, float quality);
/* No resizing and no normalising. */
RefConvertParams bench_convert_params (const RefColor *from, const RefColor *to, int width,
                                       int height);

/* An array of RefCorner. It takes seconds on a large picture. */
GArray *bench_expect_corners (const RefImage *gray, const OclHarrisParams *params);

/* Of one channel with samples of a byte. */
double bench_get_mean_difference (const RefImage *first, const RefImage *second, int channel);

void bench_check_picture (BenchRow *row, const RefImage *actual, const RefImage *expected);
/* For a peer, which rounds and interpolates in its own way. */
void bench_check_likeness (BenchRow *row, const RefImage *actual, const RefImage *expected);
/* @actual is an array of OclKeypoint. */
void bench_check_corners (BenchRow *row, const GArray *actual, const GArray *expected);
/* @before are the tracks on the picture @from, and @after those on @to. */
void bench_check_tracks (BenchRow *row, const OclKeypoints *before, const OclKeypoints *after,
                         const RefImage *from, const RefImage *to);
