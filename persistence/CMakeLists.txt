capnp_generate_cpp(schema_sources schema_headers stored.capnp)

understudy_folder(persistence
  SOURCES checkpoint.cpp checkpoint_file.cpp damage.cpp file_system.cpp frame_reader.cpp
          frame_writer.cpp intercepted_file_system.cpp load_notes.cpp log_reader.cpp log_writer.cpp
          mailbox_log.cpp manifest.cpp run_store.cpp stored_name.cpp stored_records.cpp
          kept_releases.cpp reclaiming_file_system.cpp retrying_file.cpp
          rolling_text.cpp ${schema_sources}
  PUBLIC understudy_messages
  PRIVATE CapnProto::capnp PkgConfig::lz4 fmt::fmt)
target_include_directories(understudy_persistence SYSTEM PRIVATE "${PROJECT_BINARY_DIR}")
