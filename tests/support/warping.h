/* Gives the warp's reference the mappings that the product makes. */
#pragma once

#include "opencl/ops/warp/warp.h"
#include "reference/warp.h"

RefImage *support_warp (const RefImage *in, const OclMapping *mapping, const OclWarpParams *params);
