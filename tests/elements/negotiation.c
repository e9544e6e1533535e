/* The caps that clconvert chooses, and the two spellings of a tensor. */
#include "tests/support/pipeline.h"

#define VIDEO(fields) "video/x-raw," fields
#define TENSOR(fields) "other/tensors," fields
#define FRAME(format) VIDEO ("framerate=30/1,width=64,height=48,format=" format)
#define STATIC(fields) TENSOR ("format=static,num_tensors=1,framerate=30/1," fields)

typedef struct {
  const char *in, *chain, *out;
} Row;

static GstPadProbeReturn
drop (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  return GST_PAD_PROBE_DROP;
}

/* Caps need no frame, and so no kernel. */
static GstSample *
negotiate (const char *caps, const char *chain)
{
  g_autoptr (SupportPipeline) p =
      support_pipeline_new ("appsrc name=in ! %s ! appsink name=out", chain);
  g_autoptr (GstPad) source = gst_element_get_static_pad (support_element (p, "in"), "src");
  g_autoptr (GstPad) sink = gst_element_get_static_pad (support_element (p, "out"), "sink");

  gst_pad_add_probe (source, GST_PAD_PROBE_TYPE_BUFFER, drop, NULL, NULL);
  support_set_state (p, GST_STATE_PLAYING);
  support_push (p, "in", caps, gst_buffer_new ());
  support_push_eos (p, "in");
  support_wait_for_eos (p);

  g_autoptr (GstCaps) result = gst_pad_get_current_caps (sink);
  fail_unless (result != NULL, "%s ! %s gave no caps", caps, chain);
  return gst_sample_new (NULL, result, NULL, NULL);
}

static void
check_rows (const Row *rows, gsize count)
{
  for (gsize i = 0; i < count; i++) {
    g_autoptr (GstSample) out = negotiate (rows[i].in, rows[i].chain);
    support_assert_caps (out, rows[i].out);
  }
}

GST_START_TEST (test_prefers_what_loses_least)
{
  static const Row rows[] = {
    { FRAME ("NV12"), "clconvert ! " VIDEO ("format={GRAY8,RGB,I420,NV12}"), FRAME ("NV12") },
    { FRAME ("NV12"), "clconvert ! " VIDEO ("format={GRAY8,RGB,Y444,I420}"), FRAME ("I420") },
    { FRAME ("NV12"), "clconvert ! " VIDEO ("format={GRAY8,RGB}"), FRAME ("RGB") },
    { FRAME ("Y444"), "clconvert ! " VIDEO ("format={I420,Y41B,Y42B}"), FRAME ("Y42B") },
    { FRAME ("RGB"), "clconvert ! " VIDEO ("format={I420,Y444,BGRx}"), FRAME ("BGRx") },
    { FRAME ("RGBA"), "clconvert ! " VIDEO ("format={RGB,RGBx,AYUV}"), FRAME ("AYUV") },
    { FRAME ("P010_10LE"), "clconvert ! " VIDEO ("format={NV12,RGB,ARGB64}"), FRAME ("ARGB64") },
    { FRAME ("GRAY16_BE"), "clconvert ! " VIDEO ("format={GRAY8,GRAY16_LE}"), FRAME ("GRAY16_LE") },
    { FRAME ("GRAY8"), "clconvert ! " VIDEO ("format={RGB,GRAY16_LE}"), FRAME ("GRAY16_LE") },
    { FRAME ("I420"), "clconvert ! other/tensors", TENSOR ("types=uint8,dimensions=3:64:48:1") },
    { FRAME ("BGRA"), "clconvert ! other/tensors", TENSOR ("types=uint8,channels=4") },
    { FRAME ("A420"), "clconvert ! " VIDEO ("format={I420,RGBA}"), FRAME ("RGBA") },
    { FRAME ("P010_10LE"), "clconvert ! other/tensors", TENSOR ("types=uint16") },
    { FRAME ("RGB"), "clconvert ! " TENSOR ("types={float16,float32}"), TENSOR ("types=float32") },
    { STATIC ("types=float16,dimensions=3:64:48"), "clconvert ! " TENSOR ("types={uint16,float32}"),
      TENSOR ("types=float32") },
    { FRAME ("GRAY16_LE"), "clconvert ! other/tensors", TENSOR ("types=uint16,channels=1") },
    { STATIC ("types=uint8,dimensions=3:64:48"), "clconvert ! video/x-raw", FRAME ("RGB") },
    { STATIC ("types=uint16,dimensions=1:64:48"), "clconvert ! video/x-raw", FRAME ("GRAY16_LE") },
    { STATIC ("types=int16,dimensions=64:48:2"),
      "clconvert ! " TENSOR ("types={uint8,uint16,int32}"),
      TENSOR ("types=int32,dimensions=64:48:2:1") },
    { STATIC ("types=int32,dimensions=64:48:3"), "clconvert ! " TENSOR ("types={float32,float64}"),
      TENSOR ("types=float64") },
  };
  check_rows (rows, G_N_ELEMENTS (rows));
}
GST_END_TEST

GST_START_TEST (test_keeps_the_shape_of_the_picture)
{
  static const Row rows[] = {
    { FRAME ("RGB"), "clconvert ! " VIDEO ("width=32"), VIDEO ("width=32,height=24") },
    { FRAME ("RGB"), "clconvert ! " VIDEO ("height=96"), VIDEO ("width=128,height=96") },
    { FRAME ("RGB"), "clconvert ! " VIDEO ("width=[1,32]"), VIDEO ("width=32,height=24") },
    { FRAME ("RGB"), "clconvert ! " VIDEO ("width=48,height=48"),
      VIDEO ("pixel-aspect-ratio=4/3") },
    { FRAME ("RGB"), "clconvert add-borders=true ! " VIDEO ("width=48,height=48"),
      VIDEO ("pixel-aspect-ratio=1/1") },
    { FRAME ("RGB,pixel-aspect-ratio=2/1"), "clconvert", FRAME ("RGB,pixel-aspect-ratio=2/1") },
    { FRAME ("RGB,pixel-aspect-ratio=2/1"), "clconvert ! " VIDEO ("pixel-aspect-ratio=1/1"),
      VIDEO ("width=128,height=48") },
    { FRAME ("RGB,pixel-aspect-ratio=2/1"), "clconvert ! " VIDEO ("width=32"),
      VIDEO ("height=24,pixel-aspect-ratio=2/1") },
    { FRAME ("RGB,pixel-aspect-ratio=2/1"), "clconvert ! other/tensors",
      TENSOR ("width=64,height=48") },
    { FRAME ("RGB,pixel-aspect-ratio=2/1"), "clconvert ! " TENSOR ("width=64"),
      TENSOR ("height=24") },
  };
  check_rows (rows, G_N_ELEMENTS (rows));
}
GST_END_TEST

GST_START_TEST (test_an_open_size_is_that_of_the_turned_roi)
{
  static const Row rows[] = {
    { FRAME ("RGB"), "clconvert video-direction=90r", VIDEO ("width=48,height=64") },
    { FRAME ("RGB"), "clconvert video-direction=180", VIDEO ("width=64,height=48") },
    { FRAME ("RGB,pixel-aspect-ratio=2/1"), "clconvert video-direction=90l",
      VIDEO ("width=48,height=64,pixel-aspect-ratio=1/2") },
    { FRAME ("RGB"), "clconvert roi=<-5,40,25,50>", VIDEO ("width=20,height=8") },
    { FRAME ("RGB"), "clconvert roi=<0,0,40,10> video-direction=ul-lr ! " TENSOR ("width=5"),
      TENSOR ("height=20") },
  };
  check_rows (rows, G_N_ELEMENTS (rows));
}
GST_END_TEST

GST_START_TEST (test_keeps_the_other_fields)
{
  static const Row rows[] = {
    { FRAME ("NV12,colorimetry=bt709,chroma-site=mpeg2"), "clconvert ! " VIDEO ("format=I420"),
      FRAME ("I420,colorimetry=bt709,chroma-site=mpeg2") },
    { VIDEO ("format=I420,width=1280,height=720,framerate=25/1"),
      "clconvert ! " VIDEO ("width=320"), VIDEO ("height=180,colorimetry=bt709,framerate=25/1") },
    { FRAME ("I420,interlace-mode=mixed"), "clconvert ! " VIDEO ("format=RGB"),
      FRAME ("RGB,interlace-mode=mixed") },
    { FRAME ("I420,interlace-mode=interleaved"), "clconvert ! other/tensors",
      TENSOR ("framerate=30/1") },
  };
  check_rows (rows, G_N_ELEMENTS (rows));
}
GST_END_TEST

GST_START_TEST (test_tensors_in_both_spellings)
{
  static const Row rows[] = {
    { FRAME ("RGB"),
      "clconvert ! " TENSOR ("types=float32,layout=planar,channels=3,width=22,height=24"),
      STATIC ("types=float32,dimensions=22:24:3:1,layout=planar,channels=3,width=22,height=24") },
    { FRAME ("RGB"), "clconvert ! " TENSOR ("dimensions=22:24:3:1"),
      STATIC ("dimensions=22:24:3:1,layout=planar,channels=3,width=22,height=24") },
    { FRAME ("RGB"), "clconvert ! " TENSOR ("dimensions=3:22:24"),
      STATIC ("dimensions=3:22:24,layout=interleaved,channels=3,width=22,height=24") },
    { FRAME ("RGB"), "clconvert ! " TENSOR ("dimensions=4:4:3:1:1:1:1:1"),
      STATIC ("dimensions=4:4:3:1:1:1:1:1,layout=interleaved,channels=4,width=4,height=3") },
    { FRAME ("RGB"), "clconvert ! " TENSOR ("dimensions=4:4:3,layout=planar"),
      STATIC ("layout=planar,channels=3,width=4,height=4") },
    { FRAME ("RGB"), "clconvert ! " TENSOR ("dimensions={1:8:8,3:8:8}"), TENSOR ("channels=3") },
    { FRAME ("RGB"), "clconvert ! " TENSOR ("type=uint8,dimension=3:64:48"),
      TENSOR ("types=uint8") },
    { STATIC ("types=int8,dimensions=4"), "clinvert", TENSOR ("channels=4,width=1,height=1") },
    { FRAME ("RGB"), "clconvert ! " TENSOR ("dimensions=3"), TENSOR ("dimensions=3,width=1") },
    { STATIC ("types=int8,dimensions=2:8:6"), "clinvert",
      TENSOR ("channels=2,width=8,height=6,layout=interleaved") },
    { STATIC ("types=int8,dimensions=2:8:6"), "clinvert ! " TENSOR ("dimensions=2:8:6:1:1"),
      TENSOR ("dimensions=2:8:6:1:1,width=8") },
    { STATIC ("types=int8,channels=2,width=8,height=6,layout=planar"), "clfill",
      TENSOR ("dimensions=8:6:2:1") },
    { STATIC ("types=uint8,dimensions=8:6:3"), "clsplit ! " TENSOR ("dimensions=1:8:6"),
      TENSOR ("channels=1,width=8,height=6") },
    { STATIC ("types=uint8,dimensions=8:6:3"), "clpyramid name=p p.src_1",
      TENSOR ("dimensions=4:3:3:1,layout=planar") },
    { FRAME ("RGB"), "clconvert ! " TENSOR ("dimensions=22:24:3") " ! clconvert ! video/x-raw",
      VIDEO ("format=RGB,width=22,height=24") },
    { FRAME ("RGB"), "clconvert ! clinvert ! queue ! clpyramid ! " TENSOR ("dimensions=22:24:3"),
      TENSOR ("width=22,height=24,layout=planar") },
  };
  check_rows (rows, G_N_ELEMENTS (rows));
}
GST_END_TEST

GST_START_TEST (test_refuses_what_is_no_frame)
{
  static const char *const refused[] = {
    STATIC ("types=uint8,dimensions=3:8:6,width=9"),
    STATIC ("types=uint8,dimensions=8:6:3,layout=interleaved"),
    STATIC ("types=uint8,dimensions=8:6:5"),
    STATIC ("types=uint8,dimensions=3:8:6:2"),
    STATIC ("types=uint8,dimensions=3:0:6"),
    STATIC ("types=uint8,dimensions=three"),
    STATIC ("types=uint8,dimensions=1:16385:6"),
    STATIC ("types=uint32,dimensions=3:8:6"),
    VIDEO ("format=GRAY8,width=16385,height=1,framerate=30/1"),
    FRAME ("v210"),
    FRAME ("GRAY8,interlace-mode=alternate"),
  };
  static const char *const elements[] = { "clconvert", "clinvert", "clsplit", "clmerge" };

  for (gsize e = 0; e < G_N_ELEMENTS (elements); e++) {
    for (gsize i = 0; i < G_N_ELEMENTS (refused); i++) {
      g_autoptr (SupportPipeline) p = support_launch (
          "appsrc name=in caps=\"%s\" ! %s name=e ! appsink", refused[i], elements[e]);
      support_push (p, "in", refused[i], gst_buffer_new_allocate (NULL, 1 << 17, NULL));
      support_push_eos (p, "in");
      support_expect_not_negotiated (p);
      fail_unless_equals_uint64 (support_stats (p, "e").allocations, 0);
    }
  }
}
GST_END_TEST

GST_START_TEST (test_a_tensor_with_no_shape_gets_one_error)
{
  static const char *const elements[] = { "clconvert", "clinvert", "clsplit", "clmerge" };

  for (gsize i = 0; i < G_N_ELEMENTS (elements); i++) {
    g_autoptr (SupportPipeline) p = support_launch ("appsrc name=in ! %s ! appsink", elements[i]);
    support_push (p, "in", STATIC ("types=uint8"), gst_buffer_new ());
    support_expect_error (p, "dimensions", NULL);
  }
}
GST_END_TEST

static void
check_source (const char *chain, const char *expected)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("videotestsrc num-buffers=1 name=in ! %s ! appsink name=out", chain);
  g_autoptr (GstSample) out = support_pull (p, "out");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (support_element (p, "in"), "src");
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  g_autoptr (GstSample) in = gst_sample_new (NULL, caps, NULL, NULL);

  support_assert_caps (in, expected);
}

GST_START_TEST (test_an_open_source_hears_what_downstream_wants)
{
  check_source ("clconvert ! " FRAME ("GRAY8"), FRAME ("GRAY8"));
  check_source ("clinvert ! clfill ! clupload ! " FRAME ("GRAY8"), FRAME ("GRAY8"));
  check_source ("clpyramid ! clharris ! " FRAME ("GRAY8"), FRAME ("GRAY8"));
  check_source ("clconvert ! " TENSOR ("framerate=5/1,dimensions=3:8:6"), VIDEO ("framerate=5/1"));
  check_source ("clsplit ! " VIDEO ("format=GRAY16_LE,framerate=5/1"), VIDEO ("framerate=5/1"));
  check_source ("clsplit name=s s.src_0 ! m.sink_2 s.src_1 ! m.sink_1 s.src_2 ! m.sink_0 "
                "clmerge name=m ! " VIDEO ("format=RGB,framerate=5/1"),
                VIDEO ("framerate=5/1"));
  check_source ("m.sink_1 videotestsrc ! m.sink_0 videotestsrc ! m.sink_2 clmerge name=m ! " VIDEO (
                    "format=I420,width=64,height=48,framerate=5/1"),
                VIDEO ("format=GRAY8,width=32,height=24,framerate=5/1"));
}
GST_END_TEST

GST_START_TEST (test_downstream_changes_in_mid_stream)
{
  static const char *const wanted[] = { VIDEO ("format=GRAY8,width=64"),
                                        VIDEO ("format=GRAY8,width=32"),
                                        TENSOR ("types=uint8,channels=1,width=64"),
                                        VIDEO ("format=GRAY8,width=64") };
  g_autoptr (SupportPipeline) p =
      support_launch ("appsrc name=in ! clconvert ! capsfilter name=filter ! appsink name=out");
  g_autoptr (RefImage) in = support_blank_frame (FRAME ("GRAY8"));

  for (int i = 0; i < (int) G_N_ELEMENTS (wanted); i++) {
    support_set (p, "filter", "caps", wanted[i]);
    support_push_frame (p, "in", FRAME ("GRAY8"), in, i);
    g_autoptr (GstSample) out = support_pull (p, "out");
    support_assert_caps (out, wanted[i]);
    ref_image_free (support_unpack (out));
  }
}
GST_END_TEST

GST_START_TEST (test_a_splitter_asks_for_an_input_that_works)
{
  static const Row rows[] = {
    { FRAME ("RGB"), "clconvert ! clsplit name=s s.src_1 ! " TENSOR ("types=float32"),
      TENSOR ("types=float32,channels=1") },
    { FRAME ("GRAY8"), "clconvert ! clsplit name=s s.src_3 ! other/tensors",
      TENSOR ("channels=1") },
    { FRAME ("GRAY8"), "clconvert ! queue ! clsplit name=s s.src_2", VIDEO ("format=GRAY8") },
    { FRAME ("RGB"), "clconvert ! clsplit ! " TENSOR ("dimensions=1:8:6"),
      TENSOR ("width=8,height=6") },
  };
  check_rows (rows, G_N_ELEMENTS (rows));
  check_source ("clsplit name=s s.src_0 ! " FRAME ("GRAY8"), VIDEO ("width=64,height=48"));
}
GST_END_TEST

GST_START_TEST (test_a_fixed_source_hears_which_channel_it_lacks)
{
  g_autoptr (SupportPipeline) p =
      support_launch ("clsplit name=s s.src_2 ! appsink videotestsrc ! " FRAME ("GRAY8") " ! s.");

  support_expect_error (p, "src_2", "GRAY8", NULL);
}
GST_END_TEST

GST_START_TEST (test_a_splitter_says_which_pad_was_refused)
{
  static const char *const chains[] = { "clpyramid name=e e.src_1", "clsplit name=e e.src_1" };

  for (gsize i = 0; i < G_N_ELEMENTS (chains); i++) {
    g_autoptr (SupportPipeline) p = support_launch (
        "videotestsrc ! " FRAME ("I420") " ! %s ! " VIDEO ("width=33") " ! appsink", chains[i]);
    support_expect_error (p, "src_1", "width=(int)32", "width=(int)33", NULL);
  }
}
GST_END_TEST

GST_START_TEST (test_a_tensor_with_two_shapes_gets_one_error)
{
  static const char *const elements[] = { "clconvert", "clinvert", "clsplit", "clmerge" };

  for (gsize i = 0; i < G_N_ELEMENTS (elements); i++) {
    g_autoptr (SupportPipeline) p = support_launch ("appsrc name=in ! %s ! appsink", elements[i]);
    support_push (p, "in", STATIC ("types=uint8,dimensions=1:4:1:1,width=5"), gst_buffer_new ());
    support_expect_error (p, "1:4:1:1", "must agree", NULL);
  }
}
GST_END_TEST

GST_START_TEST (test_a_singular_field_gets_its_right_name)
{
  static const Row rows[] = {
    { FRAME ("RGB"), "clconvert ! " TENSOR ("type=float32"), "'types'" },
    { FRAME ("RGB"), "clconvert ! " TENSOR ("dimension=3:8:6:1"), "'dimensions'" },
    { FRAME ("GRAY8"), "clmerge ! " TENSOR ("type=float32"), "'types'" },
    { STATIC ("types=uint8,dimensions=3:8:6"), "clsplit ! " TENSOR ("type=int8"), "'types'" },
    { STATIC ("type=uint8,dimensions=3:8:6"), "clconvert", "'types'" },
    { STATIC ("types=uint8,dimension=3:8:6"), "clinvert", "'dimensions'" },
  };
  const Row *row = &rows[__i__];
  g_autoptr (SupportPipeline) p = support_launch ("appsrc name=in ! %s ! appsink", row->chain);

  support_push (p, "in", row->in, gst_buffer_new_allocate (NULL, (gsize) 64 * 48 * 3, NULL));
  support_push_eos (p, "in");
  support_expect_error (p, row->out, NULL);
}
GST_END_TEST

static Suite *
negotiation_suite (void)
{
  Suite *suite = suite_create ("negotiation");
  TCase *tcase = support_add_tcase (suite, "general");

  tcase_add_test (tcase, test_prefers_what_loses_least);
  tcase_add_test (tcase, test_keeps_the_shape_of_the_picture);
  tcase_add_test (tcase, test_an_open_size_is_that_of_the_turned_roi);
  tcase_add_loop_test (tcase, test_a_singular_field_gets_its_right_name, 0, 6);
  tcase_add_test (tcase, test_keeps_the_other_fields);
  tcase_add_test (tcase, test_tensors_in_both_spellings);
  tcase_add_test (tcase, test_refuses_what_is_no_frame);
  tcase_add_test (tcase, test_an_open_source_hears_what_downstream_wants);
  tcase_add_test (tcase, test_downstream_changes_in_mid_stream);
  tcase_add_test (tcase, test_a_tensor_with_no_shape_gets_one_error);
  tcase_add_test (tcase, test_a_splitter_asks_for_an_input_that_works);
  tcase_add_test (tcase, test_a_fixed_source_hears_which_channel_it_lacks);
  tcase_add_test (tcase, test_a_splitter_says_which_pad_was_refused);
  tcase_add_test (tcase, test_a_tensor_with_two_shapes_gets_one_error);
  return suite;
}

GST_CHECK_MAIN (negotiation)
