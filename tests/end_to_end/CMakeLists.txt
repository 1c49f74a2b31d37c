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
# The tests only wait for other processes, and compile in a third of the time like this.
target_compile_options(understudy_test_bench PUBLIC -O0)
add_dependencies(understudy_test_bench understudy test_jobs edition1 edition2 edition3)
understudy_own_code(understudy_test_bench)

foreach(topic api command_line reference graph_jobs recovery supervision resume damage strangers chaos
              inputs outputs registry reuse launch watching replay benchmarking generate)
  understudy_test(end_to_end_${topic} SOURCES ${topic}_test.cpp LIBRARIES understudy_test_bench)
endforeach()
target_link_libraries(end_to_end_inputs_test PRIVATE Understudy::understudy understudy_test_packing)
target_link_libraries(end_to_end_registry_test PRIVATE understudy_runs)
target_link_libraries(end_to_end_benchmarking_test PRIVATE understudy_benchmarks)
target_link_libraries(end_to_end_damage_test PRIVATE understudy_persistence)
target_link_libraries(end_to_end_strangers_test PRIVATE OpenSSL::SSL)

# These need a browser, promtool and gdb.
foreach(tool browser promtool gdb)
  add_test(NAME with_${tool} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/with_tools.sh" ${tool}
           "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
  set_tests_properties(with_${tool} PROPERTIES LABELS tools TIMEOUT 900)
endforeach()
