understudy_test(kernels SOURCES kernels_test.cpp LIBRARIES understudy_kernels Threads::Threads)
