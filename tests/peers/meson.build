peer_tests = [
  'convert',
  'equalize',
  'example',
  'flow',
  'harris',
  'maps',
  'matching',
  'motion',
  'odometry',
  'orb',
  'tags',
  'track',
  'warp',
]

python = import('python').find_installation()

foreach name : peer_tests
  test(name, python, args: ['-B', files(name + '.py')], suite: 'peers', env: python_env,
    depends: [gstcl_plugin, gstcl_typelib], timeout: test_timeout)
endforeach
