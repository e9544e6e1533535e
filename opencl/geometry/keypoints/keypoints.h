/* A frame's keypoints as a table: a fixed record for each point, and named columns for anything
 * more. Whatever drops or reorders points goes through ocl_keypoints_select(), so the columns stay
 * in step, also those that only an application knows. */
#pragma once

#include "opencl/geometry/math/mapping.h"

/* A corner or a track. This is the keypoint meta's record, and GstClKeypoint, byte for byte. */
typedef struct {
  float x, y; /* (0, 0) is the centre of the top-left pixel. */
  float strength;
  guint32 level;
  guint64 id;
  float dx, dy;
  guint32 age;
  guint32 reserved;
} OclKeypoint;

/* The columns that our elements know, each with its item. A missing float is NaN. */
#define OCL_COLUMN_ANGLE "angle"           /* float: degrees clockwise from the x axis */
#define OCL_COLUMN_SIZE "size"             /* float: the patch's diameter in pixels */
#define OCL_COLUMN_DESCRIPTOR "descriptor" /* OclDescriptor */
#define OCL_COLUMN_RAY "ray"               /* OclRay */
#define OCL_COLUMN_MATCH "match"           /* OclMatch */
#define OCL_COLUMN_DEPTH "depth"           /* float */
#define OCL_COLUMN_INLIER "inlier"         /* guint8: 0 or 1 */

typedef struct {
  guint8 bytes[32];
} OclDescriptor;

typedef struct {
  float x, y;
} OclRay;

typedef struct {
  float x, y, distance;
} OclMatch;

typedef struct {
  char *name;
  gsize item_size; /* 0 for an unknown column of a set without points. */
  guint8 *items;
} OclColumn;

/* Only the holder of the sole reference may change a set. */
typedef struct {
  guint count;
  OclKeypoint *points;
  GArray *columns;   /* Of OclColumn. */
  int width, height; /* Of the picture that the coordinates refer to. */
  /* Of the picture that the matches lie in, or 0 if that is the stream's previous frame. */
  int match_width, match_height;
  double match_aspect; /* The width of a reference's pixels over their height, or 0 if square. */
  gboolean match_is_stereo; /* That picture is the other view of the same moment. */
  /* For matches with the previous frame: the matcher's count of frames, from 1, or 0 if unknown. */
  guint64 match_sequence;
} OclKeypoints;

/* Copies the @points, or fills the records with zeros if that is NULL. */
OclKeypoints *ocl_keypoints_new (const OclKeypoint *points, guint count, int width, int height);
OclKeypoints *ocl_keypoints_copy (const OclKeypoints *keypoints);
OclKeypoints *ocl_keypoints_ref (OclKeypoints *keypoints);
void ocl_keypoints_unref (OclKeypoints *keypoints);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (OclKeypoints, ocl_keypoints_unref)

/* The size of a known column's items, or 0 for any other name. */
gsize ocl_column_get_known_size (const char *name);

/* NULL if there is no such column. */
const OclColumn *ocl_keypoints_find_column (const OclKeypoints *keypoints, const char *name);
/* The column's items. NULL only if there is no such column, even in a set without points. */
gpointer ocl_keypoints_get_column (const OclKeypoints *keypoints, const char *name);
/* Adds or replaces a known column, and returns its items, which are all missing. */
gpointer ocl_keypoints_add_column (OclKeypoints *keypoints, const char *name);
/* The same for OCL_COLUMN_MATCH. It also forgets which picture the old matches lay in. */
OclMatch *ocl_keypoints_add_matches (OclKeypoints *keypoints);
/* Adds or replaces any column, with a copy of the @items. If that is NULL, they are missing, which
 * is NaN in known columns of floats and zeros elsewhere. Returns the set's own items. */
gpointer ocl_keypoints_set_column (OclKeypoints *keypoints, const char *name, gconstpointer items,
                                   gsize item_size);
void ocl_keypoints_remove_column (OclKeypoints *keypoints, const char *name);

/* A new set of these @rows, in this order. */
OclKeypoints *ocl_keypoints_select (const OclKeypoints *keypoints, const guint *rows, guint count);
/* A new set of @first's rows and then @second's, with the columns of both and @second's sizes. If
 * they disagree on a column's item size, @first's items count as missing. */
OclKeypoints *ocl_keypoints_concatenate (const OclKeypoints *first, const OclKeypoints *second);

/* A new set for the picture that @mapping makes, without the points outside its window. The
 * previous frame, where tracks and some matches come from, went through @earlier. */
OclKeypoints *ocl_keypoints_map (const OclKeypoints *keypoints, const OclMapping *mapping,
                                 const OclMapping *earlier);
