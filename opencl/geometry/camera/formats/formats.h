/* The readers of calibration files, and the parts that they share.
 *
 * A reader fills in the camera that @source picks, and leaves its partner alone. Where a file
 * describes several pictures of one camera, it takes the one that suits @picture. */
#pragma once

#include "opencl/geometry/camera/calibration.h"

typedef struct {
  gboolean (*recognize) (const OclNode *document);
  gboolean (*read) (OclCalibration *calibration, const OclCalibrationSource *source,
                    OclPicture picture, GError **error);
  /* Its cameras 0 and 1 are a stereo pair, 2 and 3 the next, and so on. */
  gboolean has_pairs;
} OclCalibrationFormat;

extern const OclCalibrationFormat ocl_format_opencv, ocl_format_opencv_stereo, ocl_format_ros,
    ocl_format_euroc, ocl_format_kalibr, ocl_format_kitti, ocl_format_kitti_raw,
    ocl_format_gyroflow;

/* The first of the NULL-terminated @keys that @node has, or else the very first. */
const char *ocl_format_find_key (const OclNode *node, const char *const *keys);
/* Case does not count. */
gboolean ocl_format_has_text (const OclNode *node, const char *key, const char *wanted);
gboolean ocl_format_is_true (const OclNode *node, const char *key);

/* These check what they are given, and blame @key. */
gboolean ocl_format_set_matrix (OclMatrix *to, OclMatrix matrix, const char *key, GError **error);
gboolean ocl_format_set_rotation (OclMatrix *to, OclMatrix rotation, const char *key,
                                  GError **error);
gboolean ocl_format_set_size (OclCamera *camera, const double size[2], const char *key,
                              GError **error);
gboolean ocl_format_set_lens (OclCamera *camera, OclLensModel model, const double *coefficients,
                              int count, const char *key, GError **error);
/* From the rotation into the rectified camera's axes and that camera's 3x4 projection matrix. */
gboolean ocl_format_set_projection (OclCalibration *calibration, OclMatrix rectification,
                                    const double rows[12], const char *key, GError **error);

gboolean ocl_format_read_matrix (OclMatrix *to, const OclNode *node, const char *key,
                                 GError **error);
gboolean ocl_format_read_rotation (OclMatrix *to, const OclNode *node, const char *key,
                                   GError **error);
/* From a list of width and height. */
gboolean ocl_format_read_size (OclCamera *camera, const OclNode *node, const char *key,
                               GError **error);
/* The key distortion_model, if @node has it, overrules @model. */
gboolean ocl_format_read_model (OclLensModel *model, const OclNode *node, GError **error);
gboolean ocl_format_read_lens (OclCamera *camera, OclLensModel model, const OclNode *node,
                               const char *key, GError **error);

/* Splits three rows of four numbers into their first three columns and the last. */
OclMatrix ocl_format_split_columns (const double *rows, double last[3]);
