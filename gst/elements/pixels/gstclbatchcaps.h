/* The caps of a batch are those of its tensors, with the batch's size as the fourth number of
 * dimensions. All else in negotiation knows only single tensors, so these convert between the two.
 */
#pragma once

#include <gst/gst.h>

/* The caps of one slot of each batch in @caps. They remember how the batch was spelled. */
GstCaps *gst_cl_caps_to_slot (const GstCaps *caps);
/* Takes the fixed caps of a slot. The batch is the one that they remember, or else of @size. */
GstCaps *gst_cl_caps_to_batch (GstCaps *slot, guint size);
/* For fixed caps. */
guint gst_cl_caps_get_batch_size (const GstCaps *caps);
