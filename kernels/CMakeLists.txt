understudy_folder(kernels
  SOURCES pages.cpp pull_layout.cpp pull_sum.cpp row_sorter.cpp threads.cpp
  PRIVATE TBB::tbb hwy::hwy hwy::hwy_contrib)
