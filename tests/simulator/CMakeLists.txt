# Unlike other tests, the schedules take longer to run than to optimise.
add_compile_options($<$<CONFIG:Debug>:-O1>)

add_library(understudy_simulation STATIC
  balance_referee.cpp campaign.cpp describe.cpp failover.cpp failover_hosts.cpp faults.cpp
  job_thread.cpp model_job.cpp nodes.cpp referee.cpp referee_outcome.cpp root_shell.cpp
  schedule.cpp storage.cpp worker_shell.cpp world.cpp)
target_link_libraries(understudy_simulation PUBLIC understudy_supervision PRIVATE fmt::fmt)
understudy_own_code(understudy_simulation)
# Some of rules.cmake replace these objects.
set_property(SOURCE failover_hosts.cpp worker_shell.cpp world.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)

add_library(understudy_simulate_main OBJECT main.cpp)
target_link_libraries(understudy_simulate_main PUBLIC understudy_simulation)
understudy_own_code(understudy_simulate_main)

add_executable(simulate)
target_link_libraries(simulate PRIVATE understudy_simulate_main)

set(schedules 50000)

understudy_test(simulator
  SOURCES balance_test.cpp cluster_test.cpp interval_test.cpp restart_test.cpp scenario_test.cpp simulator_test.cpp
  LIBRARIES understudy_simulation)
target_compile_definitions(simulator_test PRIVATE UNDERSTUDY_SCHEDULES=${schedules}
  UNDERSTUDY_SCENARIOS="${CMAKE_CURRENT_SOURCE_DIR}/scenarios")
# It takes several times as long under the sanitizers.
set_tests_properties(simulator PROPERTIES TIMEOUT 3600)

# Only the state machines are relinked, and none of their shells, so that it is quick.
set(machines messages/protocol/batch messages/protocol/failure
  actors/protocol/attempt_filter actors/protocol/incoming actors/protocol/outgoing actors/protocol/worker_protocol
  actors/protocol/barrier actors/protocol/forwarded_heads actors/protocol/log_reader
  actors/protocol/log_segments actors/protocol/log_writer actors/protocol/record
  supervision/core/balance supervision/core/coordinator_moves supervision/core/move_policy supervision/core/supervisor_moves
  supervision/core/checkpoint_tracker supervision/core/event_emitter supervision/core/coordinator
  supervision/core/device_health supervision/core/node_pool supervision/core/coordinator_pauses supervision/core/coordinator_recovery
  supervision/core/lease_rules supervision/core/restart_policy supervision/core/root_shutdown supervision/core/supervisor supervision/core/supervisor_nodes)
set(link $<TARGET_OBJECTS:understudy_simulate_main> $<TARGET_OBJECTS:understudy_simulation>
         $<TARGET_FILE:understudy_base> $<TARGET_FILE:fmt::fmt> -lxxhash)
add_test(NAME simulator_catches_missing_rules
  COMMAND ${CMAKE_COMMAND} "-DSOURCE_DIR=${PROJECT_SOURCE_DIR}"
          "-DWORK_DIR=${CMAKE_CURRENT_BINARY_DIR}/patched" "-DCOMPILER=${CMAKE_CXX_COMPILER}"
          "-DFLAGS=${CMAKE_CXX_FLAGS} ${CMAKE_EXE_LINKER_FLAGS}" "-DLINK=${link}"
          "-DMACHINES=${machines}" -DSCHEDULES=${schedules}
          -P "${CMAKE_CURRENT_SOURCE_DIR}/take_out_rules.cmake")
set_tests_properties(simulator_catches_missing_rules PROPERTIES LABELS slow TIMEOUT 5400)
