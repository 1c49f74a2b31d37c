understudy_folder(kernels
  SOURCES pages.cpp pull_layout.cpp pull_sum.cpp radix_sort.cpp threads.cpp
          centre_screen.cpp choose_centres.cpp minimizer.cpp nearest_centres.cpp
  PRIVATE PkgConfig::hwy TBB::tbb)
