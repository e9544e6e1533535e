/* Makes, reads and compares reference images. */
#pragma once

#include "tests/support/formats.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (RefImage, ref_image_free)

typedef struct {
  int width, height;
} SupportSize;

/* How many sizes to try a kernel on. */
int support_n_sizes (void);
/* The first are chosen for their edges: one pixel, one row, whole tiles. The rest are random. */
SupportSize support_size (int index);

/* Not empty, and inside a picture of @size. */
OclRect support_random_rect (SupportSize size);
/* A value for each channel. Some are ties, and some lie outside the range of @format. */
void support_random_values (const OclFormat *format, double values[OCL_MAX_CHANNELS]);

/* Noise: integers over their whole range, and floats within 1000 of 0. */
RefImage *support_random_image (const OclFormat *format, int width, int height);
/* The same, starting at a random pixel of a subsampled sample. */
RefImage *support_random_view (const OclFormat *format, int width, int height);
/* The same noise, in an image that exists. */
void support_randomize_values (RefImage *image);
/* Noise in every bit, so that floats include NaNs and subnormal numbers. */
void support_randomize_bits (RefImage *image);

/* @values has the first channel's rows, then the second's, and so on. */
RefImage *support_image_from_values (const OclFormat *format, int width, int height,
                                     const double *values);
RefImage *support_read_pgm (const char *path);

/* These fail the test at the first sample that differs, and name the case by @what. */
void support_assert_same_bits (const RefImage *actual, const RefImage *expected, const char *what);
/* The same, but any NaN stands for any other: arithmetic does not define their bits. */
void support_assert_same_numbers (const RefImage *actual, const RefImage *expected,
                                  const char *what);
/* @values is as for support_image_from_values(). */
void support_assert_values (const RefImage *actual, const double *values, double tolerance,
                            const char *what);
