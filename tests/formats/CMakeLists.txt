add_library(understudy_test_packing STATIC packing.cpp)
target_link_libraries(understudy_test_packing
  PUBLIC understudy_api PRIVATE PkgConfig::archive PkgConfig::lz4 PkgConfig::zlib)
understudy_own_code(understudy_test_packing)

understudy_test(formats SOURCES content_test.cpp edge_list_test.cpp evidence_test.cpp graph_formats_test.cpp
  LIBRARIES understudy_formats understudy_test_packing)
