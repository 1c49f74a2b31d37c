#include "messages/porter.hpp"

#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

namespace understudy::engine {
namespace {

using namespace std::chrono_literals;

// A guest who says nothing costs a descriptor, and only for so long.
constexpr auto kGuestsPatience = 10s;
constexpr std::ptrdiff_t kMostGuests = 256;

std::string text_of(int error) { return std::generic_category().message(error); }

}  // namespace

Porter::Porter(Seconds timeout)
    : timeout_(timeout), alarm_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!alarm_) throw_errno("cannot make an event");
  thread_ = std::thread([this] { work(); });
}

Porter::~Porter() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  wake();
  thread_.join();
}

void Porter::keep_door(Descriptor socket, std::vector<Key> keys, Answer answer) {
  const std::scoped_lock lock(mutex_);
  new_doors_.push_back({std::move(socket), std::move(keys), std::move(answer)});
  wake();
}

void Porter::dial(const SocketAddress& address, const Key& key, Seconds patience, Answer answer) {
  Handshake dial{.answer = std::move(answer), .deadline = Clock::now(), .wants_to_write = true};
  if (Descriptor socket = start_connecting(address)) {
    break_when_silent(socket, timeout_);
    dial.caller.session = Session::of_client(std::move(socket), key);
    dial.deadline += std::chrono::duration_cast<Clock::duration>(patience);
  } else {
    dial.caller.error = text_of(errno);
  }
  const std::scoped_lock lock(mutex_);
  new_dials_.push_back(std::move(dial));
  wake();
}

void Porter::wake() const { ::eventfd_write(alarm_.get(), 1); }

bool Porter::take_orders() {
  eventfd_t count = 0;
  ::eventfd_read(alarm_.get(), &count);
  const std::scoped_lock lock(mutex_);
  doors_.splice(doors_.end(), new_doors_);
  handshakes_.splice(handshakes_.end(), new_dials_);
  return !closing_;
}

void Porter::work() {
  std::vector<pollfd> watched;
  while (take_orders()) {
    watched = {{alarm_.get(), POLLIN, 0}};
    Clock::duration wait = 1h;
    for (const Handshake& handshake : handshakes_) {
      const auto& session = handshake.caller.session;
      watched.push_back({session ? session->socket().get() : -1,
                         static_cast<short>(handshake.wants_to_write ? POLLOUT : POLLIN), 0});
      wait = std::clamp(handshake.deadline - Clock::now(), Clock::duration(0), wait);
    }
    for (const Door& door : doors_) watched.push_back({door.socket.get(), POLLIN, 0});
    ::poll(watched.data(), watched.size(),
           static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(wait).count()));

    auto next = watched.begin() + 1;
    for (auto handshake = handshakes_.begin(); handshake != handshakes_.end();) {
      const bool ended = advance(*handshake, next++->revents != 0);
      handshake = ended ? handshakes_.erase(handshake) : std::next(handshake);
    }
    for (const Door& door : doors_) {
      if (next++->revents != 0) admit(door);
    }
  }
}

void Porter::admit(const Door& door) {
  Descriptor socket(::accept4(door.socket.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (!socket) {
    // The caller stays in the queue, and would wake this thread again at once.
    const bool no_room = errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM;
    if (no_room && !turn_away_oldest_guest()) std::this_thread::sleep_for(20ms);
    return;
  }
  if (std::ranges::count(handshakes_, true, &Handshake::is_guest) >= kMostGuests) {
    turn_away_oldest_guest();
  }
  break_when_silent(socket, timeout_);
  Caller caller{.host = far_end(socket).host};
  caller.session = Session::of_server(std::move(socket), door.keys);
  handshakes_.push_back({std::move(caller), door.answer, Clock::now() + kGuestsPatience, true});
}

bool Porter::turn_away_oldest_guest() {
  const auto oldest = std::ranges::find(handshakes_, true, &Handshake::is_guest);
  if (oldest == handshakes_.end()) return false;
  handshakes_.erase(oldest);
  return true;
}

bool Porter::advance(Handshake& handshake, bool ready) {
  using Progress = Session::Progress;
  Caller& caller = handshake.caller;
  Progress progress = handshake.wants_to_write ? Progress::kWantsToWrite : Progress::kWantsToRead;
  if (ready) {
    errno = 0;
    progress = caller.session->shake_hands();
    if (progress == Progress::kFailed && errno != 0) caller.error = text_of(errno);
    caller.refusal = caller.session->refusal();
  }
  handshake.wants_to_write = progress == Progress::kWantsToWrite;
  const bool ended = progress == Progress::kDone || progress == Progress::kFailed;
  if (!ended && Clock::now() < handshake.deadline) return false;
  if (progress != Progress::kDone) caller.session = nullptr;
  handshake.answer(std::move(caller));
  return true;
}

}  // namespace understudy::engine
