add_library(understudy_test_packing STATIC bytes/packing.cpp)
target_link_libraries(understudy_test_packing
  PUBLIC understudy_api PRIVATE PkgConfig::archive PkgConfig::lz4 PkgConfig::zlib)
understudy_own_code(understudy_test_packing)

understudy_test(formats SOURCES bytes/content_test.cpp columns/columns_test.cpp
  graphs/edge_list_test.cpp graphs/evidence_test.cpp graphs/graph_formats_test.cpp
  LIBRARIES understudy_formats understudy_test_packing)
