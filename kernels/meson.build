kernel_files = files(
)

kernel_headers = files(
  'common.h',
)

kernel_sources = custom_target('kernel-sources',
  input: kernel_files,
  depend_files: kernel_headers,
  output: ['sources.c', 'sources.h'],
  command: [import('python').find_installation(), files('embed.py'), '@OUTPUT@', '@INPUT@'])
