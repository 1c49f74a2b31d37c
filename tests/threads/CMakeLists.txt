# The programs that hold the tests labelled `threads`, which ThreadSanitizer runs.
add_custom_target(thread_tests DEPENDS kernels_test kit_test persistence_test runs_failing_disk_test)

# CAF is not instrumented, so it needs help to see how CAF orders its threads. And the pool may
# leave a short loop to one thread, which would hide a race. In any other build these are here for
# the lint.
add_library(understudy_visible_order OBJECT EXCLUDE_FROM_ALL caf_order.cpp plain_threads.cpp)
target_link_libraries(understudy_visible_order PRIVATE understudy_api CAF::caf ${CMAKE_DL_LIBS})
understudy_own_code(understudy_visible_order)
add_executable(racing_kernel EXCLUDE_FROM_ALL race.cpp)
target_link_libraries(racing_kernel PRIVATE understudy_api CAF::caf understudy_visible_order)
understudy_own_code(racing_kernel)

if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  # In an object of its own, so that the linker can leave it out.
  set_property(SOURCE "${PROJECT_SOURCE_DIR}/kernels/threads.cpp" TARGET_DIRECTORY understudy_kernels
               PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(kit_test PRIVATE understudy_visible_order)
  target_link_libraries(runs_failing_disk_test PRIVATE understudy_visible_order)
  add_dependencies(thread_tests racing_kernel)
  add_test(NAME a_race_is_reported COMMAND racing_kernel)
  set_tests_properties(a_race_is_reported PROPERTIES LABELS threads PASS_REGULAR_EXPRESSION "data race")
endif()
