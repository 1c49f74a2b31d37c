// `Actor<Message>`: a job whose workers send each other messages.
#pragma once

#include <span>

#include "understudy/detail/channel.hpp"
#include "understudy/detail/names.hpp"

namespace understudy {

/// The base for any bulk-synchronous program. What a worker sends in one superstep is in its
/// receiver's inbox in the next. `Message` is any trivially copyable type. See `Job` for the hooks.
template <class Message>
class Actor : public Job, public detail::Names {
 protected:
  /// Sends one message, or a run of them, to worker `to`. Call it from `superstep`, not a kernel.
  void send(int to, const Message& message) { messages_.send(to, message); }
  void send(int to, std::span<const Message> messages) {
    for (const Message& message : messages) messages_.send(to, message);
  }

  /// The messages of the last superstep, as a range with `size` and `empty`: by sender, then in
  /// the order of sending. It is valid until this superstep ends.
  detail::Inbox<Message> inbox() const { return messages_.inbox(); }

 private:
  detail::Channel<Message> messages_{this, "<messages>"};
};

}  // namespace understudy
