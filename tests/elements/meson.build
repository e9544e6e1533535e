element_tests = [
  'aggregator',
  'allocation',
  'builds',
  'clocks',
  'colormap',
  'common',
  'context',
  'convert',
  'convert-geometry',
  'crop',
  'debayer',
  'detectors',
  'disparity',
  'equalize',
  'errors',
  'fill',
  'flow',
  'harris',
  'hdr',
  'invert',
  'kernel',
  'keypointenc',
  'keypointmeta',
  'lookahead',
  'mask',
  'mask-keypoints',
  'match',
  'merge',
  'metas',
  'motion',
  'negotiation',
  'odometry',
  'orb',
  'overlay',
  'pyramid',
  'settings',
  'split',
  'stabilize',
  'stabilize-footage',
  'stereo',
  'tag',
  'track',
  'track-control',
  'transfer',
  'undistort',
  'undistort-framing',
  'warp',
]
if gst_dep.version().version_compare('>= 1.28')
  element_tests += 'keypoint-geometry'
endif

element_test_deps = [support_dep, gstcl_dep, gst_analytics_dep,
  dependency('gstreamer-controller-1.0', version: gst_version)]

on_gpu_paths = {'-gpu-paths': gpu_paths_env}
with_staging = {'-staging': staging_env}

# These run a second time, in another environment. Those with staging come last, when their kernels
# are in the driver's cache.
element_variants = {
  'common': with_staging,
  'overlay': on_gpu_paths,
  'track': on_gpu_paths,
  'transfer': with_staging,
}

foreach name : element_tests
  program = executable(name, name + '.c', dependencies: element_test_deps)

  foreach suffix, paths_env : {'': {}} + element_variants.get(name, {})
    test(name + suffix, program, suite: 'elements', env: plugin_env + paths_env,
      depends: gstcl_plugin, timeout: test_timeout, priority: suffix == '-staging' ? -1 : 0)
  endforeach
endforeach
