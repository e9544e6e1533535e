/* HDR to SDR, as docs/arithmetic/conversion.md defines it. */
#pragma once

typedef enum { REF_TRANSFER_SDR, REF_TRANSFER_PQ, REF_TRANSFER_HLG } RefTransfer;

typedef struct {
  RefTransfer transfer;
  /* From the input's linear R, G and B to its luminance, and row by row to the output's. */
  double luminance[3], gamut[9];
} RefToneMap;

/* Turns HDR's R'G'B' into SDR's. Both run from 0 to 1. */
void ref_tone_map (const RefToneMap *map, float rgb[3]);
