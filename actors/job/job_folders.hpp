// The folders behind `Job::temporary_folder` and `Job::lasting_folder`.
#pragma once

#include "messages/protocol/worker_messages.hpp"
#include "persistence/run_store.hpp"

namespace understudy {
class Job;
}

namespace understudy::engine {

/// Each is made when the job first asks for it. Making the temporary one removes those of the
/// worker's earlier attempts.
void give_folders(Job& job, const RunStore& store, Epoch epoch, Address address);

/// For a replay: the worker's lasting folder, and a temporary one that disturbs no attempt's.
void give_folders_for_replay(Job& job, const RunStore& store, WorkerId worker);

}  // namespace understudy::engine
