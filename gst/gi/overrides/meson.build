# PyGObject looks for gi/overrides in every folder of Python's path, so the copy serves a build too.
import('fs').copyfile('GstCl.py',
  install: true,
  install_dir: import('python').find_installation().get_install_dir() / 'gi' / 'overrides')
