/* What the kernels of equalize.cl and equalize_tables.cl share with their launcher. */
#pragma once

#include "kernels/shared.h"

/* CLAHE's histograms have so many bins at any depth. */
#define OCL_EQUALIZE_BINS 256
/* The limits of a stretch count 1/4096 of a level, and a new frame's weight counts 1/65536. */
#define OCL_STRETCH_LIMIT_BITS 12
#define OCL_STRETCH_WEIGHT_BITS 16
/* So many items of a CPU share the making of a table, which keeps their loops short. */
#define OCL_EQUALIZE_CPU_TABLE_ITEMS 32

/* How a picture is cut into tiles. They may reach past its right and bottom edges. Several groups
 * count a tile, each a part of its rows, and so a tile has several histograms to add up. */
typedef struct {
  cl_int columns, rows, width, height;
  cl_int histograms;
} OclTiling;

typedef struct {
  /* The limits are the samples of these ranks, counted from 1. */
  cl_int low_rank, high_rank;
  cl_int weight;
  /* Levels that few pixels have take less room, or none. */
  cl_int squeezes;
} OclStretch;
