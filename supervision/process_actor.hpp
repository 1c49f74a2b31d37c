// The process supervisor: the actor that owns one process's workers and routes what they send.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "actors/crew.hpp"
#include "messages/actor_system.hpp"
#include "messages/tls.hpp"
#include "supervision/process_setup.hpp"

namespace understudy::engine {

using Crews = std::vector<std::shared_ptr<Crew>>;

struct ProcessPlan {
  ProcessSetup setup;
  JobServices services;
  FileSystem* files = nullptr;
  std::shared_ptr<Board> board;
  std::optional<Key> key;
  /// The root, where it is in this same process. Otherwise the parent is dialled, with that key.
  caf::actor root;
  /// Called once, when the actor ends: after `Quit` with no failure. The
  /// crews are cancelled, and may still be running.
  std::function<void(Crews, std::optional<Failure>)> on_end;
};

caf::actor spawn_process_supervisor(caf::actor_system& system, ProcessPlan plan);

}  // namespace understudy::engine
