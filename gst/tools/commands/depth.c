#include "gst/tools/command.h"
#include "gst/tools/lens.h"
#include "gst/tools/report.h"
#include "gst/tools/stereo.h"

#include <gst/app/app.h>
#include <math.h>

#define MATCHER "right-lens. ! matcher.right cldisparity name=matcher "
/* A map with a smaller share of known pixels counts as empty. */
#define LEAST_KNOWN 0.02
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

typedef struct {
  gboolean in_millimetres, has_depth;
} Survey;

static GstPadProbeReturn
survey_map (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Survey *survey = data;
  GstMapInfo map;

  if (survey->has_depth || !gst_buffer_map (info->data, &map, GST_MAP_READ))
    return GST_PAD_PROBE_OK;

  gsize count = map.size / (survey->in_millimetres ? sizeof (guint16) : sizeof (float));
  gsize n_known = 0;
  for (gsize i = 0; i < count; i++)
    n_known += survey->in_millimetres ? ((const guint16 *) map.data)[i] != 0
                                      : isfinite (((const float *) map.data)[i]) != 0;
  survey->has_depth = (double) n_known >= LEAST_KNOWN * (double) count;
  gst_buffer_unmap (info->data, &map);
  return GST_PAD_PROBE_OK;
}

static gboolean
run (Job *job, GError **error)
{
  if (!stereo_build (job, describe (job->output), error))
    return FALSE;
  job->output->encode = encode_cloud;
  job->output->encode_data = pipeline_get (job->pipeline, "pictures");

  g_autoptr (GstPad) maps =
      gst_element_get_static_pad (pipeline_get (job->pipeline, "matcher"), "src");
  Survey *survey = g_new (Survey, 1);
  *survey = (Survey){ .in_millimetres = job->output->kind == OUTPUT_PNG };
  gst_pad_add_probe (maps, GST_PAD_PROBE_TYPE_BUFFER, survey_map, survey, g_free);

  if (!job_play (job, job->pipeline, "Measuring depth", error))
    return FALSE;
  if (survey->has_depth || job->was_interrupted)
    return TRUE;
  return FAIL (error,
               "Almost no pixel has a depth. The views may be exchanged or the same, or the scene "
               "too near for --max-disparity.%s",
               survey->in_millimetres ? " A PNG needs a calibration in metres, and ends at 65 m."
                                      : "");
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
