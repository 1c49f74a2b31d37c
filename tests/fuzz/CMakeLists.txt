# The libFuzzer targets, which the preset `fuzz` builds from only the sources that they need. In any
# other build they are left out of `all`, and are here for the lint.

function(understudy_fuzzed name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  list(TRANSFORM arg_SOURCES PREPEND "${PROJECT_SOURCE_DIR}/" REGEX "^[^/]")
  add_library(fuzzed_${name} STATIC ${arg_SOURCES})
  target_include_directories(fuzzed_${name} PRIVATE "${PROJECT_SOURCE_DIR}"
                             "${CMAKE_CURRENT_BINARY_DIR}")
  target_link_libraries(fuzzed_${name} PUBLIC understudy_api ${arg_LIBRARIES})
endfunction()

# understudy_fuzzer(NAME LIBRARY): makes fuzz_NAME from NAME.cpp. Its test runs for a few seconds.
function(understudy_fuzzer name library)
  if(NOT UNDERSTUDY_FUZZ)
    add_library(fuzz_${name} OBJECT EXCLUDE_FROM_ALL ${name}.cpp)
    target_link_libraries(fuzz_${name} PRIVATE understudy_api)
    understudy_own_code(fuzz_${name})
    return()
  endif()
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE fuzzed_main fuzzed_${library})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  understudy_own_code(fuzz_${name})
  add_dependencies(fuzzers fuzz_${name})
  add_test(NAME fuzz_${name} COMMAND fuzz_${name} -seed=1 -max_total_time=4 -timeout=60
           -len_control=0 -max_len=512 "-dict=${CMAKE_CURRENT_SOURCE_DIR}/words.dict")
endfunction()

if(UNDERSTUDY_FUZZ)
  add_custom_target(fuzzers)
  set(CAPNPC_SRC_PREFIX "${PROJECT_SOURCE_DIR}")
  capnp_generate_cpp(schemas schema_headers "${PROJECT_SOURCE_DIR}/messages/protocol/wire.capnp"
                     "${PROJECT_SOURCE_DIR}/persistence/stored.capnp")

  understudy_fuzzed(main SOURCES tests/fuzz/main.cpp)
  understudy_fuzzed(wire
    SOURCES messages/protocol/batch.cpp messages/protocol/envelope.cpp
            ${schemas}
    LIBRARIES understudy_base CapnProto::capnp)
  understudy_fuzzed(stored
    SOURCES persistence/checkpoint.cpp persistence/checkpoint_file.cpp persistence/frame_reader.cpp
            persistence/frame_writer.cpp
            persistence/run_store.cpp persistence/segment_files.cpp persistence/stored_name.cpp
            persistence/stored_records.cpp tests/persistence/memory_file_system.cpp
    LIBRARIES fuzzed_wire understudy_storage PkgConfig::lz4 fmt::fmt)
  get_target_property(formats understudy_formats SOURCES)
  list(FILTER formats EXCLUDE REGEX "result_encoder|id_columns|^input\\.")
  list(TRANSFORM formats PREPEND formats/ REGEX "^[^/]")
  understudy_fuzzed(formats SOURCES ${formats} kernels/device.cpp kernels/pages.cpp tests/fuzz/one_thread.cpp
    LIBRARIES understudy_storage FastFloat::fast_float fmt::fmt PkgConfig::archive PkgConfig::xxhash
              PkgConfig::zlib)
else()
  add_library(fuzzed_main OBJECT EXCLUDE_FROM_ALL main.cpp one_thread.cpp)
  target_link_libraries(fuzzed_main PRIVATE understudy_api)
  understudy_own_code(fuzzed_main)
endif()

understudy_fuzzer(wire wire)
understudy_fuzzer(log stored)
understudy_fuzzer(checkpoint stored)
foreach(name archives columns dimacs edge_list libsvm matrix_market metis numpy table)
  understudy_fuzzer(${name} formats)
endforeach()
