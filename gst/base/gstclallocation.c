#include "gst/base/gstclallocation.h"

#include "gst/base/gstclelement.h"
#include "gst/cl/gstclbufferpool-private.h"

/* Upstream fills one frame while the other is uploaded. */
#define MIN_POOL_BUFFERS 2

/* Downstream's answer to an allocation query, or NULL. */
static GstQuery *
ask_downstream (GstPad *onward)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (onward);
  g_autoptr (GstQuery) answer = caps ? gst_query_new_allocation (caps, FALSE) : NULL;

  return answer && gst_pad_peer_query (onward, answer) ? g_steal_pointer (&answer) : NULL;
}

static guint
count_wanted_buffers (GstQuery *answer)
{
  guint wanted = 0;

  for (guint i = 0; answer && i < gst_query_get_n_allocation_pools (answer); i++) {
    guint least;
    gst_query_parse_nth_allocation_pool (answer, i, NULL, NULL, &least, NULL);
    wanted = MAX (wanted, least);
  }
  return wanted;
}

/* The crop meta is left out, because another branch of a tee might not know it. */
static void
add_downstream_metas (GstQuery *query, GstQuery *answer)
{
  for (guint i = 0; answer && i < gst_query_get_n_allocation_metas (answer); i++) {
    const GstStructure *params;
    GType api = gst_query_parse_nth_allocation_meta (answer, i, &params);
    if (api != GST_VIDEO_CROP_META_API_TYPE)
      gst_query_add_allocation_meta (query, api, api == GST_VIDEO_META_API_TYPE ? NULL : params);
  }
}

static GstBufferPool *
create_pool (GstClContext *context, gpointer element, GstCaps *caps, guint size, guint least)
{
  GstBufferPool *pool = gst_cl_buffer_pool_new_reported (context, element);
  GstStructure *config = gst_buffer_pool_get_config (pool);

  gst_buffer_pool_config_set_params (config, caps, size, least, 0);
  gst_buffer_pool_set_config (pool, config);
  return pool;
}

gboolean
gst_cl_element_propose_allocation (gpointer element, GstQuery *query, GstPad *onward, guint n_held)
{
  g_autoptr (GstClContext) context = gst_cl_element_ref_context (element);
  GstClFrameInfo info;
  GstCaps *caps;
  gboolean needs_pool;

  gst_query_parse_allocation (query, &caps, &needs_pool);
  if (!context || !caps || !gst_cl_frame_info_from_caps (&info, caps, NULL) ||
      info.size > G_MAXUINT)
    return FALSE;

  g_autoptr (GstQuery) answer = onward ? ask_downstream (onward) : NULL;
  guint wanted = count_wanted_buffers (answer), least = MAX (wanted, MIN_POOL_BUFFERS) + n_held;

  /* NNStreamer appends its values to a pool's buffer instead of filling it, and makes a pool of its
   * own from a mere size. So tensors get no pool, and a size only if downstream gave one. */
  if (!info.is_tensor || wanted > 0) {
    g_autoptr (GstBufferPool) pool = needs_pool && !info.is_tensor
                                         ? create_pool (context, element, caps, info.size, least)
                                         : NULL;
    gst_query_add_allocation_pool (query, pool, info.size, least, 0);
    GST_CL_INFO (element, "asking upstream for %u or more buffers of %" G_GSIZE_FORMAT " bytes, %s",
                 least, info.size, pool ? "from our pool" : "with no pool");
  }

  add_downstream_metas (query, answer);
  if (!onward && !info.is_tensor) {
    gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
    gst_query_add_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL);
  }
  return TRUE;
}
