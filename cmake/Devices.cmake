# Building jobs for GPUs. The installed package reads this file too.
#
# nvcc is called directly, since CMake learned to ask it for C++20 only in 3.25.2.

find_program(UNDERSTUDY_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATH_SUFFIXES bin
             PATHS /usr/local/cuda DOC "The CUDA compiler")

# Defines Understudy::cuda_runtime, if there is a toolkit of version 12 or later.
function(understudy_find_cuda)
  if(TARGET Understudy::cuda_runtime OR NOT UNDERSTUDY_NVCC)
    return()
  endif()
  # nvcc may be a script that runs the real one, so it is asked where the toolkit is.
  execute_process(COMMAND "${UNDERSTUDY_NVCC}" --dryrun -c none.cu ERROR_VARIABLE plan OUTPUT_QUIET)
  if(NOT plan MATCHES "__CUDACC_VER_MAJOR__=([0-9]+)" OR CMAKE_MATCH_1 LESS 12)
    message(STATUS "Understudy needs CUDA 12 or later for GPUs, and ${UNDERSTUDY_NVCC} is not")
    return()
  endif()
  string(REGEX MATCH "#\\$ TOP=([^\n]*)" top "${plan}")
  set(top "${CMAKE_MATCH_1}")
  find_path(UNDERSTUDY_CUDA_INCLUDE_DIR cuda_runtime_api.h HINTS "${top}/include")
  find_library(UNDERSTUDY_CUDA_RUNTIME cudart_static HINTS "${top}/lib64" "${top}/lib")
  if(NOT UNDERSTUDY_CUDA_INCLUDE_DIR OR NOT UNDERSTUDY_CUDA_RUNTIME)
    message(STATUS "Understudy found ${UNDERSTUDY_NVCC}, but no static CUDA runtime beside it")
    return()
  endif()
  # The static runtime looks for the driver only when it is first called, so a program needs none.
  add_library(Understudy::cuda_runtime INTERFACE IMPORTED GLOBAL)
  target_include_directories(Understudy::cuda_runtime INTERFACE "${UNDERSTUDY_CUDA_INCLUDE_DIR}")
  target_link_libraries(Understudy::cuda_runtime
                        INTERFACE "${UNDERSTUDY_CUDA_RUNTIME}" pthread rt ${CMAKE_DL_LIBS})
endfunction()

# Sets `result` to the flags that decide what a kernel means, and which kernels are refused.
function(understudy_kernel_flags result)
  # Like the CPU's code, it does not fuse multiplications with additions.
  set(flags -x cu -std=c++20 -O3 --extended-lambda -fmad=false)
  # nvcc only warns of these, and then builds a kernel that computes something else:
  #   20011, 20013 to 20015  a call of a host function
  #   20091 to 20096         the use of a variable from the other side
  #   2908                   capturing `this`
  #   20208                  long double
  list(APPEND flags --diag-error=20011,20013,20014,20015,20091,20092,20093,20094,20095,20096,2908,20208)
  # It says nothing at all of a call in a system header, which ours are once they are installed
  # under /usr or /usr/local. So they are reached through a link.
  if(TARGET Understudy::understudy_api)
    get_target_property(installed Understudy::understudy_api INTERFACE_INCLUDE_DIRECTORIES)
    list(GET installed 0 installed)
    set(linked "${CMAKE_CURRENT_BINARY_DIR}/understudy_headers")
    file(MAKE_DIRECTORY "${linked}")
    file(CREATE_LINK "${installed}/understudy" "${linked}/understudy" SYMBOLIC)
    list(APPEND flags "-I${linked}")
  endif()
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

# Compiles sources with nvcc and `target`'s include folders and definitions, and sets `objects`.
function(understudy_compile_with_nvcc objects target)
  understudy_kernel_flags(flags)
  list(APPEND flags -gencode=arch=compute_80,code=sm_80
                    "-gencode=arch=compute_90,code=[sm_90,compute_90]"
                    -Xcompiler=-fPIC,-fno-gnu-unique,-ffp-contract=off)
  if(UNDERSTUDY_WERROR)
    list(APPEND flags -Werror all-warnings)
  endif()
  set(folders "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  set(folders "$<FILTER:${folders},EXCLUDE,^/usr/include/?$>")
  set(macros "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  set(all)
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source FILENAME name)
    list(LENGTH all number)
    set(object "${CMAKE_CURRENT_BINARY_DIR}/${target}.${number}.${name}.o")
    add_custom_command(OUTPUT "${object}"
      COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} "${UNDERSTUDY_NVCC}" ${flags} ${UNDERSTUDY_NVCC_FLAGS}
              "-I$<JOIN:${folders},;-I>" "$<$<BOOL:${macros}>:-D$<JOIN:${macros},;-D>>"
              -MD -MF "${object}.d" -c "${source}" -o "${object}"
      DEPENDS "${source}" DEPFILE "${object}.d"
      COMMENT "Compiling ${name} for GPUs" COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND all "${object}")
  endforeach()
  set(${objects} "${all}" PARENT_SCOPE)
endfunction()

# Adds objects to a program with all their names hidden, `main` too, so that they can define the same
# classes as the rest of it does.
function(understudy_link_hidden target)
  set(hidden "${CMAKE_CURRENT_BINARY_DIR}/${target}.hidden.o")
  add_custom_command(OUTPUT "${hidden}"
    COMMAND "${CMAKE_LINKER}" -r --force-group-allocation -o "${hidden}" ${ARGN}
    COMMAND "${CMAKE_OBJCOPY}" --wildcard --localize-symbol=* "${hidden}"
    DEPENDS ${ARGN} COMMENT "Joining the device code of ${target}" COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(${target} PRIVATE "${hidden}")
endfunction()

# understudy_build_for_devices(TARGET [SOURCE...])
#
# Lets the jobs of a program run on GPUs too. Its sources, or those that are named, are compiled a
# second time, by nvcc. They must hold the jobs, their kernels and the call of understudy::main, run
# or serve. Without CUDA, the program runs on the CPU and says why.
function(understudy_build_for_devices target)
  if(NOT TARGET Understudy::cuda OR NOT TARGET Understudy::cuda_runtime)
    message(STATUS "${target} is built for the CPU alone: CUDA, or Understudy's part for it, is missing")
    return()
  endif()
  set(sources ${ARGN})
  if(NOT sources)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.(cpp|cc|cxx)$")
  endif()
  target_link_libraries(${target} PRIVATE Understudy::cuda)
  understudy_compile_with_nvcc(objects ${target} ${sources})
  understudy_link_hidden(${target} ${objects})
endfunction()
