#include "messages/transport/actor_system.hpp"

#include <caf/io/middleman.hpp>
#include <caf/io/network/multiplexer.hpp>
#include <caf/thread_hook.hpp>

#include <exception>
#include <future>
#include <random>
#include <thread>

#include "base/process/process_limits.hpp"

namespace understudy::engine {
namespace {

// CAF names a process by its pid and its host's MAC addresses, which containers can have in common,
// and then takes two processes for one. Modules are set up in the order of their ids, so this one
// replaces the middleman's name before anything has used it.
class RandomName final : public caf::actor_system::module {
 public:
  explicit RandomName(caf::actor_system& system) : system_(&system) {}

  void init(caf::actor_system_config& /*config*/) override {
    std::random_device entropy;
    caf::node_id::default_data::host_id_type host;
    for (std::uint8_t& byte : host) byte = static_cast<std::uint8_t>(entropy());
    const_cast<caf::node_id&>(system_->node()) = caf::make_node_id(1, host);
  }
  void start() override {}
  void stop() override {}
  id_t id() const override { return network_manager; }
  void* subtype_ptr() override { return this; }

 private:
  caf::actor_system* system_;
};

class AllocationHook final : public caf::thread_hook {
 public:
  void init(caf::actor_system& /*system*/) override {}
  void thread_started() override { leave_when_this_thread_cannot_allocate(); }
  void thread_terminates() override {}
};

// `parse` is not called, since it would read caf-application.ini from the user's folder.
void configure(caf::actor_system_config& config, ActorSystem::Reach reach) {
  config.add_thread_hook<AllocationHook>();
  // Work stealing polls while idle, which would take time from the kernels. No handler computes, so
  // one thread is enough.
  config.set("scheduler.policy", caf::atom("sharing"));
  config.set("scheduler.max-threads", 1);
  if (reach == ActorSystem::Reach::kThisProcess) return;
  config.load<caf::io::middleman>();
  config.module_factories.emplace_back(
      [](caf::actor_system& system) { return new RandomName(system); });
  config.set("middleman.workers", 0);
}

}  // namespace

// A system that fails to start a thread crashes as it unwinds. On a thread with no handler, nothing
// is unwound: the exception goes straight to std::terminate, which names the limit.
ActorSystem::ActorSystem(Reach reach) {
  prepare_for_limits();
  configure(config_, reach);
  std::thread([this] { system_ = std::make_unique<caf::actor_system>(config_); }).join();
  system_->await_actors_before_shutdown(false);
}

// The multiplexer takes work from other threads, such as the request to stop, ahead of what its own
// actors have posted. A task that it posts to itself comes behind all of that.
ActorSystem::~ActorSystem() {
  if (!system_->has_middleman()) return;
  caf::io::network::multiplexer& loop = system_->middleman().backend();
  const auto drained = std::make_shared<std::promise<void>>();
  const std::future<void> done = drained->get_future();
  loop.post([&loop, drained] { loop.post([drained] { drained->set_value(); }); });
  done.wait();
}

Supervised::Supervised(caf::actor_config& config, Thread thread)
    : caf::event_based_actor(config), home_(home_system().dummy_execution_unit()) {
  if (thread == Thread::kOfSockets && home_system().has_middleman()) {
    home_ = &home_system().middleman().backend();
  }
  set_exception_handler([this](std::exception_ptr& thrown) -> caf::error {
    try {
      std::rethrow_exception(thrown);
    } catch (const std::exception& error) {
      on_breakdown(limit_behind_current_exception().value_or(error.what()));
    }
    return caf::sec::runtime_error;
  });
  set_default_handler([](caf::scheduled_actor*, caf::message_view&) -> caf::result<caf::message> {
    throw std::logic_error("internal error: an actor got a message that it does not know");
  });
  // Errors are answers to messages that could not be delivered, which the protocol allows for.
  set_error_handler([](caf::error&) {});
}

FailureKind Supervised::kind_of_breakdown() {
  return limit_behind_current_exception() ? FailureKind::kLimitReached : FailureKind::kFatal;
}

// These three are how CAF's own brokers stay on the multiplexer's thread.
void Supervised::enqueue(caf::mailbox_element_ptr message, caf::execution_unit* /*sender*/) {
  caf::event_based_actor::enqueue(std::move(message), home_);
}

void Supervised::launch(caf::execution_unit* /*parent*/, bool lazy, bool hide) {
  caf::event_based_actor::launch(home_, lazy, hide);
}

caf::resumable::subtype_t Supervised::subtype() const {
  const bool on_socket_thread = home_ != home_system().dummy_execution_unit();
  return on_socket_thread ? io_actor : caf::event_based_actor::subtype();
}

}  // namespace understudy::engine
