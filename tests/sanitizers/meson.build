if get_option('b_sanitize') == 'thread'
  shared_module('glib-locks', 'glib-locks.c', dependencies: [gst_dep, dependency('dl')],
    override_options: ['b_sanitize=none'])
endif
