understudy_folder(runs
  SOURCES devices.cpp event_stream.cpp failure_files.cpp folder_lock.cpp identity.cpp job_description.cpp
          machine.cpp own_files.cpp parts.cpp paths.cpp publisher.cpp request.cpp result_target.cpp
          bad_lists.cpp run.cpp staged_inputs.cpp stored_run.cpp worker_output.cpp
          cluster.cpp hosting.cpp join.cpp lease.cpp log_folder.cpp private_files.cpp ssh_nodes.cpp
          check.cpp crash_plan.cpp finding.cpp scratch_folder.cpp trace.cpp trial.cpp
          before_run.cpp cache.cpp clean.cpp database.cpp known_run.cpp names.cpp recorder.cpp
          registry.cpp replay.cpp state_folder.cpp stored_command.cpp
          declarations.cpp default_folder.cpp manifest_upgrade.cpp resumption.cpp
          input_files.cpp input_guard.cpp input_hasher.cpp job_encoding.cpp
          fired_drills.cpp snapshot_owner.cpp
  PUBLIC understudy_formats understudy_persistence understudy_supervision
  PRIVATE Boost::headers fmt::fmt PkgConfig::xxhash SQLite::SQLite3
  HEADERS nlohmann_json::nlohmann_json)
