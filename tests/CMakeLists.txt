find_package(Boost REQUIRED COMPONENTS unit_test_framework)
find_package(rapidcheck REQUIRED)

add_library(understudy_test_main STATIC support/main.cpp)
target_link_libraries(understudy_test_main PUBLIC understudy_api Boost::unit_test_framework)
understudy_own_code(understudy_test_main)

# understudy_test(NAME SOURCES file... LIBRARIES target... [SUITES suite...])
# Makes the Boost.Test program NAME_test and its CTest entries: NAME_suite for each of the suites, and
# NAME for all other cases. Exit status 77 reports a skip.
function(understudy_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;SUITES")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE understudy_test_main ${arg_LIBRARIES})
  understudy_own_code(${name}_test)
  # The time goes to the product, and a test compiles in a third of its own like this.
  target_compile_options(${name}_test PRIVATE -O0)
  foreach(suite IN LISTS arg_SUITES)
    understudy_test_entry(${name}_${suite} ${name}_test --run_test=${suite})
  endforeach()
  list(TRANSFORM arg_SUITES PREPEND "--run_test=!")
  understudy_test_entry(${name} ${name}_test ${arg_SUITES})
endfunction()

# understudy_test_entry(NAME COMMAND...)
function(understudy_test_entry name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900
                       ENVIRONMENT "UNDERSTUDY_HOME=${CMAKE_CURRENT_BINARY_DIR}/${name}_home")
endfunction()

foreach(folder base storage messages kernels formats jobs persistence actors supervision graph graph/vertex
               runs runs/check reports simulator examples docs packaging stored end_to_end runs/cluster
               runs/inputs device fuzz threads python)
  add_subdirectory(${folder})
endforeach()
