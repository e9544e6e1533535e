#include "opencl/geometry/tags/family.h"

#include "opencl/geometry/tags/apriltagcodes.h"
#include "opencl/geometry/tags/arucocodes.h"

#include <math.h>

/* The mismatch that any code may have, and what each squared bit of evidence adds.
 * docs/arithmetic/tags.md says how they were chosen. */
#define BASE_MISMATCH 0.08
#define MISMATCH_PER_EVIDENCE 0.0009

#define CODES(array) array, G_N_ELEMENTS (array)

static const OclTagFamily families[OCL_N_TAG_FAMILIES] = {
  [OCL_TAG_36H11] = { "tag36h11", 6, CODES (tag36h11_codes), 2, { 11, 11, 11, 11 } },
  [OCL_TAG_25H9] = { "tag25h9", 5, CODES (tag25h9_codes), 1, { 9, 9, 9, 9 } },
  [OCL_TAG_16H5] = { "tag16h5", 4, CODES (tag16h5_codes), 0, { 5, 5, 5, 5 } },
  [OCL_TAG_ARUCO_4X4] = { "aruco-4x4", 4, CODES (aruco_4x4_codes), 0, { 4, 3, 3, 2 } },
  [OCL_TAG_ARUCO_5X5] = { "aruco-5x5", 5, CODES (aruco_5x5_codes), 0, { 8, 7, 6, 5 } },
  [OCL_TAG_ARUCO_6X6] = { "aruco-6x6", 6, CODES (aruco_6x6_codes), 2, { 13, 12, 11, 9 } },
  [OCL_TAG_ARUCO_7X7] = { "aruco-7x7", 7, CODES (aruco_7x7_codes), 4, { 19, 18, 17, 14 } },
};

const OclTagFamily *
ocl_tag_family_get (OclTagFamilyId id)
{
  return &families[id];
}

const OclTagFamily *
ocl_tag_family_find (const char *name)
{
  for (int i = 0; i < OCL_N_TAG_FAMILIES; i++) {
    if (g_strcmp0 (name, families[i].name) == 0)
      return &families[i];
  }
  return NULL;
}

int
ocl_tag_family_get_correctable (const OclTagFamily *family, int n_ids)
{
  return (family->distances[(n_ids > 50) + (n_ids > 100) + (n_ids > 250)] - 1) / 2;
}

/* The border around the @n x @n cells is black. */
static gboolean
is_white (guint64 code, int n, int x, int y)
{
  return x >= 0 && y >= 0 && x < n && y < n && (code >> (y * n + x) & 1);
}

/* From 0 for a blank code to 1 for a random one, in which half the neighbours differ. */
static double
get_complexity (guint64 code, int n)
{
  int changes = 0;

  for (int y = 0; y <= n; y++) {
    for (int x = 0; x <= n; x++) {
      changes += is_white (code, n, x, y) != is_white (code, n, x - 1, y);
      changes += is_white (code, n, x, y) != is_white (code, n, x, y - 1);
    }
  }
  return MIN ((double) changes / (n * (n + 1)), 1);
}

double
ocl_tag_family_get_mismatch_limit (const OclTagFamily *family, int n_ids, int id, int hamming)
{
  double accepted = 4.0 * n_ids;

  for (int i = 0; i < hamming; i++)
    accepted *= (double) (family->bits * family->bits - i) / (i + 1);

  /* Windows and letters are simple shapes, so a simple code is worth fewer bits. It also loses less
   * to blur. */
  double complexity = get_complexity (family->codes[id], family->bits);
  double evidence = MAX (family->bits * family->bits * complexity - log2 (accepted), 0);
  return BASE_MISMATCH * complexity + MISMATCH_PER_EVIDENCE * evidence * evidence;
}
