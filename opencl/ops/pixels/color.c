#include "opencl/ops/pixels/color.h"

/* What stands for 0 after a trip through RGB. */
#define ROUNDING_NOISE 1e-12

typedef struct {
  double at[3][3];
} Matrix;

static const Matrix identity = { { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } } };

OclColor
ocl_color_full_range (int n_channels, double white)
{
  OclModel model = n_channels == 1   ? OCL_MODEL_GRAY
                   : n_channels == 2 ? OCL_MODEL_PAIR
                                     : OCL_MODEL_RGB;
  return (OclColor){ .model = model, .span = { white, white, white, white } };
}

int
ocl_color_count (const OclColor *color)
{
  return color->model == OCL_MODEL_GRAY ? 1 : color->model == OCL_MODEL_PAIR ? 2 : 3;
}

static Matrix
rgb_to_yuv (double kr, double kb)
{
  double kg = 1 - kr - kb, u = 2 * (1 - kb), v = 2 * (1 - kr);
  return (Matrix){
    { { kr, kg, kb }, { -kr / u, -kg / u, (1 - kb) / u }, { (1 - kr) / v, -kg / v, -kb / v } }
  };
}

static Matrix
yuv_to_rgb (double kr, double kb)
{
  double kg = 1 - kr - kb;
  return (Matrix){ { { 1, 0, 2 * (1 - kr) },
                     { 1, -2 * kb * (1 - kb) / kg, -2 * kr * (1 - kr) / kg },
                     { 1, 2 * (1 - kb), 0 } } };
}

static Matrix
yuv_to_yuv (const OclColor *from, const OclColor *to)
{
  Matrix first = yuv_to_rgb (from->kr, from->kb), second = rgb_to_yuv (to->kr, to->kb),
         product = { 0 };

  for (int row = 0; row < 3; row++) {
    for (int column = 0; column < 3; column++) {
      double *entry = &product.at[row][column];
      for (int i = 0; i < 3; i++)
        *entry += second.at[row][i] * first.at[i][column];
      if (G_APPROX_VALUE (*entry, identity.at[row][column], ROUNDING_NOISE))
        *entry = identity.at[row][column];
    }
  }
  return product;
}

static Matrix
between_models (const OclColor *from, const OclColor *to)
{
  if (from->model == OCL_MODEL_GRAY)
    return to->model == OCL_MODEL_RGB ? (Matrix){ { { 1 }, { 1 }, { 1 } } } : (Matrix){ { { 1 } } };
  if (from->model == OCL_MODEL_RGB && to->model == OCL_MODEL_GRAY)
    return rgb_to_yuv (0.299, 0.114);
  if (from->model == OCL_MODEL_RGB && to->model == OCL_MODEL_YUV)
    return rgb_to_yuv (to->kr, to->kb);
  if (from->model == OCL_MODEL_YUV && to->model == OCL_MODEL_RGB)
    return yuv_to_rgb (from->kr, from->kb);
  if (from->model == OCL_MODEL_YUV && to->model == OCL_MODEL_YUV)
    return yuv_to_yuv (from, to);
  return identity;
}

void
ocl_color_get_matrix (const OclColor *from, const OclColor *to, double matrix[3][3])
{
  Matrix unit = between_models (from, to);

  for (int c = 0; c < 3; c++) {
    for (int k = 0; k < 3; k++) {
      gboolean exists = c < ocl_color_count (to) && k < ocl_color_count (from);
      matrix[c][k] = exists ? unit.at[c][k] * to->span[c] / from->span[k] : 0;
    }
  }
}
