#include "supervision/tree.hpp"

#include <caf/logger.hpp>

#include <future>
#include <utility>

#include "kernels/threads.hpp"
#include "messages/run_key.hpp"
#include "supervision/deadline.hpp"
#include "supervision/root_actor.hpp"

namespace understudy::engine {
namespace {

constexpr Seconds kTimeToShutDown{2};

/// A callback that may outlive the future that it fulfils.
template <class Value>
auto fulfilling(std::future<Value>& future) {
  auto promise = std::make_shared<std::promise<Value>>();
  future = promise->get_future();
  return [promise](auto... value) { promise->set_value(std::move(value)...); };
}

}  // namespace

class Tree::Implementation {
 public:
  explicit Implementation(TreePlan plan) {
    if (plan.options.processes > 0) {
      key_ = memory_file("understudy-key", make_run_key());
    } else {
      threads_ = share_kernel_threads(plan.options.threads);
    }
    system_ = std::make_shared<ActorSystem>(key_ ? &key_ : nullptr);
    std::future<Outcome> outcome;
    root_ = spawn_root_supervisor(**system_, {std::move(plan), key_.get(), fulfilling(outcome),
                                              fulfilling(processes_gone_), fulfilling(crews_)});
    outcome_ = outcome.share();
    // CAF has left a reference to its logger with this thread, and its shutdown waits for all.
    caf::logger::set_current_actor_system(nullptr);
  }
  Implementation(const Implementation&) = delete;
  Implementation& operator=(const Implementation&) = delete;

  ~Implementation() {
    stop();
    stop();
    outcome_.wait();
    processes_gone_.wait();
    root_ = nullptr;
    // CAF's shutdown can hang, and so can a job.
    run_with_deadline(kTimeToShutDown, [threads = threads_, crews = crews_.get()] {
      for (const auto& crew : crews) crew->join();
    });
    run_with_deadline(kTimeToShutDown, [system = std::move(system_)] {});
  }

  void stop() { caf::anon_send(root_, StopAtom::value); }
  Outcome wait() { return outcome_.get(); }

 private:
  Descriptor key_;
  std::shared_ptr<const void> threads_;
  std::shared_ptr<ActorSystem> system_;
  caf::actor root_;
  std::shared_future<Outcome> outcome_;
  std::future<void> processes_gone_;
  std::future<Crews> crews_;
};

Tree::Tree(TreePlan plan) : implementation_(std::make_unique<Implementation>(std::move(plan))) {}
Tree::~Tree() = default;
void Tree::stop() { implementation_->stop(); }
Outcome Tree::wait() { return implementation_->wait(); }

}  // namespace understudy::engine
