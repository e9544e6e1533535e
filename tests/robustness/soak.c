/* Runs pipelines side by side for many frames, and fails if anything grows with the frames. */
#include "tests/robustness/resident.h"
#include "tests/robustness/rig.h"
#include "tests/robustness/shim.h"

#define MIB (1024 * 1024)
#define QUICK_FRAMES 200

/* Each pipeline's queues and aggregators may be fuller at one reading than at the other, or than
 * ever before. These bounds cover that, and do not depend on the count of frames. */
#define SPARE_ALLOCATIONS 64
#define SPARE_OBJECTS 256
#define SPARE_RESIDENT_BYTES (2 * MIB)

static int n_frames = 2000, n_pipelines = 1;
static char *scenario_names;
static gboolean uses_vga;

typedef struct {
  gint64 resident, objects, allocations;
} Reading;

/* All sources stop at the same frame while the last to arrive takes a reading. */
typedef struct {
  GMutex lock;
  GCond taken;
  GPtrArray *rigs;
  int n_waiting, n_readings;
  Reading readings[2];
} Checkpoints;

static int
lacks_stats (gconstpointer item, gconstpointer unused)
{
  GObject *element = g_value_get_object (item);

  return !g_object_class_find_property (G_OBJECT_GET_CLASS (element), "device-name");
}

/* Any element that has a device will do, since they all report their pipeline's queue. */
static GstElement *
find_element_with_stats (Rig *rig)
{
  g_autoptr (GstIterator) elements =
      gst_bin_iterate_elements (GST_BIN (support_element (rig_get_pipeline (rig), NULL)));
  g_auto (GValue) found = G_VALUE_INIT;

  fail_unless (gst_iterator_find_custom (elements, lacks_stats, &found, NULL));
  return g_value_dup_object (&found);
}

static Reading
take_reading (GPtrArray *rigs)
{
  Reading reading = { resident_get_size (), shim_get_census ().objects, 0 };

  for (guint i = 0; i < rigs->len; i++) {
    g_autoptr (GstStructure) stats = NULL;
    guint64 allocations = 0;
    g_autoptr (GstElement) element = find_element_with_stats (rigs->pdata[i]);
    g_object_get (element, "stats", &stats, NULL);
    fail_unless (gst_structure_get_uint64 (stats, "allocations", &allocations));
    reading.allocations += (gint64) allocations;
  }
  return reading;
}

static void
pass_checkpoints (Rig *rig, guint64 count, gpointer data)
{
  Checkpoints *points = data;

  if (count != (guint64) n_frames / 5 && count != (guint64) n_frames)
    return;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&points->lock);
  int index = points->n_readings;
  if (++points->n_waiting == n_pipelines) {
    points->readings[points->n_readings++] = take_reading (points->rigs);
    points->n_waiting = 0;
    g_cond_broadcast (&points->taken);
  }
  while (points->n_readings == index)
    g_cond_wait (&points->taken, &points->lock);
}

static void
assert_flat (const char *name, gint64 before, gint64 after, gint64 spare)
{
  g_print ("%s: %" G_GINT64_FORMAT " at frame %d, %" G_GINT64_FORMAT " at frame %d\n", name, before,
           n_frames / 5, after, n_frames);
  fail_unless (after - before <= spare * n_pipelines, "%s grew", name);
}

/* One that fails never reaches its checkpoint, where the others would wait for it. */
static void
wait_for_all (GPtrArray *rigs)
{
  g_autoptr (GPtrArray) running = g_ptr_array_new ();

  g_ptr_array_extend (running, rigs, NULL, NULL);
  for (guint i = 0; running->len > 0; i++) {
    Rig *rig = running->pdata[i % running->len];
    if (support_has_ended (rig_get_pipeline (rig), G_USEC_PER_SEC / 10)) {
      /* This fails on an error, before rig_stop() could wait for a source at its checkpoint. */
      support_wait_for_eos (rig_get_pipeline (rig));
      rig_stop (rig);
      rig_assert_all_right (rig, n_frames, "the soak");
      g_ptr_array_remove (running, rig);
    }
  }
}

GST_START_TEST (nothing_grows)
{
  const Scenario *scenario = &scenarios[__i__];
  Checkpoints points = { .rigs = g_ptr_array_new_with_free_func ((GDestroyNotify) rig_free) };
  const Reading *before = &points.readings[0], *after = &points.readings[1];

  g_print ("%s\n", scenario->name);
  for (int i = 0; i < n_pipelines; i++) {
    Rig *rig = rig_new (scenario, i % 2 ? RIG_SYSTEM_MEMORY : RIG_OUR_POOL);
    rig_learn (rig, uses_vga ? RIG_VGA : RIG_TINY);
    rig_set_hook (rig, pass_checkpoints, &points);
    g_ptr_array_add (points.rigs, rig);
  }
  for (int i = 0; i < n_pipelines; i++)
    rig_start (points.rigs->pdata[i], n_frames);
  wait_for_all (points.rigs);
  g_ptr_array_unref (points.rigs);

  /* A spare allocation takes memory too. */
  gint64 frame_bytes = uses_vga ? 640 * 480 * 3 / 2 : 0;
  fail_unless_equals_int (points.n_readings, 2);
  assert_flat ("Allocations", before->allocations, after->allocations, SPARE_ALLOCATIONS);
  assert_flat ("OpenCL objects", before->objects, after->objects, SPARE_OBJECTS);
  assert_flat ("Resident bytes", before->resident, after->resident,
               SPARE_RESIDENT_BYTES +
                   (after->allocations - before->allocations) * frame_bytes / n_pipelines);
}
GST_END_TEST;

int
main (int argc, char **argv)
{
  const GOptionEntry options[] = {
    { "frames", 0, 0, G_OPTION_ARG_INT, &n_frames, "Frames for each pipeline (2000)", "N" },
    { "pipelines", 0, 0, G_OPTION_ARG_INT, &n_pipelines, "Pipelines at once (1)", "N" },
    { "scenarios", 0, 0, G_OPTION_ARG_STRING, &scenario_names, "Only these, with commas between",
      "NAMES" },
    { "vga", 0, 0, G_OPTION_ARG_NONE, &uses_vga, "Frames of 640x480, not tiny ones", NULL },
    { 0 },
  };
  g_autoptr (GOptionContext) parser = g_option_context_new (NULL);
  g_autoptr (GError) error = NULL;

  g_option_context_add_main_entries (parser, options, NULL);
  if (!g_option_context_parse (parser, &argc, &argv, &error) || n_frames < 5 || n_pipelines < 1) {
    g_printerr ("%s\n", error ? error->message : "Give at least 5 frames and 1 pipeline.");
    return EXIT_FAILURE;
  }

  if (support_is_quick ())
    n_frames = MIN (n_frames, QUICK_FRAMES);
  if (scenario_names)
    g_setenv ("GST_CL_TEST_SCENARIOS", scenario_names, TRUE);

  gst_check_init (&argc, &argv);
  Suite *suite = suite_create ("soak");
  TCase *tcase = support_add_tcase (suite, "soak");
  tcase_set_timeout (tcase, 0);
  tcase_add_checked_fixture (tcase, rig_hold_device, rig_release_device);
  scenarios_add_registry_test (tcase);
  scenarios_add_test (tcase, nothing_grows, scenario->pipeline);
  return gst_check_run_suite (suite, "soak", __FILE__);
}
