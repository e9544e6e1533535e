/* The plainest frame: a tight array of samples for each channel. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define REF_MAX_CHANNELS 4

typedef enum { REF_U8, REF_S8, REF_U16, REF_S16, REF_S32, REF_F32, REF_F64, REF_F16 } RefDepth;

typedef enum {
  REF_BORDER_REFLECT_101,
  REF_BORDER_REPLICATE,
  REF_BORDER_CONSTANT,
  REF_BORDER_UNDEFINED
} RefBorder;

typedef struct {
  int x, y, width, height;
} RefRect;

typedef struct {
  RefDepth depth;
  int bits; /* Of the value, which is in the low ones. */
  int n_channels;
  /* A sample of channel c covers 1 << sub_x[c] by 1 << sub_y[c] pixels. */
  int sub_x[REF_MAX_CHANNELS], sub_y[REF_MAX_CHANNELS];
} RefFormat;

typedef struct {
  int width, height;
  /* The pixels of the first sample that lie before the picture. */
  int phase_x, phase_y;
  void *samples;
} RefChannel;

typedef struct {
  RefFormat format;
  int width, height;
  RefChannel channels[REF_MAX_CHANNELS];
} RefImage;

/* Zeroed memory for free(). Aborts if there is none. */
void *ref_allocate (size_t count, size_t size);

int ref_depth_size (RefDepth depth);

/* Whole samples with no subsampling. */
RefFormat ref_format_plain (RefDepth depth, int n_channels);

/* New images hold zeros. */
RefImage *ref_image_new (const RefFormat *format, int width, int height);
RefImage *ref_image_new_gray (int width, int height);
/* A picture that starts so many pixels into its subsampled samples, as a crop may. */
RefImage *ref_image_new_with_phase (const RefFormat *format, int width, int height, int phase_x,
                                    int phase_y);
void ref_image_free (RefImage *image);

/* In these, x and y count the samples of channel @c. */
void *ref_image_sample (const RefImage *image, int c, int x, int y);
double ref_image_get (const RefImage *image, int c, int x, int y);
/* An integer is rounded, ties to even, and saturated; NaN becomes 0. */
void ref_image_set (RefImage *image, int c, int x, int y, double value);
/* The stored bits, which tell NaNs and zeros apart. */
uint64_t ref_image_get_bits (const RefImage *image, int c, int x, int y);
void ref_image_set_bits (RefImage *image, int c, int x, int y, uint64_t bits);

/* The value that ref_image_set() stores. */
double ref_format_round (const RefFormat *format, double value);

/* The index that stands for @index on a side of @size, or -1 for the constant.
 * REF_BORDER_UNDEFINED replicates. */
int ref_border_index (int index, int size, RefBorder border);

bool ref_rect_contains (RefRect rect, int x, int y);
