/* Runs a pipeline on the application's own OpenCL context and queue, and counts the bright pixels
 * of each frame with a kernel of its own. No frame is copied or comes back from the device.
 *
 *   cc own_kernel.c -o own_kernel $(pkg-config --cflags --libs gstreamer-cl-1.0 gstreamer-app-1.0)
 *   ./own_kernel */
#include <gst/app/gstappsink.h>
#include <gst/cl/cl.h>

#define PIPELINE                                                                                   \
  "videotestsrc pattern=ball num-buffers=5 ! video/x-raw,format=I420,width=320,height=240 "        \
  "! clconvert name=convert ! video/x-raw,format=GRAY8 ! appsink name=sink sync=false"

static const char *source =
    "kernel void count_bright (global const uchar *frame, ulong offset, int stride,"
    "                          global int *count) {"
    "  if (frame[offset + get_global_id (1) * stride + get_global_id (0)] > 127)"
    "    atomic_inc (count);"
    "}";

/* To keep the example short, any failure ends the program. */
static void
require (gboolean ok, const char *step, GError *const *error)
{
  if (!ok) {
    g_printerr ("Could not %s. %s\n", step, error && *error ? (*error)->message : "");
    exit (1);
  }
}

static int
count_bright (GstClContext *context, cl_kernel kernel, cl_mem counter, GstSample *sample)
{
  cl_command_queue queue = gst_cl_context_get_cl_queue (context);
  g_autoptr (GError) error = NULL;
  GstVideoInfo info;
  gsize offset;

  gst_video_info_from_caps (&info, gst_sample_get_caps (sample));
  cl_mem frame = gst_cl_buffer_get_mem (gst_sample_get_buffer (sample), context, GST_MAP_READ,
                                        &offset, &error);
  require (frame != NULL, "get the frame", &error);

  /* The queue is in order, so this comes after clconvert's work with no waiting. */
  size_t size[] = { info.width, info.height };
  cl_ulong start = offset;
  cl_int count = 0;
  require (
      !clSetKernelArg (kernel, 0, sizeof (cl_mem), &frame) &&
          !clSetKernelArg (kernel, 1, sizeof start, &start) &&
          !clSetKernelArg (kernel, 2, sizeof (cl_int), &info.stride[0]) &&
          !clSetKernelArg (kernel, 3, sizeof (cl_mem), &counter) &&
          !clEnqueueFillBuffer (queue, counter, &count, sizeof count, 0, sizeof count, 0, NULL,
                                NULL) &&
          !clEnqueueNDRangeKernel (queue, kernel, 2, NULL, size, NULL, 0, NULL, NULL) &&
          !clEnqueueReadBuffer (queue, counter, CL_TRUE, 0, sizeof count, &count, 0, NULL, NULL),
      "run the kernel", NULL);
  return count;
}

static void
run (cl_context handle, cl_command_queue queue, cl_kernel kernel, cl_mem counter)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstClContext) context = gst_cl_context_new_wrapped (handle, queue, &error);
  require (context != NULL, "use the context", &error);
  g_autoptr (GstElement) pipeline = gst_parse_launch (PIPELINE, &error);
  require (!error, "make the pipeline", &error);

  g_autoptr (GstContext) gst_context = gst_cl_context_to_gst_context (context);
  gst_element_set_context (pipeline, gst_context);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  for (GstSample *sample; (sample = gst_app_sink_pull_sample (GST_APP_SINK (sink)));) {
    g_print ("%d bright pixels\n", count_bright (context, kernel, counter, sample));
    gst_sample_unref (sample);
  }

  g_autoptr (GstStructure) stats = NULL;
  guint64 downloaded;
  gst_child_proxy_get (GST_CHILD_PROXY (pipeline), "convert::stats", &stats, NULL);
  gst_structure_get_uint64 (stats, "downloaded-bytes", &downloaded);
  g_print ("%" G_GUINT64_FORMAT " bytes downloaded\n", downloaded);
  gst_element_set_state (pipeline, GST_STATE_NULL);
}

int
main (int argc, char **argv)
{
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;

  gst_init (&argc, &argv);
  require (!clGetPlatformIDs (1, &platform, NULL) &&
               !clGetDeviceIDs (platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL),
           "find an OpenCL device", NULL);

  cl_context handle = clCreateContext (NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue (handle, device, 0, NULL);
  cl_mem counter = clCreateBuffer (handle, CL_MEM_READ_WRITE, sizeof (cl_int), NULL, NULL);
  cl_program program = clCreateProgramWithSource (handle, 1, &source, NULL, NULL);
  require (queue && counter && !clBuildProgram (program, 1, &device, "", NULL, NULL),
           "set up OpenCL", NULL);
  cl_kernel kernel = clCreateKernel (program, "count_bright", NULL);

  run (handle, queue, kernel, counter);

  clReleaseKernel (kernel);
  clReleaseProgram (program);
  clReleaseMemObject (counter);
  clReleaseCommandQueue (queue);
  clReleaseContext (handle);
  return 0;
}
