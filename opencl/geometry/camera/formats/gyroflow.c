/* Gyroflow's lens profiles. One is calibrated in a single recording mode, and lists others that it
 * also serves under compatible_settings. Those that stabilise in the camera show only a share of
 * the picture, which is their crop. */
#include "opencl/geometry/camera/formats/formats.h"

/* A message names at most this many modes. */
#define MAX_LISTED 8

typedef struct {
  const char *identifier;
  char name[32];
  double width, height, crop;
} Mode;

/* Some profiles are for footage that the camera has stretched, which no lens model describes. */
static gboolean
check_unstretched (const OclNode *node, GError **error)
{
  static const char *const keys[] = { "input_horizontal_stretch", "input_vertical_stretch" };

  if (ocl_node_has (node, "digital_lens"))
    return OCL_DOCUMENT_ERROR (error, "it has a digital_lens, which is not supported");
  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++) {
    double stretch = 1;
    if (ocl_node_has (node, keys[i]) && !ocl_node_get_numbers (node, keys[i], &stretch, 1, error))
      return FALSE;
    if (stretch != 1 && stretch != 0)
      return OCL_DOCUMENT_ERROR (error, "%s is not 1, which is not supported", keys[i]);
  }
  return TRUE;
}

static gboolean
read_optional (const OclNode *node, const char *key, double *number, GError **error)
{
  return !ocl_node_has (node, key) || ocl_node_get_numbers (node, key, number, 1, error);
}

/* Keeps the numbers of @mode that @node lacks. An identifier such as
 * gopro-hero10black-wide-1920x1080@59940-hsboost ends in the mode's name. A mode without one is
 * named by its crop. */
static gboolean
read_mode (Mode *mode, const OclNode *node, GError **error)
{
  if (!read_optional (node, "width", &mode->width, error) ||
      !read_optional (node, "height", &mode->height, error) ||
      !read_optional (node, "crop", &mode->crop, error))
    return FALSE;
  if (mode->crop < 0.01 || mode->crop > 100)
    return OCL_DOCUMENT_ERROR (error, "a crop must be from 0.01 to 100");

  mode->identifier = ocl_node_get_text (node, "identifier", NULL);
  const char *rate = mode->identifier ? strchr (mode->identifier, '@') : NULL;
  const char *dash = rate ? strchr (rate, '-') : NULL;
  if (dash && dash[1])
    g_strlcpy (mode->name, dash + 1, sizeof mode->name);
  else
    g_ascii_formatd (mode->name, sizeof mode->name, "%g", mode->crop);
  g_strcanon (mode->name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.", '_');
  return TRUE;
}

/* The profile's own mode comes first. */
static GArray *
read_modes (const OclCamera *camera, const OclNode *node, GError **error)
{
  g_autoptr (GArray) modes = g_array_new (FALSE, FALSE, sizeof (Mode));
  Mode own = { .width = camera->width, .height = camera->height, .crop = 1 };
  guint count;
  const OclNode *const *entries = ocl_node_get_items (node, "compatible_settings", &count);

  if (!read_mode (&own, node, error))
    return NULL;
  g_array_append_val (modes, own);
  for (guint i = 0; i < count; i++) {
    Mode mode = own;
    if (!read_mode (&mode, entries[i], error))
      return NULL;
    if (!ocl_node_has (entries[i], "digital_lens"))
      g_array_append_val (modes, mode);
  }
  return g_steal_pointer (&modes);
}

/* The modes of the picture's size. If there is none, it was scaled and may come from any. */
static GPtrArray *
find_candidates (GArray *modes, OclPicture picture)
{
  GPtrArray *found = g_ptr_array_new ();

  for (int any_size = 0; any_size < 2 && found->len == 0; any_size++) {
    for (guint i = 0; i < modes->len; i++) {
      Mode *mode = &g_array_index (modes, Mode, i);
      if (any_size || (mode->width == picture.width && mode->height == picture.height))
        g_ptr_array_add (found, mode);
    }
  }
  return found;
}

static gboolean
have_same_name (gconstpointer a, gconstpointer b)
{
  return g_str_equal (((const Mode *) a)->name, ((const Mode *) b)->name);
}

static char *
list_modes (GPtrArray *modes)
{
  g_autoptr (GPtrArray) listed = g_ptr_array_new ();
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < modes->len && listed->len < MAX_LISTED; i++) {
    Mode *mode = modes->pdata[i];
    if (g_ptr_array_find_with_equal_func (listed, mode, have_same_name, NULL))
      continue;
    g_string_append_printf (text, "%s%s (crop %g)", listed->len ? ", " : "", mode->name,
                            mode->crop);
    g_ptr_array_add (listed, mode);
  }
  return g_string_free (text, FALSE);
}

static gboolean
find_crop (OclCalibration *calibration, const OclCalibrationSource *source, OclPicture picture,
           double *crop, GError **error)
{
  g_autoptr (GArray) modes = read_modes (&calibration->camera, source->document, error);
  if (!modes)
    return FALSE;

  g_autoptr (GPtrArray) candidates = find_candidates (modes, picture);
  g_autofree char *list = list_modes (candidates);
  const char *wanted = source->mode;
  gboolean disagree = FALSE;
  *crop = 0;
  for (guint i = 0; i < candidates->len; i++) {
    const Mode *mode = candidates->pdata[i];
    if (wanted && !g_str_equal (wanted, mode->name) && g_strcmp0 (wanted, mode->identifier) != 0)
      continue;
    disagree |= *crop > 0 && *crop != mode->crop;
    *crop = mode->crop;
  }

  if (*crop == 0)
    return OCL_DOCUMENT_ERROR (error, "it has no such mode for a %dx%d picture, only %s",
                               picture.width, picture.height, list);
  if (!disagree)
    return TRUE;
  if (wanted)
    return OCL_DOCUMENT_ERROR (error, "its modes of that name differ in their crop. Set mode to "
                                      "the whole identifier of one");

  *crop = g_array_index (modes, Mode, 0).crop;
  g_snprintf (calibration->doubt, sizeof calibration->doubt,
              "its recording modes show different parts of the picture, and a crop of %g is "
              "assumed. Set mode to one of %s",
              *crop, list);
  return TRUE;
}

static gboolean
read_camera (OclCamera *camera, const OclNode *node, GError **error)
{
  gboolean is_standard = ocl_format_is_true (node, "use_opencv_standard") &&
                         !ocl_format_is_true (node, "use_opencv_fisheye");
  OclLensModel model = is_standard ? OCL_LENS_RADIAL_TANGENTIAL : OCL_LENS_EQUIDISTANT;
  const OclNode *lens =
      ocl_node_get_mapping (node, is_standard ? "calib_params" : "fisheye_params", error);
  const OclNode *sides = lens ? ocl_node_get_mapping (node, "calib_dimension", error) : NULL;
  double size[2];

  if (!sides || !check_unstretched (node, error) || !ocl_format_read_model (&model, node, error))
    return FALSE;
  if (!ocl_format_read_matrix (&camera->matrix, lens, "camera_matrix", error) ||
      !ocl_format_read_lens (camera, model, lens, "distortion_coeffs", error))
    return FALSE;
  if (!ocl_node_get_numbers (sides, "w", &size[0], 1, error) ||
      !ocl_node_get_numbers (sides, "h", &size[1], 1, error))
    return FALSE;
  return ocl_format_set_size (camera, size, "calib_dimension", error);
}

static gboolean
recognize (const OclNode *document)
{
  return ocl_node_has (document, "fisheye_params") || ocl_node_has (document, "calib_dimension");
}

static gboolean
read_profile (OclCalibration *calibration, const OclCalibrationSource *source, OclPicture picture,
              GError **error)
{
  OclCamera *camera = &calibration->camera;
  double crop;

  if (!read_camera (camera, source->document, error) ||
      !find_crop (calibration, source, picture, &crop, error))
    return FALSE;
  camera->matrix.m[0] /= crop;
  camera->matrix.m[4] /= crop;
  if (ocl_format_is_true (source->document, "asymmetrical"))
    return TRUE;

  /* Gyroflow ignores the stored centre, which is often a poor fit, and takes half the size of the
   * picture at hand. A picture of another shape is for the caller to refuse. */
  ocl_calibration_resize (calibration, picture, NULL);
  camera->matrix.m[2] = camera->width / 2.0;
  camera->matrix.m[5] = camera->height / 2.0;
  return TRUE;
}

const OclCalibrationFormat ocl_format_gyroflow = { .recognize = recognize, .read = read_profile };
