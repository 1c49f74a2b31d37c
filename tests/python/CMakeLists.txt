# understudy_pytest(NAME [LABEL]): runs test_NAME.py, or reports a skip if it cannot.
function(understudy_pytest name)
  # The Parquet tests need only the program, so they also run under the sanitizers.
  if(UNDERSTUDY_PYTHON AND (TARGET understudy_python OR name STREQUAL "parquet"))
    set(command "${UNDERSTUDY_PYTHON}" -B -m pytest -q "${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py")
  else()
    set(command sh -c "echo 'This build has no Python package.' && exit 77")
  endif()
  understudy_test_entry(python_${name} ${command})
  set_tests_properties(python_${name} PROPERTIES LABELS "${ARGN}" TIMEOUT 1800)
  set_property(TEST python_${name} APPEND PROPERTY ENVIRONMENT
               "PYTHONPATH=${PROJECT_BINARY_DIR}/python"
               "UNDERSTUDY_PROGRAMS=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
endfunction()

foreach(name actors frames interrupts networkx notebook parquet pickling)
  understudy_pytest(${name})
endforeach()
foreach(name networkx_suite torch wheel)
  understudy_pytest(${name} python-slow)
endforeach()
