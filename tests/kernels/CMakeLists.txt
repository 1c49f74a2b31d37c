understudy_test(kernels SOURCES kernels_test.cpp LIBRARIES understudy_kernels Threads::Threads)
understudy_test(vector_level SOURCES vector_level_test.cpp LIBRARIES understudy_kernels)
target_compile_options(vector_level_test PRIVATE -O3)
set_tests_properties(kernels PROPERTIES LABELS threads)
