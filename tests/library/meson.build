application_deps = [gstcl_dep, gst_check_dep]
application_lib = static_library('application', 'application.c', dependencies: application_deps)

library_tests = [
  'arguments',
  'lifetime',
  'mem',
  'metas',
  'pool',
  'queues',
]

foreach name : library_tests
  program = executable(name, name + '.c', link_with: application_lib,
    dependencies: application_deps)

  foreach suffix, env : {'': {}, '-staging': {'GST_CL_DEBUG': 'staging'}}
    test(name + suffix, program, suite: 'library', env: plugin_env + env, timeout: test_timeout)
  endforeach
endforeach
