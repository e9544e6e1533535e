  { .name = "mixed",
    .pipeline =
        "clupload name=it ! " FILL " ! clinvert ! clsplit name=s "
        "s.src_0 ! m.sink_0 s.src_1 ! m.sink_1 s.src_2 ! m.sink_2 "
        "clmerge name=m ! clpyramid name=p "
        "p.src ! " HARRIS " ! " TRACK " ! clkeypointoverlay ! k.sink " MASK " ! k.mask "
        "clmask name=k ! clconvert mean=<1,2,3> ! " SMALL_RGB " ! cldownload ! " TEXT_AND_OUT,
    .has_history = TRUE,
    .is_whole_job = TRUE },
  { .name = "odometry",
    .pipeline = LENS " name=it remap=false ! clequalize ! " HARRIS " method=min-eigen ! " TRACK
                     " reject=epipolar ! clmotion model=essential ! " TEXT_AND_OUT,
    .attaches = "rotation",
    .has_history = TRUE,
    .needs_large_frames = TRUE,
    .is_whole_job = TRUE },
