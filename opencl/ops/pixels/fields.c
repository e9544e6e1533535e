#include "opencl/ops/pixels/fields.h"

typedef struct {
  OclImage in, out;
  OclConvertParams params;
} Field;

static int
count_field_rows (int height, int parity)
{
  return (height + 1 - parity) / 2;
}

OclImage
ocl_image_get_field (const OclImage *frame, int parity)
{
  OclImage field = *frame;

  field.height = count_field_rows (frame->height, parity);
  for (int p = 0; p < field.format.n_planes; p++) {
    field.planes[p].offset += parity * frame->planes[p].stride;
    field.planes[p].stride *= 2;
  }
  return field;
}

/* Fails if the output's field @parity would be made from no row of chroma at all. */
static gboolean
plan_field (Field *field, int parity, const OclImage *in, OclRect roi, const OclImage *out,
            const OclConvertParams *params)
{
  int sub_y = ocl_format_get_coarsest (&in->format).sub_y;
  int rows = count_field_rows (roi.height, parity);
  int top = count_field_rows (roi.y, parity);
  int chroma_rows = count_field_rows (ocl_divide_up (in->height, 1 << sub_y), parity);
  OclImage source = ocl_image_get_field (in, parity);

  field->in = ocl_image_crop (&source, (OclRect){ roi.x, top, roi.width, rows });
  field->out = ocl_image_get_field (out, parity);
  field->params = *params;
  field->params.content.y /= 2;
  field->params.content.height = rows;
  /* In a frame of 486 rows, for example, the 243rd and last chroma row is the top field's. */
  field->params.lacks_last_chroma_row = (top + rows - 1) >> sub_y >= chroma_rows;
  return top >> sub_y < chroma_rows;
}

gboolean
ocl_convert_fields (OclQueue *queue, const OclImage *in, OclRect roi, const OclImage *out,
                    const OclConvertParams *params, GError **error)
{
  gboolean shares_chroma_rows = ocl_format_get_coarsest (&in->format).sub_y > 0 ||
                                ocl_format_get_coarsest (&out->format).sub_y > 0;
  Field top, bottom;

  if (shares_chroma_rows && roi.height > 1 && plan_field (&top, 0, in, roi, out, params) &&
      plan_field (&bottom, 1, in, roi, out, params))
    return ocl_convert (queue, &top.in, &top.out, &top.params, error) &&
           ocl_convert (queue, &bottom.in, &bottom.out, &bottom.params, error);

  OclImage picture = ocl_image_crop (in, roi);
  return ocl_convert (queue, &picture, out, params, error);
}
