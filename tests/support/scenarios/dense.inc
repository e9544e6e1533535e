#define TO_GRAY "capsfilter caps=\"video/x-raw(ANY),format=GRAY8\""
  { .name = "cldisparity",
    .chain = "it.sink " STILL " ! it.right cldisparity name=it max-disparity=16 ! clcolormap "
             "range=<16> ! " TO_GRAY,
    .side_chains = { "it.right " STILL " ! it.sink cldisparity name=it max-disparity=16 ! "
                     "clcolormap range=<16> ! " TO_GRAY },
    .changes_pixels = TRUE,
    .pipeline = "tee name=t t. ! " QUEUE " ! it.sink t. ! " QUEUE " ! " SHIFT
                " ! it.right cldisparity name=it max-disparity=16 ! " OUT,
    .property = "max-disparity",
    .other_value = "20",
    .awaited_pad = "right" },
  { .name = "clcolormap",
    .chain = "clconvert ! other/tensors,types=float32,channels=1 ! clcolormap name=it ! "
             TO_GRAY,
    .changes_pixels = TRUE,
    .pipeline = "clconvert ! other/tensors,types=float32,channels=1 ! clcolormap name=it ! " OUT,
    .property = "range",
    .other_value = "<0,100>",
    .has_history = TRUE,
    .history_outlasts_caps = TRUE },
