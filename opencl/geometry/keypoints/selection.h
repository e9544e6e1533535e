/* Orders corner candidates and keeps the ones that distance, grid and limit allow. */
#pragma once

#include <glib.h>

typedef struct {
  double min_distance;
  int max_corners; /* 0 is all. */
  /* The picture is cut into cells that keep so many corners each. 0 in any of them is off. */
  int grid_columns, grid_rows, cell_corners;
} OclSelectionParams;

/* No two candidates touch, so a picture of this size has at most so many. */
static inline guint
ocl_selection_count_room (int width, int height)
{
  return (guint) ((width + 1) / 2) * ((height + 1) / 2);
}

static inline gboolean
ocl_selection_has_grid (const OclSelectionParams *params)
{
  return params->grid_columns > 0 && params->grid_rows > 0 && params->cell_corners > 0;
}

/* A candidate has its score's key in the high half, then y and x in 16 bits each. The greater one
 * ranks higher.
 * kernels/corners/harris.cl makes these. */
typedef guint64 OclCandidate;

/* Keys compare as unsigned integers the way their scores compare as floats. */
guint32 ocl_score_to_key (float score);
float ocl_score_from_key (guint32 key);

/* Memory that is reused from frame to frame. */
typedef struct OclSelection OclSelection;

OclSelection *ocl_selection_new (void);
void ocl_selection_free (OclSelection *selection);

/* Appends to @keypoints, an array of OclKeypoint, what remains of the candidates that score above
 * @threshold, in a picture of this size. */
void ocl_selection_run (OclSelection *selection, const OclCandidate *candidates, gsize count,
                        float threshold, int width, int height, const OclSelectionParams *params,
                        GArray *keypoints);
