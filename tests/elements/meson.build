# Each test, and whether it runs again on the paths of a discrete GPU.
element_tests = {
  'invert': false,
  'overlay': true,
  'track': true,
}
if gst_dep.version().version_compare('>= 1.28')
  element_tests += {'keypoint-geometry': false}
endif

foreach name, on_gpu_paths : element_tests
  program = executable(name, name + '.c', dependencies: [support_dep, gstcl_dep])

  foreach suffix, paths_env : {'': {}} + (on_gpu_paths ? {'-gpu-paths': gpu_paths_env} : {})
    test(name + suffix, program, suite: 'elements', env: plugin_env + paths_env,
      depends: gstcl_plugin, timeout: test_timeout)
  endforeach
endforeach
