// understudy_caf_peer ROUNDS: prints the seconds of one round trip between two bare CAF actors, in
// two processes that are linked as a run's are: by CAF remoting over mutual TLS on loopback.
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <future>
#include <system_error>

#include "benchmarks/measure.hpp"
#include "messages/transport/actor_system.hpp"
#include "messages/transport/connector.hpp"
#include "messages/transport/remoting.hpp"
#include "messages/transport/run_key.hpp"

namespace understudy::benchmarks {
namespace {

using namespace std::chrono_literals;
using engine::ActorSystem;
using engine::Connector;
using Link = std::shared_ptr<engine::Session>;
using Bytes = std::vector<char>;

constexpr auto kMaxWait = 60s;
constexpr std::size_t kMessageBytes = 64;

template <class Start>
Link await_link(const Start& start) {
  std::promise<Link> link;
  Connector connector(kMaxWait);
  start(connector, [&link, answered = false](const engine::HandshakeResult& result) mutable {
    if (!std::exchange(answered, true)) link.set_value(result.session);
  });
  std::future<Link> made = link.get_future();
  Link session = made.wait_for(kMaxWait) == std::future_status::ready ? made.get() : nullptr;
  if (!session) throw std::runtime_error("the two processes could not link");
  return session;
}

caf::behavior echo(caf::event_based_actor* self, const Link& link) {
  engine::serve_remotely(*self, link);
  return {[self](Bytes& bytes) {
    self->send(caf::actor_cast<caf::actor>(self->current_sender()), std::move(bytes));
  }};
}

// The first tenth of the trips warms up.
caf::behavior ask(caf::event_based_actor* self, const Link& link, int rounds,
                  const std::shared_ptr<std::promise<double>>& seconds) {
  engine::reach_remotely(*self, link, [self](const caf::actor& other) {
    if (other) self->send(other, Bytes(kMessageBytes));
  });
  return {[=, done = -1 - rounds / 10, stopwatch = Stopwatch()](Bytes& bytes) mutable {
    if (++done == 0) stopwatch = {};
    if (done == rounds) return seconds->set_value(stopwatch.seconds() / rounds);
    self->send(caf::actor_cast<caf::actor>(self->current_sender()), std::move(bytes));
  }};
}

// It lives until the pipe closes, and so no longer than its parent.
[[noreturn]] void serve(engine::Descriptor listening, const engine::Key& key, int pipe) {
  const Link link = await_link([&](Connector& connector, const Connector::Answer& answer) {
    connector.accept_on(std::move(listening), {key}, answer);
  });
  ActorSystem system(ActorSystem::Reach::kOtherProcesses);
  const caf::actor actor = system->spawn(echo, link);
  char byte = 0;
  ::_exit(::read(pipe, &byte, 1) == 0 ? 0 : 1);
}

[[noreturn]] void time_trips(const engine::HostPort& address, const engine::Key& key, int rounds) {
  const Link link = await_link([&](Connector& connector, const Connector::Answer& answer) {
    connector.dial(engine::resolve(address).front(), key, kMaxWait, answer);
  });
  ActorSystem system(ActorSystem::Reach::kOtherProcesses);
  const auto seconds = std::make_shared<std::promise<double>>();
  std::future<double> timed = seconds->get_future();
  const caf::actor actor = system->spawn(ask, link, rounds, seconds);
  const bool answered = timed.wait_for(kMaxWait) == std::future_status::ready;
  if (answered) {
    std::printf("seconds: %g\n", timed.get());
  } else {
    std::puts("the other process did not answer");
  }
  std::fflush(stdout);
  ::_exit(answered ? 0 : 1);
}

[[noreturn]] void run(int rounds) {
  std::signal(SIGPIPE, SIG_IGN);
  const engine::Key key(engine::make_run_key());
  engine::Descriptor listening = engine::listen_on(engine::kLoopback, {});
  std::array<int, 2> pipe{};
  const pid_t child = ::pipe(pipe.data()) == 0 ? ::fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (child != 0) time_trips(engine::near_end(listening), key, rounds);
  ::close(pipe[1]);
  serve(std::move(listening), key, pipe[0]);
}

}  // namespace
}  // namespace understudy::benchmarks

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw std::runtime_error("usage: understudy_caf_peer ROUNDS");
    understudy::benchmarks::run(std::stoi(argv[1]));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "understudy_caf_peer: %s\n", error.what());
    return 1;
  }
}
