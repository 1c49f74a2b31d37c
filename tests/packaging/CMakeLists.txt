# packaging_test(CASE [LABEL])
function(understudy_packaging_test case)
  add_test(NAME packaging_${case}
    COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/cases.sh" ${case} "${PROJECT_BINARY_DIR}"
            "-G${CMAKE_GENERATOR}" "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}"
            "-DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS}")
  set_tests_properties(packaging_${case} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 1800 LABELS "${ARGN}")
endfunction()

understudy_packaging_test(installed)
understudy_packaging_test(names)
understudy_packaging_test(completion)
understudy_packaging_test(build_folder slow)
understudy_packaging_test(shared_library slow)
understudy_packaging_test(fetch_content slow)
understudy_packaging_test(man_page tools)
understudy_packaging_test(deb tools)
