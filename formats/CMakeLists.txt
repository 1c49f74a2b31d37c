understudy_folder(formats
  PUBLIC understudy_storage
  PRIVATE understudy_kernels fmt::fmt PkgConfig::archive PkgConfig::xxhash PkgConfig::zlib
  HEADERS FastFloat::fast_float)

# Any program of jobs can read Parquet with a Python that has only pyarrow.
foreach(name columns parquet)
  set(file "${PROJECT_SOURCE_DIR}/python/understudy/_${name}.py")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  file(READ "${file}" ${name}_text)
endforeach()
set(script "${CMAKE_CURRENT_BINARY_DIR}/arrow_helper_script.cpp")
configure_file(columns/arrow_helper_script.cpp.in "${script}" @ONLY)
target_sources(understudy_formats PRIVATE "${script}")
set_property(SOURCE "${script}" PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
