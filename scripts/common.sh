# What the scripts share. They source it from the root of the checkout.
# shellcheck shell=bash disable=SC2034

build_packages=(gcc libc6-dev meson ninja-build pkgconf libgstreamer1.0-dev
  libgstreamer-plugins-base1.0-dev ocl-icd-opencl-dev libyaml-dev)
run_packages=(pocl-opencl-icd gstreamer1.0-tools gstreamer1.0-plugins-base
  gstreamer1.0-plugins-good gstreamer1.0-plugins-bad gstreamer1.0-libav)
introspection_packages=(gobject-introspection libgirepository1.0-dev)
test_packages=(ffmpeg g++ git oclgrind gstreamer1.0-plugins-ugly python3-gi python3-numpy
  python3-opencv opencv-doc python3-apriltag
  gir1.2-gstreamer-1.0 gir1.2-gst-plugins-base-1.0 "${introspection_packages[@]}")

# as_root COMMAND...
as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# is_installed PACKAGE
is_installed() {
  [[ $(dpkg-query -W -f '${db:Status-Status} ' "$1" 2>/dev/null) =~ (^| )installed ]]
}

# install_missing PACKAGE...: needs root only if one of them is missing.
install_missing() {
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt here. This needs your system's equivalents of Debian's: $*" >&2
    return
  fi

  local package missing=()
  for package; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing ${missing[*]}"
  if ! as_root apt-get update -qq ||
    ! as_root env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq --no-install-recommends "${missing[@]}"; then
    echo "Packages are missing. As root, run: apt-get install ${missing[*]}" >&2
    return 1
  fi
}

# install_from_conda PREFIX PACKAGE...: makes a new environment of conda-forge's packages.
install_from_conda() {
  if ! command -v micromamba >/dev/null; then
    echo "This needs micromamba on the PATH, to install ${*:2} from conda-forge." >&2
    return 1
  fi
  micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$@"
}

# configure FOLDER [OPTION...]: makes a build folder, or brings one up to date.
configure() {
  local output again=()
  [[ ! -f $1/meson-private/coredata.dat ]] || again=(--reconfigure)
  if ! output=$(meson setup "${again[@]}" "$@" 2>&1); then
    echo "$output" >&2
    return 1
  fi
}
