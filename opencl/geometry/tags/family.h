/* A family of markers: the patterns of black and white cells that stand for its ids. */
#pragma once

#include <glib.h>

typedef enum {
  OCL_TAG_36H11,
  OCL_TAG_25H9,
  OCL_TAG_16H5,
  OCL_TAG_ARUCO_4X4,
  OCL_TAG_ARUCO_5X5,
  OCL_TAG_ARUCO_6X6,
  OCL_TAG_ARUCO_7X7,
  OCL_N_TAG_FAMILIES
} OclTagFamilyId;

typedef struct {
  const char *name;
  int bits; /* Along a side, without the black border. */
  /* The cells of each id, row by row from the highest bit, with 1 for white. */
  const guint64 *codes;
  int n_codes;
  /* The bits that are corrected unless the user says otherwise. */
  int usual_hamming;
  /* The fewest bits by which two codes differ, however they are turned: among the first 50, 100 and
   * 250, and among all. */
  int distances[4];
} OclTagFamily;

const OclTagFamily *ocl_tag_family_get (OclTagFamilyId id);
/* NULL if there is none of this name. */
const OclTagFamily *ocl_tag_family_find (const char *name);

/* The most bits that can be corrected without taking one of the first @n_ids for another. */
int ocl_tag_family_get_correctable (const OclTagFamily *family, int n_ids);

/* How far from pure black and white a tag may be that was read as @id, one of @n_ids, with @hamming
 * wrong bits. The likelier it is that something else reads so by chance, the cleaner it must be. */
double ocl_tag_family_get_mismatch_limit (const OclTagFamily *family, int n_ids, int id,
                                          int hamming);
