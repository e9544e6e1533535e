on_gpu_paths = {'-gpu-paths': gpu_paths_env}
with_staging = {'-staging': staging_env}

# Each test, and the environments that it runs in a second time.
element_tests = {
  'common': with_staging,
  'context': {},
  'convert': {},
  'fill': {},
  'harris': {},
  'invert': {},
  'keypointenc': {},
  'keypointmeta': {},
  'mask': {},
  'merge': {},
  'negotiation': {},
  'overlay': on_gpu_paths,
  'pyramid': {},
  'split': {},
  'track': on_gpu_paths,
  'transfer': with_staging,
}
if gst_dep.version().version_compare('>= 1.28')
  element_tests += {'keypoint-geometry': {}}
endif

foreach name, variants : element_tests
  program = executable(name, name + '.c', dependencies: [support_dep, gstcl_dep])

  foreach suffix, paths_env : {'': {}} + variants
    test(name + suffix, program, suite: 'elements', env: plugin_env + paths_env,
      depends: gstcl_plugin, timeout: test_timeout)
  endforeach
endforeach
