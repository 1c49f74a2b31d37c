add_test(NAME stored_runs
         COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/resume.sh" "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
set_tests_properties(stored_runs PROPERTIES TIMEOUT 900)
