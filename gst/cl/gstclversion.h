/* The version of gst-cl that a program is compiled against. */
#pragma once

/**
 * GST_CL_VERSION_MAJOR:
 *
 * The major version of the headers.
 *
 * Since: 1.1
 */
#define GST_CL_VERSION_MAJOR 1

/**
 * GST_CL_VERSION_MINOR:
 *
 * The minor version of the headers, which rises when the API grows.
 *
 * Since: 1.1
 */
#define GST_CL_VERSION_MINOR 2

/**
 * GST_CL_VERSION_MICRO:
 *
 * The micro version of the headers.
 *
 * Since: 1.1
 */
#define GST_CL_VERSION_MICRO 0

/**
 * GST_CL_CHECK_VERSION: (skip)
 * @major: the major version that is needed
 * @minor: the minor version
 * @micro: the micro version
 *
 * Whether the headers are of this version or a later one. It can be used in `#if`.
 *
 * Since: 1.1
 */
#define GST_CL_CHECK_VERSION(major, minor, micro)                                                  \
  (GST_CL_VERSION_MAJOR * 1000000 + GST_CL_VERSION_MINOR * 1000 + GST_CL_VERSION_MICRO >=          \
   (major) *1000000 + (minor) *1000 + (micro))
