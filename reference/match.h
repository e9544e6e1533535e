/* Descriptor matching, as docs/arithmetic/matching.md defines it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  uint8_t bytes[32];
} RefDescriptor;

typedef struct {
  double ratio;
  bool cross_check;
  int max_distance;
} RefMatchParams;

int ref_hamming_distance (const RefDescriptor *a, const RefDescriptor *b);

/* The index in @reference of the match of @queries[@query], or -1. */
int ref_match (const RefDescriptor *queries, int n_queries, int query,
               const RefDescriptor *reference, int n_reference, const RefMatchParams *params);
