add_library(understudy_test_store STATIC fault_proxy.cpp test_store.cpp)
target_link_libraries(understudy_test_store PUBLIC understudy_storage PRIVATE fmt::fmt)
target_compile_options(understudy_test_store PRIVATE -O0)
understudy_own_code(understudy_test_store)

understudy_test(storage SOURCES client_test.cpp connections_test.cpp credentials_test.cpp faults_test.cpp
  LIBRARIES understudy_test_store)
