understudy_test(tables SOURCES ../formats/tables/input_test.cpp ../formats/tables/rows_test.cpp numeric_test.cpp
  LIBRARIES understudy_formats understudy_kernels understudy_test_packing)
understudy_test(numeric_jobs SOURCES empty_cluster_test.cpp jobs_test.cpp models_test.cpp
  LIBRARIES understudy_test_bench Understudy::understudy)

# Without the reference data, this entry reports a skip.
set_property(TEST numeric_jobs PROPERTY ENVIRONMENT "BOOST_TEST_RUN_FILTERS=!reference"
             "UNDERSTUDY_HOME=${CMAKE_CURRENT_BINARY_DIR}/home")
add_test(NAME numeric_jobs_reference COMMAND numeric_jobs_test --run_test=reference)
set_tests_properties(numeric_jobs_reference PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
