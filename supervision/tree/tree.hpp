// The interface for starting, stopping and awaiting the supervision tree of one run.
#pragma once

#include <memory>

#include "supervision/tree/tree_plan.hpp"

namespace understudy::engine {

/// Starts the tree and runs the job. It installs no signal handler in this process.
class Tree {
 public:
  explicit Tree(TreePlan plan);
  /// Returns when no worker process is left. Job code in this process cannot be interrupted: if it
  /// is still running after a short wait, its thread is left behind.
  ~Tree();

  // Any thread may call these two, but not a signal handler.
  /// Checkpoints at the end of the superstep, and then ends the run.
  void stop();
  /// Ends the run at once.
  void abort();

  /// Waits for the end. None of the plan's functions is called after it has returned.
  Outcome wait();

  /// After a success the nodes stay until this tells them how the run has really ended, so that a
  /// launcher does not count them as done before the output is there. Without it they are told of a
  /// failure.
  void dismiss_nodes(Outcome end);

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace understudy::engine
