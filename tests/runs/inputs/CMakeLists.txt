understudy_test(bucket_inputs SOURCES bucket_inputs_test.cpp ranges_test.cpp
  SUITES parquet from_python
  LIBRARIES understudy_test_bench understudy_test_store understudy_test_packing understudy_runs)
set_property(TEST bucket_inputs_parquet bucket_inputs_from_python APPEND PROPERTY ENVIRONMENT
             "UNDERSTUDY_PYTHON=${UNDERSTUDY_PYTHON}" "PYTHONPATH=${PROJECT_BINARY_DIR}/python")
set_tests_properties(bucket_inputs_parquet bucket_inputs_from_python PROPERTIES LABELS slow)
# Both fixtures define `contains`.
set_property(TARGET bucket_inputs_test PROPERTY UNITY_BUILD OFF)
