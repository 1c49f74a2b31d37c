# How the project's own targets are compiled.

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  else()
    add_compile_options(-O3 -DNDEBUG)
  endif()
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
# The libraries can be linked into shared libraries, and stay as fast as in a program.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)
# Most of a file's time goes to the headers that its neighbours include too. So the private names of
# a folder's files must differ.
set(CMAKE_UNITY_BUILD ${UNDERSTUDY_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

# The public API. Contraction into fused multiply-adds is off so that a job gives the same bits on
# every instruction set. Without traps, which changes no result, loops with conditions vectorise.
add_library(understudy_api INTERFACE)
target_include_directories(understudy_api INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_compile_features(understudy_api INTERFACE cxx_std_20)
target_compile_options(understudy_api INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-trapping-math>")

# Gives `target` the project's warnings and its includes by folder ("messages/protocol/batch.hpp").
function(understudy_own_code target)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}")
  set(warnings -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wnon-virtual-dtor
               -Wno-missing-field-initializers)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # g++ 12 gives these for every move of a std::variant and for "text" + std::string.
    list(APPEND warnings -Wno-maybe-uninitialized -Wno-restrict)
    # And this one for a private type in any file that another includes.
    list(APPEND warnings -Wno-subobject-linkage)
  endif()
  if(UNDERSTUDY_WERROR)
    list(APPEND warnings -Werror)
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${warnings}>")
endfunction()

# understudy_folder(NAME [SOURCES file...] [PUBLIC target...] [PRIVATE target...] [HEADERS target...])
# Makes the static library understudy_NAME from SOURCES, or else from all C++ files and Cap'n Proto
# schemas in and below this folder. HEADERS are libraries that have nothing to link, so that the
# package's users do not need them.
function(understudy_folder name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE;HEADERS")
  set(target understudy_${name})
  if(NOT arg_SOURCES)
    file(GLOB_RECURSE arg_SOURCES CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
    file(GLOB_RECURSE schemas CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.capnp)
  endif()
  if(schemas)
    capnp_generate_cpp(schema_sources schema_headers ${schemas})
  endif()
  add_library(${target} STATIC ${arg_SOURCES} ${schema_sources})
  target_include_directories(${target} SYSTEM PRIVATE "${PROJECT_BINARY_DIR}")
  target_link_libraries(${target} PUBLIC understudy_api ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  foreach(library IN LISTS arg_HEADERS)
    target_include_directories(${target} SYSTEM PRIVATE
                               "$<TARGET_PROPERTY:${library},INTERFACE_INCLUDE_DIRECTORIES>")
  endforeach()
  understudy_own_code(${target})
  understudy_install(${target})
endfunction()

# A project that takes this one in, as FetchContent does, installs none of it.
function(understudy_install target)
  if(UNDERSTUDY_INSTALLS)
    install(TARGETS ${target} EXPORT UnderstudyTargets)
  endif()
endfunction()
