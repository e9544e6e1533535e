#include "gst/tools/command.h"
#include "gst/tools/lens.h"
#include "gst/tools/stereo.h"

#include <gst/app/app.h>
#include <math.h>

#define MATCHER "right-lens. ! matcher.right cldisparity name=matcher "
#define POINT_SIZE (3 * sizeof (float) + 3)
#define PLY_HEADER                                                                                 \
  "ply\nformat binary_little_endian 1.0\n"                                                         \
  "comment In the left camera's axes: x right, y down, z ahead\nelement vertex %u\n"               \
  "property float x\nproperty float y\nproperty float z\n"                                         \
  "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n"

static GBytes *
make_cloud (const float *points, const GstVideoFrame *colors)
{
  g_autoptr (GByteArray) vertices = g_byte_array_new ();

  for (int y = 0; y < colors->info.height; y++) {
    const guint8 *color = (const guint8 *) colors->data[0] + y * colors->info.stride[0];

    for (int x = 0; x < colors->info.width; x++, points += 3, color += 3) {
      if (!isfinite (points[2]))
        continue;
      g_byte_array_append (vertices, (const guint8 *) points, 3 * sizeof *points);
      g_byte_array_append (vertices, color, 3);
    }
  }

  g_autofree char *header = g_strdup_printf (PLY_HEADER, (guint) (vertices->len / POINT_SIZE));
  g_byte_array_prepend (vertices, (const guint8 *) header, strlen (header));
  return g_byte_array_free_to_bytes (g_steal_pointer (&vertices));
}

/* There is one map for each left frame, and the appsink @pictures has those in the same order. */
static GBytes *
encode_cloud (GstSample *map, gpointer pictures)
{
  g_autoptr (GstSample) picture = gst_app_sink_pull_sample (pictures);
  GstVideoInfo info;
  GstVideoFrame colors;
  GstMapInfo points;
  GBytes *cloud = NULL;

  if (!picture || !gst_video_info_from_caps (&info, gst_sample_get_caps (picture)))
    return NULL;
  if (!gst_video_frame_map (&colors, &info, gst_sample_get_buffer (picture), GST_MAP_READ))
    return NULL;
  if (gst_buffer_map (gst_sample_get_buffer (map), &points, GST_MAP_READ)) {
    cloud = make_cloud ((const float *) points.data, &colors);
    gst_buffer_unmap (gst_sample_get_buffer (map), &points);
  }
  gst_video_frame_unmap (&colors);
  return cloud;
}

static const char *
describe (Output *output)
{
  if (output->kind == OUTPUT_PLY)
    return "lens. ! tee name=left left. ! clconvert ! video/x-raw,format=RGB "
           "! " APP_SINK " name=pictures left. ! matcher.sink " MATCHER "output=points "
           "! other/tensors,layout=interleaved ! out.";
  if (output->kind == OUTPUT_PNG) {
    output_set_format (output, GST_VIDEO_FORMAT_GRAY16_LE);
    return "lens. ! matcher.sink " MATCHER "output=depth ! video/x-raw,format=GRAY16_LE ! out.";
  }

  /* Disparity gives the most colours to what is near. */
  output_set_format (output, GST_VIDEO_FORMAT_RGB);
  return "lens. ! matcher.sink " MATCHER "! clcolormap ! video/x-raw,format=RGB ! out.";
}

static gboolean
run (Job *job, GError **error)
{
  if (!stereo_build (job, describe (job->output), error))
    return FALSE;
  job->output->encode = encode_cloud;
  job->output->encode_data = pipeline_get (job->pipeline, "pictures");
  return job_play (job, job->pipeline, "Measuring depth", error);
}

const Command command_depth = {
  .name = "depth",
  .summary = "Find every pixel's depth from a stereo camera",
  .examples = "  gst-cl depth --calibration rig.yaml left.mp4 right.mp4 colored.mp4\n"
              "  gst-cl depth --calibration calib.txt left/ right/ clouds/%06d.ply\n"
              "  gst-cl depth --calibration rig.yaml --side-by-side both.jpg millimetres.png",
  .arguments = TAKES_STEREO,
  .outputs = OUTPUT_FRAMES | OUTPUT_PLY,
  .settings = { lens_settings, stereo_settings },
  .required = "calibration",
  .analyses = TRUE,
  .run = run,
};
