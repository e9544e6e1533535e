robustness_deps = [support_dep, gstcl_dep, dependency('dl')]

# Linked whole and exported, so that the library's OpenCL calls find the shim before the driver.
rig_lib = static_library('rig', 'resident.c', 'result.c', 'rig.c', 'shim.c',
  dependencies: robustness_deps)

robustness = {}
foreach name : ['chains', 'faults', 'lifecycle', 'malformed', 'small-gpu', 'soak']
  robustness += {
    name: executable(name, name + '.c', link_whole: rig_lib, dependencies: robustness_deps,
      export_dynamic: true),
  }
endforeach

robustness_tests = [
  ['chains', 'chains', {}, []],
  ['chains-staging', 'chains', staging_env, []],
  ['faults', 'faults', {}, []],
  ['faults-staging', 'faults',
    staging_env + {'GST_CL_TEST_SCENARIOS': 'clupload,cldownload,clsplit,clharris,mixed'}, []],
  # With 64 items a group, these are the kernels that small-gpu builds anyway.
  ['faults-gpu-paths', 'faults',
    {'GST_CL_DEBUG': 'staging,gpu-shapes,small-groups', 'GST_CL_TEST_QUICK': '1'}, []],
  ['lifecycle', 'lifecycle', {}, []],
  ['malformed', 'malformed', {}, []],
  ['small-gpu', 'small-gpu', {}, []],
  ['soak', 'soak', {}, ['--frames=500']],
  ['soak-long', 'soak', {}, ['--scenarios=clinvert', '--frames=50000']],
  ['soak-wide', 'soak', staging_env,
    ['--scenarios=mixed,stabilizing,odometry', '--pipelines=4', '--frames=500']],
]

foreach row : robustness_tests
  # These two build every kernel once more.
  suite = row[0] in ['faults-gpu-paths', 'small-gpu'] ? ['robustness', 'slow'] : 'robustness'
  test(row[0], robustness[row[1]], args: row[3], suite: suite, env: plugin_env + row[2],
    depends: gstcl_plugin, timeout: test_timeout)
endforeach

test('shim-is-complete', import('python').find_installation(),
  args: [files('shim-is-complete.py'), gstcl_lib, robustness['faults']], suite: 'robustness')
