understudy_folder(actors
  PUBLIC understudy_kernels understudy_messages understudy_persistence
  PRIVATE CAF::caf Boost::headers fmt::fmt)
