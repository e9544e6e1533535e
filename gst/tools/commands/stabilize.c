#include "gst/tools/command.h"

#include <gst/app/app.h>

#define STABILIZER "clstabilize name=stabilizer method=bicubic lookahead=30"

static gboolean compares;

enum { ZOOM };

static Setting settings[] = {
  [ZOOM] = { "zoom", "FACTOR", "The enlargement, 1 to 4 (as the clip needs, up to 1.3)",
             "stabilizer" },
  { "smoothness", "SECONDS", "How slow a motion still counts as shake", "stabilizer" },
  { "mode", "NAME", "smooth (default) follows pans, and lock holds the first view", "stabilizer" },
  { "rolling-shutter", "BOOL", "false leaves the wobble within a frame alone", "stabilizer" },
  { NULL },
};

static const GOptionEntry options[] = {
  { "compare", 0, 0, G_OPTION_ARG_NONE, &compares, "Show before and after side by side" },
  { NULL },
};

/* Reads the whole input once. If that is interrupted, the part that was read is what gets done. */
static gboolean
find_zoom (Job *job, GError **error)
{
  g_autoptr (GstElement) trial =
      job_build_trial (job, "in. ! " STABILIZER " measure=true ! out.", error);
  double zoom;

  if (!trial || !job_play (job, trial, "Measuring", error))
    return FALSE;

  g_object_get (pipeline_get (trial, "stabilizer"), "needed-zoom", &zoom, NULL);
  g_object_set (pipeline_get (job->pipeline, "stabilizer"), "zoom", zoom, NULL);
  if (job->was_interrupted) {
    job->frame_limit = job->frames;
    report_line ("Finishing the part that was measured. Interrupt again to give up.");
  }
  return TRUE;
}

/* Copies the next frame of the appsink @originals over the left half. Unlike a compositor, this
 * keeps every frame and its time. */
static GstPadProbeReturn
add_original (GstPad *pad, GstPadProbeInfo *info, gpointer originals)
{
  g_autoptr (GstSample) original = gst_app_sink_pull_sample (originals);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstVideoInfo from_info, to_info;
  GstVideoFrame from, to;

  if (!original)
    return GST_PAD_PROBE_DROP;
  gst_video_info_from_caps (&from_info, gst_sample_get_caps (original));
  gst_video_info_from_caps (&to_info, caps);
  info->data = gst_buffer_make_writable (info->data);

  /* Mapping fails if the device has failed, which the elements report. */
  if (!gst_video_frame_map (&from, &from_info, gst_sample_get_buffer (original), GST_MAP_READ))
    return GST_PAD_PROBE_OK;
  if (gst_video_frame_map (&to, &to_info, info->data, GST_MAP_READWRITE)) {
    GstVideoConverter *converter = gst_video_converter_new (
        &from_info, &to_info,
        gst_structure_new ("options", GST_VIDEO_CONVERTER_OPT_DEST_WIDTH, G_TYPE_INT,
                           to_info.width / 2, GST_VIDEO_CONVERTER_OPT_FILL_BORDER, G_TYPE_BOOLEAN,
                           FALSE, NULL));
    gst_video_converter_frame (converter, &from, &to);
    gst_video_converter_free (converter);
    gst_video_frame_unmap (&to);
  }
  gst_video_frame_unmap (&from);
  return GST_PAD_PROBE_OK;
}

static gboolean
build_comparison (Job *job, GError **error)
{
  int width = job->output->info.width, height = job->output->info.height;

  job->output->info.width *= 2;
  if (!job_build (job, error,
                  "in. ! tee name=both "
                  "both. ! clconvert video-direction=auto ! " APP_SINK " name=originals "
                  "both. ! " STABILIZER " ! clconvert video-direction=auto "
                  "! video/x-raw,width=%d,height=%d ! clwarp method=nearest matrix=<1,0,%d,0,1,0> "
                  "! video/x-raw,width=%d,height=%d ! out.",
                  width, height, width, 2 * width, height))
    return FALSE;
  pipeline_probe (job->pipeline, "out", add_original, pipeline_get (job->pipeline, "originals"));
  return TRUE;
}

static gboolean
run (Job *job, GError **error)
{
  /* A camera cannot be read twice. */
  gboolean measures = !settings[ZOOM].value && !job->input->is_live;
  double zoom;

  if (job->output->is_single)
    return FAIL (error, "%s: It is a single picture, and stabilize needs a video.",
                 job->input->name);
  if (compares ? !build_comparison (job, error)
               : !job_build (job, error, "in. ! " STABILIZER " ! out."))
    return FALSE;
  if (measures && !find_zoom (job, error))
    return FALSE;
  if (!job_play (job, job->pipeline, "Stabilising", error))
    return FALSE;

  g_object_get (pipeline_get (job->pipeline, "stabilizer"), "zoom", &zoom, NULL);
  job->summary = g_strdup_printf ("with a zoom of %.3f", zoom);
  return TRUE;
}

const Command command_stabilize = {
  .name = "stabilize",
  .summary = "Steady a shaky video, and keep its sound",
  .examples = "  gst-cl stabilize shaky.mp4 steady.mp4\n"
              "  gst-cl stabilize --compare shaky.mp4 both.mp4\n"
              "  gst-cl stabilize --mode lock --zoom 1.2 pole.mkv still.mkv",
  .arguments = TAKES_ONE,
  .outputs = OUTPUT_FRAMES,
  .settings = { settings },
  .options = options,
  .run = run,
};
