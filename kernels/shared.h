/* Lets the host and the kernels include one header, so that the structs they exchange cannot drift
 * apart. Such a header includes this one, and gives its members the host's type names (cl_int,
 * cl_float4), which have the same size and alignment on both sides.
 *
 * Three rules keep a struct the same on every driver. It has no arrays of arrays, which Rusticl 22
 * sizes wrongly. Its widest members come first, and any padding is a named member. It holds no
 * enum, bool, size_t or pointer, whose sizes vary. */
#pragma once

#ifdef __OPENCL_VERSION__
#define cl_char char
#define cl_uchar uchar
#define cl_short short
#define cl_ushort ushort
#define cl_int int
#define cl_uint uint
#define cl_long long
#define cl_ulong ulong
#define cl_float float
#define cl_double double
#define cl_int2 int2
#define cl_int4 int4
#define cl_uint2 uint2
#define cl_uint4 uint4
#define cl_ulong4 ulong4
#define cl_float2 float2
#define cl_float4 float4
#else
#include <CL/cl_platform.h>
#endif
