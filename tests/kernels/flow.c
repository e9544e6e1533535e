#include "opencl/ops/flow/flow.h"
#include "reference/flow.h"
#include "tests/support/scenes.h"
#include "tests/support/support.h"

/* Blocks that move apart, leave the picture, are blank or have no match, so that every rule of the
 * search has something to decide. */
static RefImage *
scramble (RefImage *before)
{
  int width = before->width, height = before->height;
  SupportMotion motion = { support_random_double (-3, 3), support_random_double (-0.1, 0.1) * width,
                           support_random_double (-0.1, 0.1) * height };
  OclRect blank = support_random_rect ((SupportSize){ (width + 1) / 2, height });

  support_fill_rect (before, (RefRect){ blank.x, blank.y, blank.width, blank.height }, 90);
  RefImage *after = support_move_picture (before, motion);
  for (int i = 0; i < 4; i++) {
    OclRect block = support_random_rect ((SupportSize){ width, height });
    int dx = support_random_int (0, 12), dy = support_random_int (0, 12), noise = 4 * i * i;

    for (int y = block.y; y < block.y + block.height / 2; y++) {
      for (int x = block.x; x < block.x + block.width; x++)
        ref_image_set (after, 0, x, y,
                       ref_image_get (before, 0, (x + dx) % width, (y + dy) % height) +
                           support_random_int (-noise, noise));
    }
  }
  return after;
}

static void
prepare (OclFlowFrame *frame, const RefImage *picture, OclFlowPreset preset)
{
  g_auto (OclImage) luma = support_upload (picture, &support_gray8);

  assert_ok (ocl_flow_frame_prepare (frame, support_queue (), &luma, preset, &error));
}

static void
compare (SupportSize size, OclFlowPreset first, OclFlowPreset second, gboolean is_planar)
{
  g_autoptr (RefImage) before = size.width * size.height < 2000
                                    ? support_random_image (&support_gray8, size.width, size.height)
                                    : support_random_scene (size.width, size.height);
  g_autoptr (RefImage) after = scramble (before);
  OclFormat format = ocl_format_plain (OCL_F32, 2, is_planar);
  g_auto (OclImage) map = support_new_output (&format, size.width, size.height);
  g_auto (OclFlowFrame) earlier = { 0 }, later = { 0 };

  prepare (&earlier, before, first);
  prepare (&later, after, second);
  assert_ok (ocl_flow (support_queue (), &earlier, &later, &map, &error));

  gboolean is_fast = first == OCL_FLOW_FAST || second == OCL_FLOW_FAST;
  g_autoptr (RefImage) actual = support_download_output (&map);
  g_autoptr (RefImage) expected = ref_flow (before, after, is_fast);
  support_assert_same_bits (actual, expected, is_fast ? "fast" : "accurate");
}

/* The sizes lie around those of a patch, a tile, and the least for two and for three levels. */
GST_START_TEST (test_equals_reference)
{
  static const SupportSize sizes[] = {
    { 1, 1 },   { 70, 1 },  { 1, 40 },  { 3, 5 },   { 8, 7 },
    { 29, 22 }, { 23, 28 }, { 56, 44 }, { 45, 57 }, { 263, 19 }
  };

  for (int preset = OCL_FLOW_ACCURATE; preset <= OCL_FLOW_FAST; preset++) {
    for (gsize i = 0; i < G_N_ELEMENTS (sizes); i += support_is_quick () ? 4 : 1)
      compare (sizes[i], preset, preset, FALSE);
    for (int i = 0; i < (support_is_quick () ? 0 : 4); i++)
      compare ((SupportSize){ support_random_int (90, 400), support_random_int (90, 400) }, preset,
               preset, FALSE);
  }
}
GST_END_TEST

GST_START_TEST (test_planar_map_and_mixed_presets)
{
  compare ((SupportSize){ 67, 50 }, OCL_FLOW_FAST, OCL_FLOW_ACCURATE, TRUE);
  compare ((SupportSize){ 64, 49 }, OCL_FLOW_ACCURATE, OCL_FLOW_FAST, TRUE);
}
GST_END_TEST

/* At 4K the map takes 66 MB. The accurate preset adds two flows of that size, 90 MB of contrast,
 * and 30 MB of lumas and patches. */
GST_START_TEST (test_memory_is_checked)
{
  OclDevice device = { .name = "Small", .memory_size = 200000000, .max_buffer_size = 70000000 };
  g_autoptr (GError) total = NULL, piece = NULL;

  assert_ok (ocl_flow_check_memory (&device, 3840, 2160, OCL_FLOW_FAST, &error));
  fail_if (ocl_flow_check_memory (&device, 3840, 2160, OCL_FLOW_ACCURATE, &total));
  fail_unless (strstr (total->message, "3840x2160 needs 319 MB"), "%s", total->message);

  device.max_buffer_size = 60000000;
  fail_if (ocl_flow_check_memory (&device, 3840, 2160, OCL_FLOW_FAST, &piece));
  fail_unless (strstr (piece->message, "pieces of up to 66 MB"), "%s", piece->message);
}
GST_END_TEST

static Suite *
flow_suite (void)
{
  Suite *suite = suite_create ("flow");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_equals_reference);
  tcase_add_test (tcase, test_planar_map_and_mixed_presets);
  tcase_add_test (tcase, test_memory_is_checked);
  return suite;
}

GST_CHECK_MAIN (flow)
