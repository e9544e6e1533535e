/* Times NVIDIA's NPP on the pictures that gst-cl-bench exported, and prints a line of JSON a row.
 *
 * usage: npp_peer FOLDER SECONDS ROTATED_MIB NAME/WxH... */
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <map>
#include <npp.h>
#include <stdexcept>
#include <string>
#include <vector>

namespace
{

/* These agree with the C program. */
const int pyramid_levels = 5, n_samples = 9;

typedef std::vector<Npp8u> Bytes;

NppStreamContext context;
std::string folder;
double seconds;
size_t rotated_bytes;

void
check (cudaError_t status)
{
  if (status != cudaSuccess)
    throw std::runtime_error (cudaGetErrorString (status));
}

/* Positive statuses are warnings. */
void
check (NppStatus status)
{
  if (status < 0)
    throw std::runtime_error ("NPP status " + std::to_string ((int) status));
}

/* Equal slots of device memory, each aligned as an allocation of its own would be. */
class Ring
{
public:
  Ring (int n_slots, size_t size) : pitch ((size + 511) / 512 * 512)
  {
    check (cudaMalloc (&memory, pitch * n_slots));
    check (cudaMemset (memory, 0, pitch * n_slots));
  }
  Ring (const Ring &) = delete;
  ~Ring ()
  {
    cudaFree (memory);
  }
  Npp8u *operator[] (int slot) const
  {
    return memory + slot * pitch;
  }

private:
  size_t pitch;
  Npp8u *memory = nullptr;
};

Bytes
read_picture (NppiSize size, const char *name, size_t count)
{
  std::string path =
      folder + "/" + std::to_string (size.width) + "x" + std::to_string (size.height) + "." + name;
  std::ifstream file (path, std::ios::binary);
  Bytes bytes (count);

  if (!file.read ((char *) bytes.data (), count))
    throw std::runtime_error ("A picture is missing.");
  return bytes;
}

struct Result {
  std::vector<double> samples;
  Bytes output;
};

/* By the host's clock and with a wait after each batch, as the other rows are. */
Result
measure (const Bytes &input, size_t out_size, const std::function<void (Npp8u *, Npp8u *)> &step)
{
  int n_slots = (int) (rotated_bytes / (input.size () + out_size)) + 1, slot = 0;
  Ring in (n_slots, input.size ()), out (n_slots, out_size);
  auto run = [&] (int count) {
    auto start = std::chrono::steady_clock::now ();
    for (int i = 0; i < count; i++, slot = (slot + 1) % n_slots)
      step (in[slot], out[slot]);
    check (cudaDeviceSynchronize ());
    return std::chrono::duration<double> (std::chrono::steady_clock::now () - start).count ();
  };

  for (int i = 0; i < n_slots; i++)
    check (cudaMemcpy (in[i], input.data (), input.size (), cudaMemcpyHostToDevice));
  run (n_slots);

  int batch = (int) (seconds / n_samples / (run (100) / 100)) + 1;
  Result result = { {}, Bytes (out_size) };
  for (int i = 0; i < n_samples; i++)
    result.samples.push_back (run (batch) / batch * 1e6);
  std::sort (result.samples.begin (), result.samples.end ());

  check (cudaMemcpy (result.output.data (), out[0], out_size, cudaMemcpyDeviceToHost));
  if (std::all_of (result.output.begin (), result.output.end (), [] (Npp8u byte) { return !byte; }))
    throw std::runtime_error ("The output is empty.");
  return result;
}

size_t
area (NppiSize size)
{
  return (size_t) size.width * size.height;
}

Bytes
to_planes (const Bytes &rgba)
{
  Bytes planes (rgba.size ());

  for (size_t i = 0; i < rgba.size (); i++)
    planes[i % 4 * (rgba.size () / 4) + i / 4] = rgba[i];
  return planes;
}

Result
expect (Result result, const Bytes &expected)
{
  if (result.output != expected)
    throw std::runtime_error ("The output is wrong.");
  return result;
}

Result
corner_score (NppiSize size)
{
  Ring scratch (1, area (size) * 32);

  return measure (read_picture (size, "stepping", area (size)), area (size) * 4,
                  [&] (Npp8u *in, Npp8u *out) {
                    check (nppiFilterHarrisCornersBorder_8u32f_C1R_Ctx (
                        in, size.width, size, { 0, 0 }, (Npp32f *) out, size.width * 4, size,
                        NPP_FILTER_SOBEL, NPP_MASK_SIZE_3_X_3, NPP_MASK_SIZE_3_X_3, 0.04f, 1.f,
                        NPP_BORDER_REPLICATE, scratch[0], context));
                  });
}

Result
pyramid (NppiSize size)
{
  const Npp32f weights[] = { 1 / 16.f, 4 / 16.f, 6 / 16.f, 4 / 16.f, 1 / 16.f };
  Ring taps (1, sizeof weights);
  NppiSize levels[pyramid_levels] = { size };
  size_t offsets[pyramid_levels + 1] = { 0, 0 };

  check (cudaMemcpy (taps[0], weights, sizeof weights, cudaMemcpyHostToDevice));
  for (int n = 1; n < pyramid_levels; n++) {
    levels[n] = { (levels[n - 1].width + 1) / 2, (levels[n - 1].height + 1) / 2 };
    offsets[n + 1] = offsets[n] + (area (levels[n]) + 511) / 512 * 512;
  }
  return measure (read_picture (size, "stepping", area (size)), offsets[pyramid_levels],
                  [&] (Npp8u *in, Npp8u *out) {
                    for (int n = 1; n < pyramid_levels; n++)
                      check (nppiFilterGaussPyramidLayerDownBorder_8u_C1R_Ctx (
                          n == 1 ? in : out + offsets[n - 1], levels[n - 1].width, levels[n - 1],
                          { 0, 0 }, out + offsets[n], levels[n].width, levels[n], 2.f, 5,
                          (const Npp32f *) taps[0], NPP_BORDER_MIRROR, context));
                  });
}

Result
split (NppiSize size)
{
  size_t n = area (size);
  Bytes rgba = read_picture (size, "rgba", n * 4);
  auto step = [&] (Npp8u *in, Npp8u *out) {
    Npp8u *planes[] = { out, out + n, out + 2 * n, out + 3 * n };
    check (nppiCopy_8u_C4P4R_Ctx (in, size.width * 4, planes, size.width, size, context));
  };

  return expect (measure (rgba, n * 4, step), to_planes (rgba));
}

Result
merge (NppiSize size)
{
  size_t n = area (size);
  Bytes rgba = read_picture (size, "rgba", n * 4);
  auto step = [&] (Npp8u *in, Npp8u *out) {
    const Npp8u *planes[] = { in, in + n, in + 2 * n, in + 3 * n };
    check (nppiCopy_8u_P4C4R_Ctx (planes, size.width, out, size.width * 4, size, context));
  };

  return expect (measure (to_planes (rgba), n * 4, step), rgba);
}

Result
nv12_to_rgb (NppiSize size)
{
  size_t n = area (size);

  return measure (read_picture (size, "nv12", n * 3 / 2), n * 3, [&] (Npp8u *in, Npp8u *out) {
    const Npp8u *planes[] = { in, in + n };
    check (nppiNV12ToRGB_8u_P2C3R_Ctx (planes, size.width, out, size.width * 3, size, context));
  });
}

Result
to_float (NppiSize size)
{
  return measure (read_picture (size, "stepping", area (size)), area (size) * 4,
                  [&] (Npp8u *in, Npp8u *out) {
                    check (nppiConvert_8u32f_C1R_Ctx (in, size.width, (Npp32f *) out,
                                                      size.width * 4, size, context));
                  });
}

Result
debayer (NppiSize size)
{
  Bytes rgba = read_picture (size, "rgba", area (size) * 4), mosaic (area (size));

  for (size_t i = 0; i < mosaic.size (); i++)
    mosaic[i] = rgba[4 * i + i % size.width % 2 + i / size.width % 2];
  return measure (mosaic, rgba.size (), [&] (Npp8u *in, Npp8u *out) {
    check (nppiCFAToRGBA_8u_C1AC4R_Ctx (in, size.width, size, { 0, 0, size.width, size.height },
                                        out, size.width * 4, NPPI_BAYER_RGGB, NPPI_INTER_UNDEFINED,
                                        255, context));
  });
}

/* The matrix and the lens are those of warps.c. */
template <int channels>
Result
warp (NppiSize size)
{
  int step = size.width * channels;
  NppiRect all = { 0, 0, size.width, size.height };
  const double matrix[3][3] = { { 1.1, 0.03, -0.06 * size.width },
                                { -0.03, 1.1, -0.02 * size.height },
                                { 0.002 / size.width, 0.002 / size.height, 1 } };
  auto function = channels == 1 ? nppiWarpPerspective_8u_C1R_Ctx : nppiWarpPerspective_8u_C4R_Ctx;

  return measure (read_picture (size, channels == 1 ? "stepping" : "rgba", area (size) * channels),
                  area (size) * channels, [&] (Npp8u *in, Npp8u *out) {
                    check (function (in, size, step, all, out, step, all, matrix, NPPI_INTER_LINEAR, context));
                  });
}

template <int channels>
Result
undistort (NppiSize size)
{
  const double focal = 0.6 * size.width, k1 = -0.28, k2 = 0.07, p1 = 2e-4, p2 = 1e-4;
  size_t n = area (size);
  std::vector<Npp32f> coordinates (2 * n);
  Ring maps (2, n * sizeof (Npp32f));

  for (size_t i = 0; i < n; i++) {
    double x = (i % size.width - size.width / 2.0) / focal, y = (i / size.width - size.height / 2.0) / focal;
    double r2 = x * x + y * y, scale = 1 + r2 * (k1 + r2 * k2);
    coordinates[i] = (x * scale + 2 * p1 * x * y + p2 * (r2 + 2 * x * x)) * focal + size.width / 2.0;
    coordinates[n + i] = (y * scale + 2 * p2 * x * y + p1 * (r2 + 2 * y * y)) * focal + size.height / 2.0;
  }
  for (int axis = 0; axis < 2; axis++)
    check (cudaMemcpy (maps[axis], &coordinates[axis * n], n * sizeof (Npp32f), cudaMemcpyHostToDevice));

  int step = size.width * channels, map_step = size.width * sizeof (Npp32f);
  auto function = channels == 1 ? nppiRemap_8u_C1R_Ctx : nppiRemap_8u_C4R_Ctx;
  return measure (read_picture (size, channels == 1 ? "stepping" : "rgba", n * channels), n * channels,
                  [&] (Npp8u *in, Npp8u *out) {
                    check (function (in, size, step, { 0, 0, size.width, size.height }, (Npp32f *) maps[0], map_step,
                                     (Npp32f *) maps[1], map_step, out, step, size, NPPI_INTER_LINEAR, context));
                  });
}

void
begin_row (const std::string &name, const std::string &size)
{
  printf ("{\"name\": \"%s\", \"size\": \"%s\", \"implementation\": \"npp\", ", name.c_str (),
          size.c_str ());
}

void
open_device ()
{
  cudaDeviceProp device;
  const NppLibraryVersion *version = nppGetLibVersion ();

  check (cudaGetDeviceProperties (&device, 0));
  context.nMultiProcessorCount = device.multiProcessorCount;
  context.nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor;
  context.nMaxThreadsPerBlock = device.maxThreadsPerBlock;
  context.nSharedMemPerBlock = device.sharedMemPerBlock;
  context.nCudaDevAttrComputeCapabilityMajor = device.major;
  context.nCudaDevAttrComputeCapabilityMinor = device.minor;
  begin_row ("about", "");
  printf ("\"version\": \"%d.%d.%d on %s\"}\n", version->major, version->minor, version->build,
          device.name);
}

void
run_row (const std::string &row)
{
  static const std::map<std::string, Result (*) (NppiSize)> jobs = {
    { "corner-score", corner_score }, { "pyramid", pyramid },
    { "split-rgba", split },          { "merge-rgba", merge },
    { "nv12-to-rgb", nv12_to_rgb },   { "uint8-to-float32", to_float },
    { "debayer-bilinear", debayer },
    { "warp-gray", warp<1> }, { "warp-rgba", warp<4> }, { "undistort-gray", undistort<1> }, { "undistort-rgba", undistort<4> },
  };
  std::string name = row.substr (0, row.find ('/')), text = row.substr (row.find ('/') + 1);
  NppiSize size;

  if (!jobs.count (name) || sscanf (text.c_str (), "%dx%d", &size.width, &size.height) != 2)
    return;
  begin_row (name, text);
  try {
    Result result = jobs.at (name) (size);
    for (int i = 0; i < n_samples; i++)
      printf ("%s%.6g", i ? ", " : "\"samples_us\": [", result.samples[i]);
    printf ("]}\n");
  } catch (const std::runtime_error &error) {
    printf ("\"error\": \"%s\"}\n", error.what ());
  }
  fflush (stdout);
}

} // namespace

int
main (int argc, char **argv)
{
  if (argc < 4) {
    fprintf (stderr, "usage: %s FOLDER SECONDS ROTATED_MIB NAME/WxH...\n", argv[0]);
    return EXIT_FAILURE;
  }
  folder = argv[1];
  seconds = atof (argv[2]);
  rotated_bytes = (size_t) atoi (argv[3]) << 20;

  try {
    open_device ();
  } catch (const std::runtime_error &error) {
    fprintf (stderr, "%s\n", error.what ());
    return EXIT_FAILURE;
  }
  for (int i = 4; i < argc; i++)
    run_row (argv[i]);
}
