understudy_test(persistence
  SOURCES checkpoint_test.cpp manifest_test.cpp memory_file_system.cpp
          run_store_test.cpp segment_files_test.cpp version_1_test.cpp
  LIBRARIES understudy_persistence rapidcheck Threads::Threads)
target_compile_definitions(persistence_test
  PRIVATE UNDERSTUDY_VERSION_1_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/version_1")

add_test(NAME persistence_threads COMMAND persistence_test --run_test=@threads)
set_tests_properties(persistence_threads PROPERTIES LABELS threads TIMEOUT 900)
add_test(NAME persistence_large COMMAND persistence_test --run_test=@large)
set_tests_properties(persistence_large PROPERTIES LABELS slow TIMEOUT 900)
