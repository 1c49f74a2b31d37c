understudy_folder(kernels
  SOURCES threads.cpp
  PRIVATE TBB::tbb)
