understudy_folder(kernels
  SOURCES pages.cpp pull_layout.cpp pull_sum.cpp radix_sort.cpp threads.cpp
  PRIVATE TBB::tbb)
