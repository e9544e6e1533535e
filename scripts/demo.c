/* The program behind scripts/demo. It uses the elements as any application would.
 *
 * usage: demo FOLDER INPUT                 marks the corners of a photo or the tracks of a video
 *        demo FOLDER --stabilize VIDEO     puts a video and its steadied copy side by side
 *        demo FOLDER --shake VIDEO         the same, but shakes the video first
 *        demo FOLDER --find PICTURE INPUT  outlines the picture wherever it appears */
#include "scripts/demo-input.h"
#include "scripts/demo-play.h"

#include <locale.h>
#include <math.h>

/* The videoconvert passes frames through, unless they are of a format that we lack. */
#define DECODE(prefix)                                                                             \
  "uridecodebin name=" prefix "source caps=video/x-raw(ANY) expose-all-streams=false "             \
  "! videoconvert name=" prefix "decoded ! clconvert name=" prefix "upright video-direction=auto "

/* The converter gives gray pictures colour, so that the marks stand out. */
#define WRITE_AND_DRAW(overlay)                                                                    \
  "tee name=both both. ! queue ! clkeypointenc name=writer ! filesink name=keypoints "             \
  "both. ! queue ! videoconvert ! capsfilter name=canvas ! clkeypointoverlay " overlay

/* A camera's photo shows its subject far larger than a video does, beyond what clorb's levels span.
 * So a large picture is shrunk for clorb, and enlarged again to bring its keypoints back. */
#define MAX_PICTURE_SIDE 1024
#define DESCRIBE_PICTURE                                                                           \
  "clconvert name=shrinker method=area ! capsfilter name=shrunk ! clorb max-features=3000 "        \
  "levels=12 "                                                                                     \
  "! clconvert method=nearest ! capsfilter name=restored "

/* The pixels are made square, because the compositor would stretch others past their place. The
 * plain branch must hold the frames that the stabiliser looks ahead by. */
#define SIDE_BY_SIDE                                                                               \
  "clconvert ! video/x-raw,pixel-aspect-ratio=1/1 ! "                                              \
  "tee name=both both. ! queue max-size-buffers=0 max-size-bytes=0 max-size-time=0 ! pair.sink_0 " \
  "both. ! queue ! clstabilize name=stabilizer ! pair.sink_1 compositor name=pair "                \
  "background=black"

#define PHOTO_ENCODER "pngenc name=encoder snapshot=true"
#define VIDEO_ENCODER                                                                              \
  "vp8enc name=encoder deadline=1 cpu-used=8 min-quantizer=12 max-quantizer=12 ! webmmux"

/* The shaken clip is enlarged, so that its edges stay out of sight. */
#define SHAKE_ZOOM 1.08
#define SHAKE_SHIFT 0.015 /* Of the picture's height. */
#define SHAKE_ANGLE 0.01

typedef enum { JOB_MARK, JOB_STABILIZE, JOB_SHAKE, JOB_FIND } Job;

static const char *
get_elements (Job job, gboolean is_photo)
{
  switch (job) {
    case JOB_STABILIZE:
      return SIDE_BY_SIDE;
    case JOB_SHAKE:
      return "clwarp name=shaker matrix=<1,0,0,0,1,0> ! " SIDE_BY_SIDE;
    case JOB_FIND:
      return "clorb max-features=2000 ! match.sink " DECODE (
          "picture-") "! " DESCRIBE_PICTURE "! match.reference "
                      "clmatch name=match ! clmotion model=homography threshold=3 "
                      "! " WRITE_AND_DRAW ("points=none");
    default:
      return is_photo
                 ? "clharris max-corners=500 ! " WRITE_AND_DRAW ("")
                 : "clharris max-corners=500 ! cltrack ! " WRITE_AND_DRAW ("trail=10 color-by=id");
  }
}

/* Named after the input, so that it is never the input itself. */
static char *
get_output_path (const char *folder, const char *input, const char *role, const char *suffix)
{
  g_autofree char *stem = g_path_get_basename (input);
  char *dot = strrchr (stem, '.');

  if (dot && dot != stem)
    *dot = '\0';
  return g_strdup_printf ("%s/%.200s-%s.%s", folder, stem, role, suffix);
}

static void
get_frame_size (GstPad *pad, int *width, int *height)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  gst_structure_get (gst_caps_get_structure (caps, 0), "width", G_TYPE_INT, width, "height",
                     G_TYPE_INT, height, NULL);
}

static GstPadProbeReturn
place_on_the_right (GstPad *pad, GstPadProbeInfo *info, gpointer pipeline)
{
  int width, height;

  get_frame_size (pad, &width, &height);
  gst_child_proxy_set (pipeline, "pair::sink_1::xpos", width, NULL);
  return GST_PAD_PROBE_REMOVE;
}

static void
set_size (gpointer pipeline, const char *property, int width, int height)
{
  g_autoptr (GstCaps) caps = gst_caps_new_simple ("video/x-raw", "width", G_TYPE_INT, width,
                                                  "height", G_TYPE_INT, height, NULL);
  gst_child_proxy_set (pipeline, property, caps, NULL);
}

static GstPadProbeReturn
shrink_picture (GstPad *pad, GstPadProbeInfo *info, gpointer pipeline)
{
  int width, height;

  get_frame_size (pad, &width, &height);
  double scale = MIN (1, (double) MAX_PICTURE_SIDE / MAX (width, height));
  set_size (pipeline, "shrunk::caps", (int) ceil (width * scale), (int) ceil (height * scale));
  set_size (pipeline, "restored::caps", width, height);
  return GST_PAD_PROBE_REMOVE;
}

/* Decoders sometimes give two frames the same time. vp8enc would lose the second, and with it the
 * picture up to the next key frame. */
static GstPadProbeReturn
separate_times (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstClockTime *earliest = data;
  GstBuffer *frame = info->data = gst_buffer_make_writable (info->data);

  if (GST_BUFFER_PTS_IS_VALID (frame)) {
    GST_BUFFER_PTS (frame) = MAX (GST_BUFFER_PTS (frame), *earliest);
    *earliest = GST_BUFFER_PTS (frame) + GST_MSECOND;
  }
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
count_found (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  GstCustomMeta *meta =
      gst_buffer_get_custom_meta (gst_pad_probe_info_get_buffer (info), "GstClMotionMeta");
  gboolean found = FALSE;

  gst_structure_get_boolean (gst_custom_meta_get_structure (meta), "found", &found);
  *(int *) count += found;
  return GST_PAD_PROBE_OK;
}

/* A hand trembles a few times a second. */
static double
tremble (double seconds, double phase)
{
  return 0.6 * sin (2 * G_PI * 2.3 * seconds + phase) +
         0.4 * sin (2 * G_PI * 5.9 * seconds + 3 * phase);
}

static GstPadProbeReturn
shake (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  double seconds = (double) GST_BUFFER_PTS (gst_pad_probe_info_get_buffer (info)) / GST_SECOND;
  double angle = SHAKE_ANGLE * tremble (seconds, 0);
  double c = SHAKE_ZOOM * cos (angle), s = SHAKE_ZOOM * sin (angle);
  g_auto (GValue) array = G_VALUE_INIT, item = G_VALUE_INIT;
  int width, height;

  get_frame_size (pad, &width, &height);
  double x = width / 2.0, y = height / 2.0, reach = SHAKE_SHIFT * height;
  const double matrix[] = { c, -s, x - c * x + s * y + reach * tremble (seconds, 1),
                            s, c,  y - s * x - c * y + reach * tremble (seconds, 2) };
  g_value_init (&array, GST_TYPE_ARRAY);
  g_value_init (&item, G_TYPE_DOUBLE);
  for (gsize i = 0; i < G_N_ELEMENTS (matrix); i++) {
    g_value_set_double (&item, matrix[i]);
    gst_value_array_append_value (&array, &item);
  }
  g_object_set_property (G_OBJECT (GST_PAD_PARENT (pad)), "matrix", &array);
  return GST_PAD_PROBE_OK;
}

static gboolean
run (Job job, const char *folder, const char *input, const char *picture, GError **error)
{
  gboolean stabilizes = job == JOB_STABILIZE || job == JOB_SHAKE, is_photo, picture_is_photo = TRUE;
  g_autofree char *uri = demo_open_input (input, &is_photo, error);
  g_autofree char *picture_uri =
      uri && picture ? demo_open_input (picture, &picture_is_photo, error) : NULL;
  if (*error)
    return FALSE;
  if (!picture_is_photo || (stabilizes && is_photo)) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_WRONG_TYPE, "%s: It is a %s.",
                 stabilizes ? input : picture,
                 stabilizes ? "photo, and --stabilize needs a video"
                            : "video, and --find takes the picture first");
    return FALSE;
  }

  g_autofree char *description =
      g_strdup_printf (DECODE ("") "! %s ! videoconvert ! %s ! filesink name=result",
                       get_elements (job, is_photo), is_photo ? PHOTO_ENCODER : VIDEO_ENCODER);
  g_autoptr (GstElement) pipeline =
      gst_parse_launch_full (description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);
  if (!pipeline)
    return FALSE;

  /* Names are set as properties, so that no character in them means anything to the parser. */
  GstChildProxy *elements = GST_CHILD_PROXY (pipeline);
  g_autofree char *keypoints = get_output_path (folder, input, "keypoints", "jsonl");
  g_autofree char *result = get_output_path (folder, input, stabilizes ? "stabilized" : "annotated",
                                             is_photo ? "png" : "webm");
  gst_child_proxy_set (elements, "source::uri", uri, "result::location", result, NULL);
  if (stabilizes) {
    demo_probe_frames (pipeline, "stabilizer", place_on_the_right, pipeline);
  } else {
    g_autoptr (GstCaps) canvas = gst_caps_new_simple ("video/x-raw", "format", G_TYPE_STRING,
                                                      is_photo ? "RGBA" : "I420", NULL);
    gst_child_proxy_set (elements, "keypoints::location", keypoints, "canvas::caps", canvas, NULL);
  }
  if (job == JOB_SHAKE)
    demo_probe_frames (pipeline, "shaker", shake, NULL);
  if (is_photo)
    demo_probe_frames (pipeline, "decoded", demo_mend_deep_png, NULL);
  GstClockTime earliest = 0;
  demo_probe_frames (pipeline, "encoder", separate_times, &earliest);
  int n_found = 0;
  if (picture) {
    gst_child_proxy_set (elements, "picture-source::uri", picture_uri, NULL);
    demo_probe_frames (pipeline, "picture-decoded", demo_mend_deep_png, NULL);
    demo_probe_frames (pipeline, "shrinker", shrink_picture, pipeline);
    demo_probe_frames (pipeline, "writer", count_found, &n_found);
  }

  /* Should this fail, filesink says why. */
  g_mkdir_with_parents (folder, 0777);
  if (!demo_play (pipeline, error)) {
    g_prefix_error (error, "%s: ", input);
    return FALSE;
  }
  if (picture)
    g_print ("Found:     in %d %s\n", n_found, n_found == 1 ? "frame" : "frames");
  if (!stabilizes)
    g_print ("Keypoints: %s\n", keypoints);
  g_print ("%s: %s\n", stabilizes ? "Steadied" : "Annotated", result);
  return TRUE;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  Job job = JOB_MARK;

  if (argc == 4 && g_str_equal (argv[2], "--stabilize")) {
    job = JOB_STABILIZE;
  } else if (argc == 4 && g_str_equal (argv[2], "--shake")) {
    job = JOB_SHAKE;
  } else if (argc == 5 && g_str_equal (argv[2], "--find")) {
    job = JOB_FIND;
  } else if (argc != 3) {
    g_printerr ("usage: %s FOLDER [--stabilize | --shake | --find PICTURE] INPUT\n", argv[0]);
    return 2;
  }

  setlocale (LC_ALL, "");
  /* Only this parser reads the orientation of a JPEG, and GStreamer 1.22 does not pick it. */
  g_setenv ("GST_PLUGIN_FEATURE_RANK", "jpegparse:max", FALSE);
  gst_init (NULL, NULL);
  run (job, argv[1], argv[argc - 1], job == JOB_FIND ? argv[3] : NULL, &error);
  if (error)
    g_printerr ("%s\n", error->message);
  return error ? 1 : 0;
}
