  { .name = "clflow",
    .chain = "clflow name=it ! clcolormap range=<4> ! "
             "capsfilter caps=\"video/x-raw(ANY),format=GRAY8\"",
    .changes_pixels = TRUE,
    .pipeline = "clflow name=it preset=fast ! " OUT,
    .property = "preset",
    .other_value = "accurate",
    .has_history = TRUE,
    .has_many_launches = TRUE },
