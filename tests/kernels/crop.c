#include "tests/support/conversions.h"
#include "tests/support/frames.h"
#include "tests/support/support.h"

#define N_CROPS 9
#define BATCH_SIZE (N_CROPS + 2)

typedef struct {
  Side from;
  OclDepth depth;
  int n_channels;
  gboolean is_planar;
  OclResize method;
} Case;

/* The first regions are those at the limits, and the rest lie anywhere near the frame. */
static OclCrop
choose_crop (int index, SupportSize frame, SupportSize slot)
{
  const OclRect regions[] = {
    { 0, 0, frame.width, frame.height },
    { -3, -5, frame.width + 10, frame.height + 6 },
    { frame.width - 1, frame.height - 1, 1, 1 },
    { 0, 0, 0, 4 },
    { frame.width, -2, 5, 5 },
  };
  OclRect anywhere = support_random_rect ((SupportSize){ frame.width + 8, frame.height + 8 });

  anywhere.x -= 4;
  anywhere.y -= 4;
  return (OclCrop){ index < (int) G_N_ELEMENTS (regions) ? regions[index] : anywhere,
                    support_one_in (2) ? support_random_rect (slot)
                                       : (OclRect){ 0, 0, slot.width, slot.height } };
}

static OclBuffer *
new_noise (gsize size)
{
  OclBuffer *buffer;
  guint8 *bytes;

  assert_ok (buffer = ocl_buffer_new (support_queue (), OCL_BUFFER_DEVICE, size, &error));
  assert_ok (bytes = ocl_buffer_map (buffer, OCL_WRITE, size, &error));
  for (gsize i = 0; i < size; i++)
    bytes[i] = (guint8) support_random_int (1, 255);
  ocl_buffer_unmap (buffer);
  return buffer;
}

static void
check_batch (const Case *test, SupportSize frame, SupportSize size)
{
  OclFormat format = ocl_format_plain (test->depth, test->n_channels, test->is_planar);
  OclConvertParams params =
      support_convert_params (test->from, (Side){ &format, TENSOR }, size.width, size.height);
  g_autoptr (RefImage) picture = support_random_view (test->from.format, frame.width, frame.height);
  g_auto (OclImage) in = support_upload (picture, test->from.format);
  OclImage slot = { .format = format, .width = size.width, .height = size.height };
  gsize slot_size = ocl_image_pack (&slot, 1);
  g_autoptr (OclBuffer) batch = new_noise (slot_size * BATCH_SIZE);
  OclCrop crops[N_CROPS];

  ocl_image_set_buffer (&slot, batch);
  for (int i = 0; i < N_CROPS; i++)
    crops[i] = choose_crop (i, frame, size);
  params.method = test->method;
  params.border_level = support_random_int (1, 255);
  params.from.cosited_x = support_one_in (2);
  params.scale = 0.5;

  guint64 launches = ocl_queue_get_count (support_queue (), OCL_LAUNCHES);
  assert_ok (ocl_convert_crops (support_queue (), &in, crops, N_CROPS, &slot, BATCH_SIZE, &params,
                                &error));
  fail_unless_equals_uint64 (ocl_queue_get_count (support_queue (), OCL_LAUNCHES), launches + 1);

  for (int i = 0; i < BATCH_SIZE; i++) {
    g_autoptr (RefImage) actual = support_download (&slot);
    g_autoptr (RefImage) expected = NULL;

    if (i < N_CROPS) {
      params.content = crops[i].box;
      RefConvertParams plain = support_ref_conversion (&params);
      expected = ref_convert_crop (picture, support_ref_rect (crops[i].region), &actual->format,
                                   size.width, size.height, &plain);
    } else {
      expected = ref_image_new (&actual->format, size.width, size.height);
    }
    support_assert_same_bits (actual, expected,
                              support_printf ("slot %d from %dx%d", i, frame.width, frame.height));
    for (int p = 0; p < format.n_planes; p++)
      slot.planes[p].offset += (gssize) slot_size;
  }
}

GST_START_TEST (test_equals_reference)
{
  static const Case cases[] = {
    { { &support_nv12, BT709 }, OCL_F32, 3, TRUE, OCL_RESIZE_BILINEAR },
    { { &support_i420, BT601 }, OCL_U8, 3, FALSE, OCL_RESIZE_AREA },
    { { &support_bgrx, FULL_RANGE }, OCL_F16, 1, FALSE, OCL_RESIZE_NEAREST },
  };

  for (int k = 0; k < support_budget (1, 2, G_N_ELEMENTS (cases)); k++) {
    for (int i = 0; i < support_n_sizes (); i++)
      check_batch (&cases[k], support_size (i),
                   i % 2 ? (SupportSize){ 32, 16 } : (SupportSize){ 4 * i + 1, 7 });
  }
}
GST_END_TEST

static Suite *
crop_suite (void)
{
  Suite *suite = suite_create ("crop");

  tcase_add_test (support_add_tcase (suite, "general"), test_equals_reference);
  return suite;
}

GST_CHECK_MAIN (crop)
