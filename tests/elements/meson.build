element_tests = [
  'overlay',
  'track',
]

foreach name : element_tests
  program = executable(name, name + '.c', dependencies: [support_dep, gstcl_dep])

  foreach suffix, paths_env : {'': {}, '-gpu-paths': gpu_paths_env}
    test(name + suffix, program, suite: 'elements', env: plugin_env + paths_env,
      depends: gstcl_plugin, timeout: test_timeout)
  endforeach
endforeach
