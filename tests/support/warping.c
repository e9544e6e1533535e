#include "tests/support/warping.h"

#include "tests/support/formats.h"

RefImage *
support_warp (const RefImage *in, const OclMapping *mapping, const OclWarpParams *params)
{
  gboolean is_fisheye = mapping->lens.model == OCL_LENS_EQUIDISTANT;
  RefWarpParams ref = {
    .width = mapping->width,
    .height = mapping->height,
    .lens = !mapping->has_lens ? REF_LENS_NONE
            : is_fisheye       ? REF_LENS_EQUIDISTANT
                               : REF_LENS_RADIAL_TANGENTIAL,
    .fold = ocl_lens_get_fold (&mapping->lens),
    .method = params->method == OCL_WARP_NEAREST   ? REF_WARP_NEAREST
              : params->method == OCL_WARP_BICUBIC ? REF_WARP_BICUBIC
                                                   : REF_WARP_BILINEAR,
    .border = support_ref_border (params->border),
    .cosited_x = params->cosited_x,
    .cosited_y = params->cosited_y,
  };

  memcpy (ref.inverse, mapping->inverse.m, sizeof ref.inverse);
  memcpy (ref.row_shifts, mapping->row_shifts.knots, sizeof ref.row_shifts);
  memcpy (ref.camera, mapping->camera.m, sizeof ref.camera);
  memcpy (ref.coefficients, mapping->lens.coefficients, sizeof ref.coefficients);
  memcpy (ref.border_value, params->border_value, sizeof ref.border_value);
  return ref_warp (in, &ref);
}
