# The extension module. A wheel installs it with the program and the libraries that both need. Any
# other build gets a package in its python/ folder, for PYTHONPATH.

if(SKBUILD)
  set(UNDERSTUDY_PYTHON "${Python_EXECUTABLE}")
endif()
set(Python_EXECUTABLE "${UNDERSTUDY_PYTHON}")
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 2 CONFIG REQUIRED)

nanobind_add_module(understudy_python NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS
                    native/module.cpp native/python_job.cpp native/worker_calls.cpp)
target_link_libraries(understudy_python PRIVATE understudy_cli understudy_runs)
target_link_options(understudy_python PRIVATE LINKER:--exclude-libs,ALL LINKER:--build-id)
understudy_own_code(understudy_python)
set(package "${CMAKE_CURRENT_BINARY_DIR}/understudy")
set_target_properties(understudy_python PROPERTIES OUTPUT_NAME _native
                      LIBRARY_OUTPUT_DIRECTORY "${package}")

if(SKBUILD)
  install(TARGETS understudy_python LIBRARY DESTINATION understudy)
  install(TARGETS understudy RUNTIME DESTINATION understudy/bin)
  find_program(UNDERSTUDY_PATCHELF patchelf HINTS "${Python_EXECUTABLE}/.." REQUIRED)
  install(CODE "set(patchelf \"${UNDERSTUDY_PATCHELF}\")
                set(module \"$<TARGET_FILE_NAME:understudy_python>\")")
  install(SCRIPT bundle_libraries.cmake)
  return()
endif()

# Copies, because the package finds the program and the module beside its real files.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" understudy/*.py)
foreach(source IN LISTS sources)
  add_custom_command(OUTPUT ${source} DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/${source}"
    COMMAND ${CMAKE_COMMAND} -E copy "${CMAKE_CURRENT_SOURCE_DIR}/${source}" ${source} VERBATIM)
endforeach()
list(TRANSFORM sources PREPEND "${CMAKE_CURRENT_BINARY_DIR}/")
add_custom_target(understudy_package ALL DEPENDS ${sources})
add_dependencies(understudy_package understudy understudy_python)
file(MAKE_DIRECTORY "${package}/bin")
file(CREATE_LINK "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/understudy" "${package}/bin/understudy" SYMBOLIC)

# NetworkX finds the backend through the entry points of pyproject.toml.
set(metadata "${CMAKE_CURRENT_BINARY_DIR}/understudy_bsp-${PROJECT_VERSION}.dist-info")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/pyproject.toml")
file(WRITE "${metadata}/METADATA" "Name: understudy-bsp\nVersion: ${PROJECT_VERSION}\n")
execute_process(COMMAND "${Python_EXECUTABLE}" -c [[
import sys, tomllib
for group, points in tomllib.load(sys.stdin.buffer)["project"]["entry-points"].items():
    print(f"[{group}]", *(f"{name} = {target}" for name, target in points.items()), sep="\n")
]] INPUT_FILE "${PROJECT_SOURCE_DIR}/pyproject.toml" OUTPUT_FILE "${metadata}/entry_points.txt"
   COMMAND_ERROR_IS_FATAL ANY)
