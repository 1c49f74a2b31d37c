// Sets up CAF, the actor framework. Its headers are slow to compile, so include this in few files.
#pragma once

#include <caf/actor.hpp>
#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/send.hpp>

#include <algorithm>
#include <chrono>
#include <memory>
#include <mutex>
#include <string>

#include "base/seconds.hpp"
#include "messages/protocol/envelope.hpp"

// Within a process, messages are never serialised.
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::Envelope)

namespace understudy::engine {

using TickAtom = caf::atom_constant<caf::atom("tick")>;
/// Asks an actor to bring its work to an end.
using StopAtom = caf::atom_constant<caf::atom("stop")>;
/// Asks an actor to end at once.
using AbortAtom = caf::atom_constant<caf::atom("abort")>;

class ActorSystem {
 public:
  enum class Reach : bool { kThisProcess, kOtherProcesses };

  explicit ActorSystem(Reach reach);
  /// What actors sent to other processes before they ended is still written.
  ~ActorSystem();

  caf::actor_system& operator*() { return *system_; }
  caf::actor_system* operator->() { return system_.get(); }

 private:
  caf::actor_system_config config_;
  std::unique_ptr<caf::actor_system> system_;
};

/// Lets ordinary threads send to an actor, even if they outlive it and its actor system.
class ActorHandle {
 public:
  void open(caf::actor receiver) {
    const std::scoped_lock lock(mutex_);
    receiver_ = std::move(receiver);
  }
  void close() { open(nullptr); }

  template <class... Parts>
  void send(Parts... message) {
    const std::scoped_lock lock(mutex_);
    if (receiver_) caf::anon_send(receiver_, std::move(message)...);
  }

 private:
  std::mutex mutex_;
  caf::actor receiver_;
};

/// An actor that reports why it ends, which CAF's defaults would not.
///
/// Waking a thread takes longer than any handler, so the actors that messages pass through share
/// one thread: that of the sockets, in a process that has any.
class Supervised : public caf::event_based_actor {
 public:
  enum class Thread : bool { kOfSockets, kOfScheduler };

  explicit Supervised(caf::actor_config& config, Thread thread = Thread::kOfSockets);

  using caf::event_based_actor::enqueue;
  void enqueue(caf::mailbox_element_ptr message, caf::execution_unit* sender) override;
  void launch(caf::execution_unit* parent, bool lazy, bool hide) override;
  subtype_t subtype() const override;

 protected:
  template <class Message>
  void send_later(Seconds delay, Message message) {
    const auto wait = std::chrono::ceil<std::chrono::microseconds>(delay);
    delayed_send(this, std::max(wait, std::chrono::microseconds(1)), std::move(message));
  }

  /// A handler has thrown, or a message had no handler. The actor ends when this returns.
  virtual void on_breakdown(const std::string& cause) = 0;
  /// Call it only within `on_breakdown`.
  static FailureKind kind_of_breakdown();

 private:
  caf::execution_unit* home_;
};

}  // namespace understudy::engine
