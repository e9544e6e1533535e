/* gst-cl does whole jobs on files. It uses the elements as any application would. */
#include "gst/tools/command.h"

#include <gst/cl/cl.h>
#include <gst/pbutils/pbutils.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>

#define EXIT_USAGE 2
#define MIN_RATE 0.001
#define MAX_RATE 1000

static const Command *const commands[] = {
  &command_stabilize, &command_undistort, &command_track,    &command_find,    &command_tags,
  &command_flow,      &command_depth,     &command_odometry, &command_devices,
};

static const struct {
  const char *names;
  guint count;
} arguments[] = {
  [TAKES_NOTHING] = { "", 0 },
  [TAKES_ONE] = { "IN OUT", 2 },
  [TAKES_PICTURE] = { "PICTURE IN OUT", 3 },
  [TAKES_STEREO] = { "LEFT RIGHT OUT", 3 },
};

static gboolean force, side_by_side;
static char *device, *times_file, **files;
static double rate;

static const GOptionEntry job_options[] = {
  { "force", 'f', 0, G_OPTION_ARG_NONE, &force, "Replace the output if it exists" },
  { "device", 0, 0, G_OPTION_ARG_STRING, &device, "gpu, cpu, an index or part of a name", "NAME" },
  { "fps", 0, 0, G_OPTION_ARG_DOUBLE, &rate, "The frame rate of a folder of pictures (30)",
    "RATE" },
  { "times", 0, 0, G_OPTION_ARG_FILENAME, &times_file,
    "Or their capture times in seconds, one on each line", "FILE" },
  { NULL },
};

static const GOptionEntry stereo_options[] = {
  { "side-by-side", 0, 0, G_OPTION_ARG_NONE, &side_by_side,
    "Take both views from one input: IN OUT" },
  { NULL },
};

static const GOptionEntry file_options[] = {
  { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &files },
  { NULL },
};

static void
print_overview (FILE *stream)
{
  fputs ("Usage: gst-cl COMMAND [OPTION...] INPUT... OUTPUT\n\nExamples:\n", stream);
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    fprintf (stream, "%.*s\n", (int) strcspn (commands[i]->examples, "\n"), commands[i]->examples);
  fputs ("\nCommands:\n", stream);
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    fprintf (stream, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
  fputs ("\nAn input is a video, a photo, a folder of pictures, a URI or a camera such as\n"
         "/dev/video0. \"gst-cl COMMAND --help\" lists a command's options.\n",
         stream);
}

static void
add_settings (GOptionContext *context, Setting *settings)
{
  for (Setting *setting = settings; setting && setting->option; setting++) {
    const GOptionEntry entries[] = {
      { setting->option, 0, 0, G_OPTION_ARG_FILENAME, &setting->value, setting->help,
        setting->placeholder },
      { NULL },
    };
    g_option_context_add_main_entries (context, entries, NULL);
  }
}

static gboolean
parse_options (const Command *command, int argc, char **argv, GError **error)
{
  g_autofree char *program = g_strconcat ("gst-cl ", command->name, NULL);
  g_autofree char *summary =
      g_strdup_printf ("Examples:\n%s\n\n%s.", command->examples, command->summary);
  g_autofree char *extensions = output_list_extensions (command->outputs);
  g_autofree char *outputs = g_strdup_printf ("OUT may end in %s.\n", extensions);
  g_autoptr (GOptionContext) context = g_option_context_new (arguments[command->arguments].names);

  g_set_prgname (program);
  g_option_context_set_summary (context, summary);
  for (guint i = 0; i < JOB_MAX_SETTING_LISTS; i++)
    add_settings (context, command->settings[i]);
  if (command->options)
    g_option_context_add_main_entries (context, command->options, NULL);
  if (command->arguments == TAKES_STEREO)
    g_option_context_add_main_entries (context, stereo_options, NULL);
  if (command->arguments != TAKES_NOTHING) {
    g_option_context_add_main_entries (context, job_options, NULL);
    g_option_context_set_description (context, outputs);
  }
  g_option_context_add_main_entries (context, file_options, NULL);
  if (!g_option_context_parse (context, &argc, &argv, error))
    return FALSE;

  Arguments expected = side_by_side ? TAKES_ONE : command->arguments;
  if ((files ? g_strv_length (files) : 0) != arguments[expected].count)
    return FAIL_USAGE (error, "Usage: %s [OPTION...] %s", program, arguments[expected].names);
  if (rate != 0 && !(rate >= MIN_RATE && rate <= MAX_RATE))
    return FAIL_USAGE (error, "--fps must be from %g to %d.", MIN_RATE, MAX_RATE);
  if (rate != 0 && times_file)
    return FAIL_USAGE (error, "Give either --fps or --times.");
  return TRUE;
}

static void
set_rank (const char *name, guint rank)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find (name);

  if (factory)
    gst_plugin_feature_set_rank (GST_PLUGIN_FEATURE (factory), rank);
}

static void
start_gstreamer (void)
{
  if (device)
    g_setenv ("GST_CL_DEVICE", device, TRUE);
  gst_init (NULL, NULL);
  gst_pb_utils_init ();
  /* So the command needs no plugin path, and never meets the elements of another version. */
  gst_cl_register_elements (NULL);

  /* Only this parser reads the orientation of a JPEG, and GStreamer 1.22 does not pick it. */
  set_rank ("jpegparse", GST_RANK_PRIMARY + 1);
  /* Debian's FFmpeg lists this encoder on machines that lack its hardware. */
  set_rank ("avenc_h264_omx", GST_RANK_NONE);
}

static Input *
open_input (Job *job, const char *name, GError **error)
{
  Input *input = input_open (name, &(Timing){ rate, times_file }, error);
  if (!input)
    return NULL;

  g_ptr_array_add (job->protected, input->name);
  if (input->pictures)
    g_ptr_array_extend (job->protected, input->pictures->names, NULL, NULL);
  return input;
}

static gboolean
check_settings (Job *job, const Command *command, GError **error)
{
  for (guint i = 0; i < JOB_MAX_SETTING_LISTS; i++) {
    for (Setting *setting = job->settings[i]; setting && setting->option; setting++) {
      if (setting->value && g_str_equal (setting->placeholder, "FILE"))
        g_ptr_array_add (job->protected, setting->value);
      if (!setting->value && g_strcmp0 (setting->option, command->required) == 0)
        return FAIL_USAGE (error, "%s needs --%s %s.", command->name, setting->option,
                           setting->placeholder);
    }
  }
  return TRUE;
}

static gboolean
open_files (Job *job, const Command *command, GError **error)
{
  guint n_inputs = g_strv_length (files) - 1, main = command->arguments == TAKES_PICTURE ? 1 : 0;

  job->output = output_new (files[n_inputs], command->outputs, force, error);
  if (!job->output)
    return FALSE;
  job->input = open_input (job, files[main], error);
  if (!job->input)
    return FALSE;
  if ((rate != 0 || times_file) && !job->input->pictures)
    return FAIL_USAGE (error, "--fps and --times are for folders of pictures.");
  if (times_file)
    g_ptr_array_add (job->protected, times_file);
  output_follow (job->output, job->input);
  if (n_inputs == 1)
    return TRUE;
  job->other = open_input (job, files[1 - main], error);
  return job->other != NULL;
}

static void
print_result (const Job *job, double seconds)
{
  g_autofree char *title = output_get_title (job->output);
  g_autofree char *line = g_strdup_printf (
      "%s %s: %u %s in %.1f s%s%s.", job->was_interrupted ? "Interrupted. Wrote" : "Wrote", title,
      job->frames, job->frames == 1 ? "frame" : "frames", seconds, job->summary ? ", " : "",
      job->summary ? job->summary : "");

  report_result (line);
}

static gboolean
run (const Command *command, int argc, char **argv, GError **error)
{
  g_autoptr (GTimer) timer = g_timer_new ();
  g_auto (Job) job = { .settings = command->settings,
                       .protected = g_ptr_array_new (),
                       .stretches = command->analyses };

  if (!parse_options (command, argc, argv, error) || !check_settings (&job, command, error))
    return FALSE;
  start_gstreamer ();
  if (command->arguments == TAKES_NOTHING)
    return command->run (NULL, error);

  if (!open_files (&job, command, error) || !command->run (&job, error))
    return FALSE;
  if (!output_finish (job.output, error))
    return FALSE;
  print_result (&job, g_timer_elapsed (timer, NULL));
  return TRUE;
}

static const Command *
find_command (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++) {
    if (g_str_equal (name, commands[i]->name))
      return commands[i];
  }
  return NULL;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  /* Numbers keep their decimal point, in options and in files. */
  setlocale (LC_CTYPE, "");
  /* A limit on the size of files then gives an error, as a full disk does. */
  signal (SIGXFSZ, SIG_IGN);

  if (argc < 2) {
    print_overview (stderr);
    return EXIT_USAGE;
  }
  if (g_strv_contains ((const char *const[]){ "--help", "-h", "help", NULL }, argv[1])) {
    print_overview (stdout);
    return EXIT_SUCCESS;
  }
  if (g_str_equal (argv[1], "--version")) {
    puts ("gst-cl " VERSION);
    return EXIT_SUCCESS;
  }

  const Command *command = find_command (argv[1]);
  if (!command) {
    report_line ("There is no command \"%s\". \"gst-cl --help\" lists them.", argv[1]);
    return EXIT_USAGE;
  }
  if (run (command, argc - 1, argv + 1, &error))
    return EXIT_SUCCESS;
  report_line ("%s", error->message);
  return error->domain == G_OPTION_ERROR ? EXIT_USAGE : EXIT_FAILURE;
}
