#include "opencl/geometry/camera/framing.h"

#include <math.h>

/* As shares of a picture's sides: the farthest that a lens's axis is believed to lie from the
 * middle, and how much nearer it must lie to the middle of one picture to rule out another. */
#define MAX_OFF_CENTRE 0.15
#define CLEARLY_NEARER 0.08

static OclPicture
get_picture (const OclFraming *framing, OclCalibratedPicture which)
{
  const double *m = framing->to_frame.m, aspect = framing->frame.pixel_aspect;

  if (which == OCL_CALIBRATED_FRAME)
    return framing->frame;
  return (OclPicture){ framing->source_width, framing->source_height,
                       hypot (m[0] * aspect, m[3]) / hypot (m[1] * aspect, m[4]) };
}

static double
get_off_centre (const OclCamera *camera, OclPicture picture)
{
  return fmax (fabs ((camera->matrix.m[2] + 0.5) / picture.width - 0.5),
               fabs ((camera->matrix.m[5] + 0.5) / picture.height - 0.5));
}

static gboolean
has_size (OclPicture picture, double width, double height)
{
  return fabs (picture.width - width) < 0.5 && fabs (picture.height - height) < 0.5;
}

/* Both choices give OCL_CALIBRATED_AUTO if the calibration could describe either picture. */
static OclCalibratedPicture
choose_by_centre (const OclFraming *framing, const OclCamera *camera)
{
  OclPicture source = get_picture (framing, OCL_CALIBRATED_SOURCE);
  double lead = get_off_centre (camera, framing->frame) - get_off_centre (camera, source);

  if (has_size (source, framing->frame.width, framing->frame.height) ||
      ocl_matrix_equal (framing->to_frame, OCL_MATRIX_IDENTITY))
    return OCL_CALIBRATED_SOURCE;
  if (fabs (lead) < CLEARLY_NEARER)
    return OCL_CALIBRATED_AUTO;
  return lead > 0 ? OCL_CALIBRATED_SOURCE : OCL_CALIBRATED_FRAME;
}

/* The cameras are those that the file gives for each of the two pictures. */
static OclCalibratedPicture
choose_by_size (const OclFraming *framing, const OclCamera *of_source, const OclCamera *of_frame)
{
  OclPicture source = get_picture (framing, OCL_CALIBRATED_SOURCE), frame = framing->frame;
  const double *m = framing->to_frame.m;

  if (has_size (source, of_source->width, of_source->height) ||
      !ocl_picture_has_shape (frame, of_frame->width, of_frame->height))
    return OCL_CALIBRATED_SOURCE;

  /* The part that the frame shows, in the source's pixels. */
  double width = frame.width / hypot (m[0], m[1]), height = frame.height / hypot (m[3], m[4]);
  double share = width * height / source.width / source.height;
  gboolean is_that_part =
      has_size ((OclPicture){ of_frame->width, of_frame->height, 1 }, width, height);
  if (ocl_picture_has_shape (source, of_source->width, of_source->height))
    return is_that_part ? OCL_CALIBRATED_AUTO : OCL_CALIBRATED_SOURCE;

  /* Only the frame has the right shape. That may be chance, unless it is a picture that one would
   * calibrate: the whole, one of two views, or a part of the calibrated size. No shape tells
   * whether a flip came before the calibration. */
  gboolean is_view = is_that_part || fabs (share - 1) < 0.01 || fabs (share - 0.5) < 0.01;
  gboolean is_flipped = m[0] < 0 || m[4] < 0 || m[1] * m[3] > 0;
  return is_view && !is_flipped ? OCL_CALIBRATED_FRAME : OCL_CALIBRATED_AUTO;
}

static gboolean
choose_picture (const OclFraming *framing, const OclCalibrationSource *source,
                OclCalibratedPicture *which, GError **error)
{
  OclCalibration of_source, of_frame;

  if (!ocl_calibration_read (&of_source, source, get_picture (framing, OCL_CALIBRATED_SOURCE),
                             error))
    return FALSE;
  if (!ocl_calibration_read (&of_frame, source, framing->frame, NULL))
    *which = OCL_CALIBRATED_SOURCE;
  else if (of_source.camera.width == 0)
    *which = choose_by_centre (framing, &of_source.camera);
  else
    *which = choose_by_size (framing, &of_source.camera, &of_frame.camera);

  if (*which != OCL_CALIBRATED_AUTO)
    return TRUE;
  return OCL_DOCUMENT_ERROR (error,
                             "it may describe the %dx%d source, or the %dx%d frame that clconvert "
                             "made from it. Put clundistort before clconvert, or set "
                             "picture=source or picture=frame",
                             framing->source_width, framing->source_height, framing->frame.width,
                             framing->frame.height);
}

static gboolean
check_centre (const OclCamera *camera, OclPicture picture, GError **error)
{
  if (get_off_centre (camera, picture) <= MAX_OFF_CENTRE)
    return TRUE;
  return OCL_DOCUMENT_ERROR (error,
                             "it gives no size, and its centre (%.0f, %.0f) is far from the middle "
                             "of a %dx%d picture. Add image_width and image_height to it, or set "
                             "picture=frame if it is right as it is",
                             camera->matrix.m[2], camera->matrix.m[5], picture.width,
                             picture.height);
}

gboolean
ocl_framing_read_calibration (const OclFraming *framing, OclCalibratedPicture picture,
                              const OclCalibrationSource *source, OclFirstSize *first,
                              OclCalibration *calibration, GError **error)
{
  OclCalibratedPicture which = picture == OCL_CALIBRATED_AUTO ? first->picture : picture;

  if (which == OCL_CALIBRATED_AUTO && !choose_picture (framing, source, &which, error))
    return FALSE;
  OclPicture described = get_picture (framing, which);
  if (!ocl_calibration_read (calibration, source, described, error))
    return FALSE;

  if (calibration->camera.width == 0) {
    gboolean is_doubted = source->document && picture == OCL_CALIBRATED_AUTO && first->width == 0;
    if (is_doubted && !check_centre (&calibration->camera, described, error))
      return FALSE;
    if (first->width == 0)
      *first = (OclFirstSize){ which, described.width, described.height };
    ocl_calibration_move (calibration, OCL_MATRIX_IDENTITY, first->width, first->height);
  }

  if (!ocl_calibration_resize (calibration, described, error))
    return FALSE;
  if (which == OCL_CALIBRATED_SOURCE)
    ocl_calibration_move (calibration, framing->to_frame, framing->frame.width,
                          framing->frame.height);
  return TRUE;
}
