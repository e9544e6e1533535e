foreach name : ['files', 'jobs', 'videos']
  test(name, import('python').find_installation(), args: ['-B', files(name + '.py'), gstcl_command],
    suite: 'command', env: plugin_env, timeout: test_timeout)
endforeach
