// `MessageChannel`: messages for a job that is no `Actor`, such as a graph job.
#pragma once

#include "understudy/detail/channel.hpp"

namespace understudy {

/// It has the calls of an `Actor` for one type of message: `send`, `send_to_all` and `inbox`.
/// `Step::sync` delivers its messages too.
///
///     MessageChannel<Note> notes{this, "notes"};   // notes.send(worker_of_id(id), note)
template <class Message>
using MessageChannel = detail::Channel<Message, true>;

}  // namespace understudy
