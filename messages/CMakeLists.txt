capnp_generate_cpp(schema_sources schema_headers wire.capnp)

understudy_folder(messages
  SOURCES actor_system.cpp background_writer.cpp batch.cpp batch_pool.cpp checksum.cpp decode.cpp
          descriptor.cpp encode.cpp failure.cpp heartbeats.cpp kernel_files.cpp links.cpp
          live_children.cpp memory_limits.cpp peer_memory.cpp porter.cpp process_limits.cpp
          random_number.cpp remoting.cpp run_key.cpp sockets.cpp tls.cpp ${schema_sources}
  PRIVATE CAF::caf CapnProto::capnp OpenSSL::SSL PkgConfig::xxhash)
target_include_directories(understudy_messages SYSTEM PRIVATE "${PROJECT_BINARY_DIR}")
