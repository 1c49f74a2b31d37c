capnp_generate_cpp(schema_sources schema_headers process_setup.capnp)

understudy_folder(supervision
  SOURCES checkpoint_ledger.cpp child_process.cpp chronicle.cpp coordinator.cpp device_roster.cpp fleet.cpp
          cpu_activity.cpp gauges.cpp history.cpp node_roll.cpp node_session.cpp supervisor_nodes.cpp
          last_words.cpp node_actor.cpp process_actor.cpp process_setup.cpp recovery_plan.cpp
          restart_policy.cpp root_actor.cpp root_storage.cpp spawn.cpp supervisor.cpp tree.cpp
          watchdog.cpp worker_process.cpp ${schema_sources}
  PUBLIC understudy_actors
  PRIVATE understudy_kernels Boost::stacktrace_backtrace CAF::caf CapnProto::capnp fmt::fmt)
target_include_directories(understudy_supervision SYSTEM PRIVATE "${PROJECT_BINARY_DIR}")
set_source_files_properties(last_words.cpp PROPERTIES COMPILE_DEFINITIONS BOOST_STACKTRACE_LINK)
