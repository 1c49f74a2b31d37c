#include "supervision/tree/tree.hpp"

#include <caf/logger.hpp>

#include <future>
#include <utility>

#include "base/deadline.hpp"
#include "kernels/threads.hpp"
#include "messages/transport/run_key.hpp"
#include "supervision/tree/root_actor.hpp"

namespace understudy::engine {

class Tree::Implementation {
 public:
  explicit Implementation(TreePlan plan) {
    using Reach = ActorSystem::Reach;
    if (needs_peer_links(plan.options)) {
      if (plan.key.empty()) plan.key = make_run_key();
      key_ = memory_file("understudy-key", plan.key);
    }
    const bool in_process = plan.options.processes == 0;
    if (in_process) threads_ = share_kernel_threads(plan.options.threads);
    system_ =
        std::make_shared<ActorSystem>(in_process ? Reach::kThisProcess : Reach::kOtherProcesses);
    std::future<Outcome> outcome;
    root_ = spawn_root_supervisor(**system_, {std::move(plan), key_.get(), fulfilling(outcome),
                                              fulfilling(processes_gone_), fulfilling(executors_)});
    outcome_ = outcome.share();
    // CAF has left a reference to its logger with this thread, and its shutdown waits for all.
    caf::logger::set_current_actor_system(nullptr);
  }
  Implementation(const Implementation&) = delete;
  Implementation& operator=(const Implementation&) = delete;

  ~Implementation() {
    abort();
    outcome_.wait();
    dismiss_nodes(Failed{FailureKind::kFatal, "the root could not publish the output"});
    processes_gone_.wait();
    root_ = nullptr;
    run_with_deadline(kTimeToShutDown, [threads = threads_, executors = executors_.get()] {
      for (const auto& executor : executors) executor->join();
    });
    run_with_deadline(kTimeToShutDown, [system = std::move(system_)] {});
  }

  void stop() { caf::anon_send(root_, StopAtom::value); }
  void abort() { caf::anon_send(root_, AbortAtom::value); }
  Outcome wait() { return outcome_.get(); }
  void dismiss_nodes(Outcome end) { caf::anon_send(root_, OutputSettled{std::move(end)}); }

 private:
  Descriptor key_;
  std::shared_ptr<const void> threads_;
  std::shared_ptr<ActorSystem> system_;
  caf::actor root_;
  std::shared_future<Outcome> outcome_;
  std::future<void> processes_gone_;
  std::future<WorkerExecutors> executors_;
};

Tree::Tree(TreePlan plan) : implementation_(std::make_unique<Implementation>(std::move(plan))) {}
Tree::~Tree() = default;
void Tree::stop() { implementation_->stop(); }
void Tree::abort() { implementation_->abort(); }
void Tree::dismiss_nodes(Outcome end) { implementation_->dismiss_nodes(std::move(end)); }
Outcome Tree::wait() { return implementation_->wait(); }

}  // namespace understudy::engine
