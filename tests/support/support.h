/* All that a test of opencl/ needs. */
#pragma once

#include "tests/support/fixture.h"
#include "tests/support/transfer.h"
