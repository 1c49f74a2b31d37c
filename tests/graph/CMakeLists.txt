understudy_test(graph SOURCES algorithms_test.cpp forms_test.cpp job_test.cpp load_test.cpp
  LIBRARIES understudy_actors understudy_graph understudy_test_packing Threads::Threads)
set_property(SOURCE forms_test.cpp PROPERTY COMPILE_OPTIONS -O0)

# Where there is nvcc, the bundled jobs' kernels must compile for a device, and unfit ones must not.
find_program(UNDERSTUDY_NVCC nvcc PATHS /usr/local/cuda/bin)
if(UNDERSTUDY_NVCC)
  set(nvcc "${UNDERSTUDY_NVCC}" -x cu -std=c++20 --extended-lambda -arch=sm_80
           -Werror all-warnings "-I${PROJECT_SOURCE_DIR}/include")
  set(jobs "${PROJECT_SOURCE_DIR}/jobs/main.cpp")
  add_custom_command(OUTPUT device_jobs.o
    COMMAND ${nvcc} -MD -MF device_jobs.d -c "${jobs}" -o "${CMAKE_CURRENT_BINARY_DIR}/device_jobs.o"
    DEPENDS "${jobs}" DEPFILE device_jobs.d
    COMMENT "Compiling the bundled jobs with nvcc" VERBATIM)
  add_custom_target(device_jobs ALL DEPENDS device_jobs.o)

  function(understudy_nvcc_test name expected)
    add_test(NAME ${name} COMMAND ${nvcc} -ptx -o - ${ARGN})
    set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
  endfunction()
  set(unfit "${CMAKE_CURRENT_SOURCE_DIR}/unfit_kernels.cu")
  understudy_nvcc_test(pagerank_has_device_code "entry[^\n]*PageRank.*div\\.rn\\.f64" "${jobs}")
  understudy_nvcc_test(a_kernel_cannot_call_the_host "error[^\n]*on_the_host" "${unfit}")
  understudy_nvcc_test(a_kernel_cannot_capture_this "error[^\n]*this" -DCAPTURES_THIS "${unfit}")
endif()
