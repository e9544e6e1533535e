gst_app_dep = dependency('gstreamer-app-1.0', version: gst_version)

bench_sources = files(
  'ceilings.c',
  'checks.c',
  'decoder.c',
  'features.c',
  'flow.c',
  'frames.c',
  'main.c',
  'maps.c',
  'matching.c',
  'networks.c',
  'pipelines.c',
  'pixels.c',
  'row.c',
  'scene.c',
  'stream.c',
  'tags.c',
  'transform.c',
  'warps.c',
)

# Most of a run goes into the references, so they are compiled once more, with inlining across files.
lto_args = cc.get_supported_link_arguments('-flto=auto')

# With --wrap, frames.c counts the bytes that an operation allocates.
bench = executable('gst-cl-bench', bench_sources, reference_sources,
  dependencies: [support_dep, gstcl_dep, gst_app_dep],
  c_args: lto_args,
  link_args: lto_args + ['-Wl,--wrap=clCreateBuffer'],
  override_options: ['optimization=3'])

# Only the checks of the output count here, never a time.
test('bench', bench,
  args: ['--photo', files('../data/coffee.png'), '--video', files('../data/coffee.webm'),
    '--size=320x240', '--seconds=0', '--rotate-mib=0'],
  suite: 'bench',
  env: plugin_env,
  depends: gstcl_plugin,
  timeout: test_timeout)
