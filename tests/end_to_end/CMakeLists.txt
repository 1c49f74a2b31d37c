# These tests start the programs as a user does, and strike them with real signals.
add_executable(test_jobs jobs.cpp)
target_link_libraries(test_jobs PRIVATE understudy_cli)
understudy_own_code(test_jobs)

foreach(edition 1 2 3)
  add_executable(edition${edition} editions.cpp)
  target_compile_definitions(edition${edition} PRIVATE EDITION=${edition})
  target_compile_options(edition${edition} PRIVATE -O0 -g1)
  target_link_libraries(edition${edition} PRIVATE understudy_cli)
  understudy_own_code(edition${edition})
endforeach()

add_library(understudy_test_bench STATIC bench.cpp running.cpp)
target_link_libraries(understudy_test_bench
  PUBLIC understudy_api nlohmann_json::nlohmann_json Boost::unit_test_framework)
target_compile_definitions(understudy_test_bench PRIVATE
  "UNDERSTUDY_PROGRAM=\"$<TARGET_FILE:understudy>\"" "TEST_JOBS_PROGRAM=\"$<TARGET_FILE:test_jobs>\""
  "EDITION_PROGRAMS=\"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/edition\"")
target_compile_options(understudy_test_bench PRIVATE -O0)
add_dependencies(understudy_test_bench understudy test_jobs edition1 edition2 edition3)
understudy_own_code(understudy_test_bench)

set(topics api benchmarking chaos collectives damage generate graph_jobs inputs launch outputs recovery reference
           registry replay resume reuse strangers supervision watching
           extending full_disk input_identity kept_runs misleading stalled_readers)
list(TRANSFORM topics APPEND _test.cpp OUTPUT_VARIABLE sources)
understudy_test(end_to_end SOURCES command_line_test.cpp ${sources} SUITES ${topics}
  LIBRARIES understudy_test_bench understudy_test_packing Understudy::understudy understudy_runs
            understudy_benchmarks OpenSSL::SSL)
# A job crashes there on purpose, and AddressSanitizer would turn the signal into an exit status.
set_property(TEST end_to_end_replay APPEND PROPERTY ENVIRONMENT ASAN_OPTIONS=handle_segv=0)

# These need a browser, promtool and gdb.
foreach(tool browser promtool gdb)
  add_test(NAME with_${tool} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/with_tools.sh" ${tool}
           "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
  set_tests_properties(with_${tool} PROPERTIES LABELS tools TIMEOUT 900)
endforeach()
# Its 100,000 barriers take minutes even on an idle machine.
set_tests_properties(with_browser PROPERTIES TIMEOUT 3600)
