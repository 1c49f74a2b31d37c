understudy_folder(kernels
  SOURCES device.cpp host_loops.cpp pages.cpp pull_layout.cpp pull_sum.cpp radix_sort.cpp
          thread_pool.cpp threads.cpp vector_level.cpp
          centre_screen.cpp choose_centres.cpp minimizer.cpp nearest_centres.cpp
  PRIVATE Threads::Threads HEADERS PkgConfig::hwy)
# Highway includes a file again for each instruction set.
set_property(SOURCE nearest_centres.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)

# The tests build the same sources against an emulated GPU.
set(host_code cuda/backend.cpp cuda/status.cpp cuda/stream.cpp)
set(device_code cuda/algorithms.cu cuda/centres.cu cuda/pull.cu cuda/values.cu)
set(UNDERSTUDY_CUDA_SOURCES ${host_code} ${device_code})
list(TRANSFORM UNDERSTUDY_CUDA_SOURCES PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
set(UNDERSTUDY_CUDA_SOURCES "${UNDERSTUDY_CUDA_SOURCES}" PARENT_SCOPE)

if(TARGET Understudy::cuda_runtime)
  understudy_folder(cuda SOURCES ${host_code} PUBLIC understudy_kernels Understudy::cuda_runtime)
  understudy_compile_with_nvcc(objects understudy_cuda ${device_code})
  target_sources(understudy_cuda PRIVATE ${objects})
  set_target_properties(understudy_cuda PROPERTIES EXPORT_NAME cuda)
  add_library(Understudy::cuda ALIAS understudy_cuda)
endif()
