# The host-side geometry, which needs no device.
geometry_tests = [
  'background',
  'calibration',
  'fit',
  'lens',
  'mapping',
  'odometry',
  'path',
  'pose',
  'prediction',
  'rigs',
  'tags',
  'triangulation',
  'undistortion',
]

foreach name : geometry_tests
  test(name, executable(name, name + '.c', dependencies: support_dep), suite: 'geometry',
    env: no_plugins_env + {'GST_CL_TEST_DATA': meson.current_source_dir() / '../data'},
    timeout: test_timeout)
endforeach
