/* An assertion on real numbers that prints them when it fails. */
#pragma once

#include <gst/check/gstcheck.h>

/* NaN is not below any limit. */
#define assert_below(value, limit)                                                                 \
  G_STMT_START                                                                                     \
  {                                                                                                \
    double value_ = (value);                                                                       \
    ck_assert_msg (value_ < (limit), "%s is %g, not below %g", #value, value_, (double) (limit));  \
  }                                                                                                \
  G_STMT_END
