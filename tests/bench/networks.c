/* The ways from a sensor to a network: demosaicing, and batches of crops. */
#include "opencl/ops/pixels/debayer.h"
#include "reference/debayer.h"
#include "tests/bench/checks.h"
#include "tests/bench/suites.h"
#include "tests/bench/transform.h"
#include "tests/support/conversions.h"
#include "tests/support/frames.h"

#include <gst/check/gstharness.h>

#define N_CROPS 32
#define CROP_SIDE 224
#define CROP_ELEMENTS                                                                              \
  "clcrop batch-size=32 normalize=true mean=<0.485,0.456,0.406> std=<0.229,0.224,0.225> ! "        \
  "other/tensors,types=float32,layout=planar,channels=3"

typedef struct {
  OclConvertParams params;
  OclCrop crops[N_CROPS];
} Batch;

/* An element between ordinary memory and an application that maps each result. */
typedef struct {
  GstHarness *harness;
  GstBuffer *frame, *result;
} Pipeline;

static void
run_pipeline (gpointer job, int count)
{
  Pipeline *p = job;
  GstMapInfo map;

  for (int i = 0; i < count; i++) {
    gst_clear_buffer (&p->result);
    if (gst_harness_push (p->harness, gst_buffer_ref (p->frame)) != GST_FLOW_OK)
      bench_die ("The element refused a frame.");
    p->result = gst_harness_pull (p->harness);
    if (!gst_buffer_map (p->result, &map, GST_MAP_READ))
      bench_die ("A result cannot be read.");
    gst_buffer_unmap (p->result, &map);
  }
}

/* Takes @frame. The result must be @expected, laid out as @format. */
static void
measure_pipeline (const BenchScene *scene, const char *name, const char *who, const char *elements,
                  const char *caps, GstBuffer *frame, const OclFormat *format,
                  const RefImage *expected)
{
  g_autofree char *description = g_strdup_printf ("%s ! identity", elements);
  Pipeline p = { gst_harness_new_parse (description), frame, NULL };
  BenchRow row = bench_row_new (name, who, scene->width, scene->height);
  OclImage layout = { .format = *format, .width = expected->width, .height = expected->height };
  gsize size = ocl_image_pack (&layout, BENCH_ROW_ALIGNMENT);
  g_autofree guint8 *bytes = g_malloc0 (size);

  gst_harness_set_src_caps_str (p.harness, caps);
  run_pipeline (&p, 3);
  BenchTimes times = bench_time (run_pipeline, &p, bench_options.seconds);
  bench_row_add_times (&row, &times);

  gst_buffer_extract (p.result, 0, bytes, size);
  g_autoptr (RefImage) actual = bench_picture_unpack (&layout, (const guint8 *[]){ bytes });
  (g_str_equal (who, "gst-cl") ? bench_check_picture : bench_check_likeness) (&row, actual,
                                                                              expected);
  bench_row_print (&row);
  gst_buffer_unref (p.result);
  gst_buffer_unref (frame);
  gst_harness_teardown (p.harness);
}

static GstBuffer *
pack (const RefImage *picture, const OclFormat *format)
{
  OclImage layout = { .format = *format, .width = picture->width, .height = picture->height };
  gsize size = ocl_image_pack (&layout, BENCH_ROW_ALIGNMENT);
  guint8 *bytes = g_malloc0 (size);

  bench_picture_pack (picture, &layout, bytes);
  return gst_buffer_new_wrapped (bytes, size);
}

/* Demosaicing */

static gboolean
debayer (OclQueue *queue, const OclImage *in, const OclImage *out, gconstpointer params,
         GError **error)
{
  return ocl_debayer (queue, in, out, params, error);
}

/* The pattern is RGGB. */
static RefImage *
make_mosaic (const RefImage *rgba)
{
  RefImage *mosaic = ref_image_new_gray (rgba->width, rgba->height);

  for (int y = 0; y < rgba->height; y++) {
    for (int x = 0; x < rgba->width; x++)
      ref_image_set (mosaic, 0, x, y, ref_image_get (rgba, x % 2 + y % 2, x, y));
  }
  return mosaic;
}

static void
measure_debayer (const BenchScene *scene, const char *name, OclDebayerMethod method,
                 const char *pipeline)
{
  gboolean wants_pipeline = pipeline && bench_wants (pipeline);
  if (!bench_wants (name) && !wants_pipeline)
    return;

  OclDebayerParams params = { method, OCL_DEBAYER_DEFAULTS };
  RefDebayerParams plain = { method == OCL_DEBAYER_BILINEAR, OCL_DEBAYER_DEFAULTS };
  g_autoptr (RefImage) mosaic = make_mosaic (scene->rgba);
  g_autoptr (RefImage) expected = ref_debayer (mosaic, &scene->rgba->format, &plain);
  const char *caps = support_printf ("video/x-bayer,format=rggb,width=%d,height=%d,framerate=30/1",
                                     scene->width, scene->height);

  if (bench_wants (name))
    bench_measure_transform (
        scene, name, &(BenchTransform){ debayer, &params, &support_gray8, &bench_rgba, FALSE },
        mosaic, expected);
  if (wants_pipeline)
    measure_pipeline (scene, pipeline, "gst-cl", "cldebayer ! video/x-raw,format=RGBA", caps,
                      pack (mosaic, &support_gray8), &bench_rgba, expected);
  if (wants_pipeline && bench_options.peers)
    measure_pipeline (scene, pipeline, "bayer2rgb", "bayer2rgb ! video/x-raw,format=RGBA", caps,
                      pack (mosaic, &support_gray8), &bench_rgba, expected);
}

/* Crops */

/* @out holds the planes of all slots, one below another. */
static gboolean
crop (OclQueue *queue, const OclImage *in, const OclImage *out, gconstpointer data, GError **error)
{
  const Batch *batch = data;
  OclImage slot = { .format = support_f32_planar_x3, .width = CROP_SIDE, .height = CROP_SIDE };

  ocl_image_pack (&slot, 1);
  ocl_image_set_buffer (&slot, out->planes[0].buffer);
  return ocl_convert_crops (queue, in, batch->crops, N_CROPS, &slot, N_CROPS, &batch->params,
                            error);
}

/* The boxes have sides of 1/16 to 5/16 of the frame's height, and lie all over it. */
static Batch
plan_batch (const BenchScene *scene)
{
  Batch batch = { .params = support_convert_params ((Side){ &support_nv12, BT601 },
                                                    (Side){ &support_f32_planar_x3, TENSOR },
                                                    CROP_SIDE, CROP_SIDE) };

  batch.params.to = ocl_color_full_range (3, 1);
  memcpy (batch.params.mean, (const double[]){ 0.485, 0.456, 0.406 }, 3 * sizeof (double));
  memcpy (batch.params.std, (const double[]){ 0.229, 0.224, 0.225 }, 3 * sizeof (double));
  for (int i = 0; i < N_CROPS; i++) {
    int width = scene->height * (1 + i % 4) / 32 * 2, height = scene->height * (1 + i % 5) / 32 * 2;
    OclRect region = { (scene->width - width) * (i % 8) / 14 * 2,
                       (scene->height - height) * (i / 8) / 6 * 2, width, height };
    batch.crops[i] = (OclCrop){ region, batch.params.content };
  }
  return batch;
}

static RefImage *
expect_batch (const BenchScene *scene, const Batch *batch, const OclFormat *floats)
{
  RefFormat stacked = support_ref_format (floats),
            format = support_ref_format (&support_f32_planar_x3);
  RefImage *expected = ref_image_new (&stacked, CROP_SIDE, 3 * N_CROPS * CROP_SIDE);
  RefConvertParams plain = support_ref_conversion (&batch->params);

  for (int i = 0; i < N_CROPS; i++) {
    g_autoptr (RefImage) slot =
        ref_convert_crop (scene->nv12, support_ref_rect (batch->crops[i].region), &format,
                          CROP_SIDE, CROP_SIDE, &plain);
    for (int c = 0; c < 3; c++)
      memcpy (ref_image_sample (expected, 0, 0, (3 * i + c) * CROP_SIDE), slot->channels[c].samples,
              sizeof (float[CROP_SIDE][CROP_SIDE]));
  }
  return expected;
}

static void
measure_crops (const BenchScene *scene, const char *name, const char *pipeline)
{
  if (!bench_wants (name) && !bench_wants (pipeline))
    return;

  OclFormat floats = ocl_format_plain (OCL_F32, 1, FALSE);
  Batch batch = plan_batch (scene);
  g_autoptr (RefImage) expected = expect_batch (scene, &batch, &floats);

  if (bench_wants (name))
    bench_measure_transform (scene, name,
                             &(BenchTransform){ crop, &batch, &support_nv12, &floats, FALSE },
                             scene->nv12, expected);
  if (!bench_wants (pipeline))
    return;

  GstBuffer *frame = pack (scene->nv12, &support_nv12);
  for (int i = 0; i < N_CROPS; i++) {
    OclRect box = batch.crops[i].region;
    gst_buffer_add_video_region_of_interest_meta (frame, "box", box.x, box.y, box.width,
                                                  box.height);
  }
  measure_pipeline (scene, pipeline, "gst-cl", CROP_ELEMENTS,
                    support_printf ("%s,colorimetry=bt601,chroma-site=jpeg",
                                    support_video_caps ("NV12", scene->width, scene->height)),
                    frame, &floats, expected);
}

void
bench_networks (const BenchScene *scene)
{
  measure_debayer (scene, "debayer-bilinear", OCL_DEBAYER_BILINEAR, NULL);
  measure_debayer (scene, "debayer-directional", OCL_DEBAYER_DIRECTIONAL, "pipeline-debayer");
  measure_crops (scene, "crops", "pipeline-crops");
}
