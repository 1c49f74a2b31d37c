understudy_test(kit
  SOURCES check_test.cpp run_test.cpp
  LIBRARIES Understudy::understudy understudy_runs Threads::Threads)
target_compile_definitions(kit_test PRIVATE
  "UNDERSTUDY_EXAMPLE_GRAPH=\"${PROJECT_SOURCE_DIR}/examples/data/kronecker.txt\"")

add_test(NAME kit_threads COMMAND kit_test --run_test=@threads)
set_tests_properties(kit_threads PROPERTIES LABELS threads TIMEOUT 900
                     ENVIRONMENT "UNDERSTUDY_HOME=${CMAKE_CURRENT_BINARY_DIR}/kit_threads_home")
