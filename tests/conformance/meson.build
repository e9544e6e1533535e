# GST_CL_ORACLES names the folder of expected results. Without it these are skipped.
foreach name : ['acl', 'openvx']
  program = executable(name, name + '.c', 'oracles.c', dependencies: support_dep)

  foreach suffix, paths_env : {'': {}, '-gpu-paths': gpu_paths_env}
    test(name + suffix, program, suite: 'conformance', env: no_plugins_env + paths_env,
      timeout: test_timeout)
  endforeach
endforeach
