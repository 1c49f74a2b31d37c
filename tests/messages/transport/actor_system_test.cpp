#include "messages/transport/actor_system.hpp"

#include <openssl/err.h>
#include <boost/test/unit_test.hpp>
#include <caf/logger.hpp>

#include <array>
#include <future>
#include <optional>
#include <thread>

#include "messages/transport/connector.hpp"
#include "messages/transport/remoting.hpp"
#include "messages/transport/run_key.hpp"

namespace understudy::engine {
namespace {

using namespace std::chrono_literals;
using Link = std::shared_ptr<Session>;

constexpr auto kMaxWait = 60s;

// The two ends of a connection on loopback.
std::array<Link, 2> linked_ends() {
  const Key key(make_run_key());
  Descriptor listening = listen_on(kLoopback, {});
  const SocketAddress address = resolve(near_end(listening)).front();
  std::array<std::promise<Link>, 2> ends;
  std::array futures{ends[0].get_future(), ends[1].get_future()};
  Connector connector(kMaxWait);
  connector.accept_on(std::move(listening), {key},
                      [&](const HandshakeResult& at) { ends[0].set_value(at.session); });
  connector.dial(address, key, kMaxWait,
                 [&](const HandshakeResult& at) { ends[1].set_value(at.session); });
  return {futures[0].get(), futures[1].get()};
}

// It says that it has ended and then holds its thread up, as if it had been preempted.
class LastWords final : public Supervised {
 public:
  LastWords(caf::actor_config& config, Link link, std::promise<void>* ended)
      : Supervised(config), link_(std::move(link)), ended_(ended) {}

  caf::behavior make_behavior() override {
    serve_remotely(*this, link_);
    return {[this](int /*greeting*/) {
      send(caf::actor_cast<caf::actor>(current_sender()), std::string("farewell"));
      quit();
      ended_->set_value();
      std::this_thread::sleep_for(100ms);
    }};
  }

 private:
  void on_breakdown(const std::string& /*cause*/) override {}

  Link link_;
  std::promise<void>* ended_;
};

caf::behavior hear(caf::event_based_actor* self, const Link& link,
                   std::promise<std::string>* heard) {
  self->set_down_handler([=](caf::down_msg& /*down*/) {
    heard->set_value("nothing");
    self->quit();
  });
  reach_remotely(*self, link, [self](const caf::actor& other) {
    self->monitor(other);
    self->send(other, 1);
  });
  return {[=](const std::string& words) {
    heard->set_value(words);
    self->quit();
  }};
}

BOOST_AUTO_TEST_CASE(an_error_that_other_code_left_with_openssl_breaks_no_link) {
  const std::array<Link, 2> ends = linked_ends();
  std::array<std::byte, 1> byte{};
  ERR_raise(ERR_LIB_USER, ERR_R_INTERNAL_ERROR);
  BOOST_TEST(ends[0]->read(byte).has_value());
}

BOOST_AUTO_TEST_CASE(the_last_message_of_an_actor_leaves_before_its_system_stops) {
  std::promise<void> ended;
  std::promise<std::string> heard;
  const std::future<void> end = ended.get_future();
  std::future<std::string> words = heard.get_future();
  const std::array<Link, 2> ends = linked_ends();
  ActorSystem staying(ActorSystem::Reach::kOtherProcesses);
  std::optional<ActorSystem> leaving(ActorSystem::Reach::kOtherProcesses);
  {
    const caf::actor speaker = (*leaving)->spawn<LastWords>(ends[0], &ended);
    const caf::actor listener = staying->spawn(hear, ends[1], &heard);
    caf::logger::set_current_actor_system(nullptr);
    end.wait();
  }
  leaving.reset();
  BOOST_TEST(words.get() == "farewell");
}

}  // namespace
}  // namespace understudy::engine
