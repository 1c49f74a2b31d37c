# The CUDA back end, compiled as C++ against the emulated GPU in emulator/.
find_path(UNDERSTUDY_THRUST_DIR thrust/version.h REQUIRED)
add_library(understudy_emulator STATIC ${UNDERSTUDY_CUDA_SOURCES} emulator/memory.cpp emulator/runtime.cpp)
set_source_files_properties(${UNDERSTUDY_CUDA_SOURCES} PROPERTIES LANGUAGE CXX)
target_link_libraries(understudy_emulator PUBLIC understudy_kernels)
target_include_directories(understudy_emulator SYSTEM PUBLIC emulator "${UNDERSTUDY_THRUST_DIR}")
set(emulated -include "${CMAKE_CURRENT_SOURCE_DIR}/emulator/launch.hpp" -fno-gnu-unique -O1)
# Thrust chooses its system by a reference to a null pointer, which it never reads.
list(APPEND emulated $<$<CONFIG:Debug>:-fno-sanitize=null>)
target_compile_options(understudy_emulator PRIVATE ${emulated})
understudy_own_code(understudy_emulator)

understudy_test(stream SOURCES stream_test.cpp LIBRARIES understudy_emulator)
set_property(TEST stream APPEND PROPERTY ENVIRONMENT EMULATED_GPUS=cramped)

# A program of the jobs in `source`, built as understudy_build_for_devices does for a real GPU.
function(understudy_emulated_program name source)
  add_library(${name}_device OBJECT "${source}")
  target_link_libraries(${name}_device PRIVATE understudy_emulator)
  target_compile_options(${name}_device PRIVATE ${emulated})
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE Understudy::understudy understudy_emulator)
  understudy_link_hidden(${name} $<TARGET_OBJECTS:${name}_device>)
  add_dependencies(${name} ${name}_device)
  understudy_own_code(${name}_device)
  understudy_own_code(${name})
endfunction()
understudy_emulated_program(emulated_understudy "${PROJECT_SOURCE_DIR}/jobs/main.cpp")
understudy_emulated_program(emulated_jobs jobs.cpp)

add_library(understudy_device_bench STATIC device_bench.cpp)
target_link_libraries(understudy_device_bench PUBLIC understudy_test_bench)
target_compile_options(understudy_device_bench PRIVATE -O0)
understudy_own_code(understudy_device_bench)
add_dependencies(understudy_device_bench emulated_understudy emulated_jobs)

function(understudy_test_on test program jobs)
  set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT
    "DEVICE_PROGRAM=$<TARGET_FILE:${program}>" "DEVICE_JOBS=$<TARGET_FILE:${jobs}>")
endfunction()

foreach(topic device emulator)
  understudy_test(${topic} SOURCES ${topic}_test.cpp LIBRARIES understudy_device_bench)
  understudy_test_on(${topic} emulated_understudy emulated_jobs)
  # The emulated GPU is never missing.
  set_property(TEST ${topic} PROPERTY SKIP_RETURN_CODE)
endforeach()

# The same tests on a real GPU. Without one, or without a toolkit, they report a skip.
add_executable(device_jobs jobs.cpp)
target_link_libraries(device_jobs PRIVATE Understudy::understudy)
understudy_own_code(device_jobs)
understudy_build_for_devices(device_jobs)
add_test(NAME gpu COMMAND device_test)
understudy_test_on(gpu understudy device_jobs)
add_test(NAME gpu_example
  COMMAND bash "${PROJECT_SOURCE_DIR}/tests/examples/answers.sh" own_kernel $<TARGET_FILE:own_kernel> cuda)
set_tests_properties(gpu gpu_example PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 1800 LABELS gpu)

if(TARGET Understudy::cuda)
  # With the flags that users get, so without those that make every warning an error.
  understudy_kernel_flags(kernel_flags)
  function(understudy_nvcc_test name expected)
    add_test(NAME ${name} COMMAND "${UNDERSTUDY_NVCC}" ${kernel_flags} -arch=sm_80
                                  "-I${PROJECT_SOURCE_DIR}/include" -ptx -o - ${ARGN})
    set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
  endfunction()
  set(unfit "${CMAKE_CURRENT_SOURCE_DIR}/unfit_kernels.cu")
  function(understudy_unfit_kernel_test macro culprit)
    string(TOLOWER "a_kernel_cannot_${macro}" name)
    understudy_nvcc_test(${name} "error[^\n]*${culprit}" -D${macro} "${unfit}")
  endfunction()
  understudy_unfit_kernel_test(CAPTURE_THIS this)
  understudy_unfit_kernel_test(CALL_THE_HOST on_the_host)
  understudy_unfit_kernel_test(CALL_POPCOUNT popcount)
  understudy_unfit_kernel_test(CALL_COPY copy)
  understudy_unfit_kernel_test(READ_A_GLOBAL host_variable)
  understudy_unfit_kernel_test(USE_LONG_DOUBLE "long double")
  understudy_unfit_kernel_test(BE_A_HOST_FUNCTOR "calling a __host__ function")
  understudy_unfit_kernel_test(SORT_BY_A_HOST_FUNCTOR "calling a __host__ function")
  understudy_nvcc_test(a_kernel_cannot_have_relaxed_constexpr "error[^\n]*miscompile"
                       --expt-relaxed-constexpr "${unfit}")
  understudy_nvcc_test(a_kernel_can_call_cmath "sqrt\\.rn\\.f64" "${unfit}")
  understudy_test_entry(a_kernel_is_checked_with_installed_headers
    bash "${CMAKE_CURRENT_SOURCE_DIR}/installed_headers.sh" "${PROJECT_BINARY_DIR}"
    "-G${CMAKE_GENERATOR}" "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}")
  understudy_nvcc_test(pagerank_has_device_code "entry[^\n]*PageRank.*div\\.rn\\.f64"
                       "${PROJECT_SOURCE_DIR}/jobs/main.cpp")
  set_tests_properties(pagerank_has_device_code PROPERTIES FAIL_REGULAR_EXPRESSION "[\t ](atom|red)\\.[a-z.]*\\.f(32|64)")
endif()
