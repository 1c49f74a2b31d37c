understudy_test(tables SOURCES input_test.cpp numeric_test.cpp
  LIBRARIES understudy_formats understudy_kernels PkgConfig::hwy)
