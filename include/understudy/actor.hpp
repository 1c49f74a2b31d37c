// `Actor<Messages...>`: a job whose workers send each other messages.
#pragma once

#include <span>
#include <string>
#include <tuple>
#include <type_traits>

#include "understudy/detail/channel.hpp"
#include "understudy/detail/names.hpp"

namespace understudy {
namespace detail {

/// An actor's calls for one of its types of message.
template <class Message>
class Sender {
 protected:
  explicit Sender(Job* job)
      : channel_(job, "<messages " + std::to_string(JobAccess::channels(*job)) + ">") {}

  /// Sends one message, or a run of them, to worker `to`, which may be this one.
  void send(int to, const Message& message) { channel_.send(to, message); }
  void send(int to, std::span<const Message> messages) { channel_.send(to, messages); }

  /// Sends the same to every worker, this one included.
  void send_to_all(const Message& message) { channel_.send_to_all(message); }
  void send_to_all(std::span<const Message> messages) { channel_.send_to_all(messages); }

  Inbox<Message> received() const { return channel_.inbox(); }

 private:
  Channel<Message, true> channel_;
};

}  // namespace detail

/// The base for any bulk-synchronous program; see `Job` for its hooks. `Messages` are the types
/// that its workers send, each trivially copyable; `Actor<>` sends none. What `send` or
/// `send_to_all` is given in one superstep is in its receiver's `inbox` in the next, or after the
/// next `Step::sync`. Call them from `superstep`, and not from a kernel.
template <class... Messages>
class Actor : public Job, public detail::Names, private detail::Sender<Messages>... {
 public:
  Actor() : detail::Sender<Messages>(this)... {}

 protected:
  using detail::Sender<Messages>::send...;
  using detail::Sender<Messages>::send_to_all...;

  /// The messages of one type, by default the first, that were sent to this worker before the last
  /// `Step::sync`, or else in the last superstep: by sender, then in the order of sending. It is a
  /// range, which also has `size()`, `empty()`, `from(worker)` and `copy_to(pointer)`, and is valid
  /// until the next `sync` or the end of this superstep.
  template <class Message = std::tuple_element_t<0, std::tuple<Messages..., void>>>
  detail::Inbox<Message> inbox() const {
    static_assert((std::is_same_v<Message, Messages> || ...),
                  "inbox<T>() needs T among the types in Actor<...>");
    return detail::Sender<Message>::received();
  }
};

}  // namespace understudy
