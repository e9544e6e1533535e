# For the tests of opencl/, which need no plugin and so no scan for plugins.
no_plugins_env = {
  'GST_REGISTRY_DISABLE': 'yes',
}

# The paths of a discrete GPU, on any device.
gpu_paths_env = {
  'GST_CL_DEBUG': 'staging,gpu-shapes',
}

# A cold kernel cache on a slow machine is what takes the time.
test_timeout = 900

subdir('support')
subdir('kernels')
subdir('conformance')
