# Shows that the simulator can fail. For each rule in rules.cmake it patches a copy of one source
# file, links the simulator with that copy, and expects a violation among the seeds that the
# unpatched one passes. UNDERSTUDY_RULES, a regular expression, picks rules by name.
#
# Takes SOURCE_DIR, WORK_DIR, COMPILER, FLAGS, MACHINES (sources, without .cpp), LINK (other objects and
# libraries) and SCHEDULES.

separate_arguments(flags UNIX_COMMAND "${FLAGS}")
list(APPEND flags -std=c++20 -w "-I${SOURCE_DIR}" "-I${SOURCE_DIR}/include")
file(MAKE_DIRECTORY "${WORK_DIR}")

# The build has no object of its own for each file.
foreach(machine IN LISTS MACHINES)
  cmake_path(GET machine FILENAME name)
  execute_process(COMMAND "${COMPILER}" ${flags} -O1 -c "${SOURCE_DIR}/${machine}.cpp" -o ${name}.cpp.o
                  WORKING_DIRECTORY "${WORK_DIR}" COMMAND_ERROR_IS_FATAL ANY)
  list(PREPEND LINK "${WORK_DIR}/${name}.cpp.o")
endforeach()

# rule(NAME FILE OLD NEW [OLD NEW]...): each OLD must occur exactly once in FILE.
function(rule name path)
  if(NOT name MATCHES "$ENV{UNDERSTUDY_RULES}")
    return()
  endif()
  file(READ "${SOURCE_DIR}/${path}" text)
  math(EXPR last "${ARGC} - 1")
  foreach(new RANGE 3 ${last} 2)
    math(EXPR old "${new} - 1")
    string(FIND "${text}" "${ARGV${old}}" first_match)
    string(FIND "${text}" "${ARGV${old}}" last_match REVERSE)
    if(first_match EQUAL -1 OR NOT first_match EQUAL last_match)
      message(SEND_ERROR "${name}: ${path} does not hold this exactly once:\n${ARGV${old}}")
      return()
    endif()
    string(REPLACE "${ARGV${old}}" "${ARGV${new}}" text "${text}")
  endforeach()
  file(WRITE "${WORK_DIR}/patched.cpp" "${text}")

  cmake_path(GET path FILENAME original)
  list(FILTER LINK EXCLUDE REGEX "/${original}[.]o$")
  execute_process(
    COMMAND "${COMPILER}" ${flags} -O0 patched.cpp ${LINK} -o simulate
    WORKING_DIRECTORY "${WORK_DIR}" COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND "${WORK_DIR}/simulate" 0 ${SCHEDULES}
                  RESULT_VARIABLE status OUTPUT_VARIABLE said OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(status EQUAL 1 AND said MATCHES "^seed ")
    message(STATUS "${name} | ${said}")
  else()
    message(SEND_ERROR "${name}: the simulator reports no violation without it (${status})")
  endif()
endfunction()

include("${CMAKE_CURRENT_LIST_DIR}/rules.cmake")
file(REMOVE_RECURSE "${WORK_DIR}")
