decoders = executable('decoders', 'decoders.c', dependencies: support_dep)
footage_env = {'GST_CL_TEST_FOOTAGE': '/usr/share/doc/opencv-doc/examples/data'}

foreach suffix, paths_env : {'': footage_env, '-staging': staging_env}
  test('decoders' + suffix, decoders, suite: 'pipelines', env: plugin_env + paths_env,
    depends: gstcl_plugin, timeout: test_timeout)
endforeach

# The library does not export the code that reads caps, so the test has its own copy.
formats = executable('formats', 'formats.c', '../../gst/cl/gstclframeinfo.c',
  '../../gst/cl/gstcltensor.c', dependencies: support_dep)
test('formats', formats, suite: 'pipelines', env: no_plugins_env, timeout: test_timeout)

orders = executable('orders', 'orders.c', dependencies: [support_dep, gstcl_dep])
test('orders', orders, suite: 'pipelines', env: plugin_env, depends: gstcl_plugin,
  timeout: test_timeout)
