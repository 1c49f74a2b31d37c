#include "messages/actor_system.hpp"

#include <caf/io/middleman.hpp>
#include <caf/openssl/manager.hpp>

#include <exception>

namespace understudy::engine {
namespace {

// `parse` is not called, since it would read caf-application.ini from the user's folder.
caf::actor_system_config& configure(caf::actor_system_config& config, const Descriptor* key) {
  // Work stealing polls while idle, which would take time from the kernels. No handler computes, so
  // two threads are enough for one to go on while the other waits for a system call.
  config.set("scheduler.policy", caf::atom("sharing"));
  config.set("scheduler.max-threads", 2);
  if (key == nullptr) return config;
  config.load<caf::io::middleman>();
  config.load<caf::openssl::manager>();
  config.set("middleman.workers", 0);
  // With none of these three set, CAF's TLS would be anonymous.
  config.openssl_certificate = key->path();
  config.openssl_key = key->path();
  config.openssl_cafile = key->path();
  return config;
}

}  // namespace

ActorSystem::ActorSystem(const Descriptor* key) : system_(configure(config_, key)) {
  system_.await_actors_before_shutdown(false);
}

Supervised::Supervised(caf::actor_config& config) : caf::event_based_actor(config) {
  set_exception_handler([this](std::exception_ptr& thrown) -> caf::error {
    try {
      std::rethrow_exception(thrown);
    } catch (const std::exception& error) {
      on_breakdown(error.what());
    }
    return caf::sec::runtime_error;
  });
  set_default_handler([](caf::scheduled_actor*, caf::message_view&) -> caf::result<caf::message> {
    throw std::logic_error("internal error: an actor got a message that it does not know");
  });
  // Errors are answers to messages that could not be delivered, which the protocol allows for.
  set_error_handler([](caf::error&) {});
}

}  // namespace understudy::engine
