#include "messages/transport/links.hpp"

#include <boost/test/unit_test.hpp>
#include <caf/logger.hpp>

#include <atomic>
#include <future>
#include <thread>

#include "messages/transport/run_key.hpp"

namespace understudy::engine {
namespace {

using LinksTask = std::function<void(Links&)>;

}  // namespace
}  // namespace understudy::engine

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(understudy::engine::LinksTask)

namespace understudy::engine {
namespace {

constexpr Seconds kLinkTimeout{2};

struct Heard {
  std::atomic<int> directories = 0;
  std::atomic<int> others = 0;
};

class LinkedActor final : public Supervised {
 public:
  LinkedActor(caf::actor_config& config, const Endpoint& self, Heard* heard)
      : Supervised(config),
        links_(
            this, self, kLinkTimeout,
            {[](ProcessId /*peer*/) {},
             [heard](const Envelope& envelope) {
               ++(std::holds_alternative<Directory>(envelope) ? heard->directories : heard->others);
             },
             [](ProcessId /*lost*/) {}}) {}

  caf::behavior make_behavior() override {
    return links_.handlers().or_else([this](const LinksTask& task) { task(links_); });
  }
  void on_exit() override { links_.close(); }

 private:
  void on_breakdown(const std::string& /*cause*/) override {}

  Links links_;
};

/// Stands for one worker process, with an actor system and a port of its own.
struct LinkedProcess {
  LinkedProcess(const Key& key, std::uint32_t number)
      : LinkedProcess(key, {ProcessId(number), Incarnation(number)}) {}
  LinkedProcess(const Key& key, const Endpoint& self) {
    actor = system->spawn<LinkedActor>(self, &heard);
    caf::logger::set_current_actor_system(nullptr);
    run([&](Links& links) { endpoint = links.listen(key, kLoopback, {}, kLoopback); });
  }
  LinkedProcess(const LinkedProcess&) = delete;
  LinkedProcess& operator=(const LinkedProcess&) = delete;
  ~LinkedProcess() { caf::anon_send_exit(actor, caf::exit_reason::kill); }

  void run(const LinksTask& task) const {
    const auto done = std::make_shared<std::promise<void>>();
    caf::anon_send(actor, LinksTask([&task, done](Links& links) {
                     task(links);
                     done->set_value();
                   }));
    done->get_future().wait();
  }

  Heard heard;
  ActorSystem system{ActorSystem::Reach::kOtherProcesses};
  caf::actor actor;
  Endpoint endpoint;
};

void await_condition(const std::function<bool()>& holds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) BOOST_FAIL("waited in vain");
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

// With --ports, a new process takes over the port of one that has ended, while others dial it.
BOOST_AUTO_TEST_CASE(what_is_sent_to_an_ended_process_reaches_none_that_has_its_port) {
  const Key key(make_run_key());
  LinkedProcess other(key, 3);
  LinkedProcess dialler(key, 4);
  dialler.run([&](Links& links) {
    links.expect({ProcessId(1), Incarnation(1), dialler.endpoint.port, kLoopback});
    links.expect({ProcessId(2), Incarnation(2), other.endpoint.port, kLoopback});
  });
  await_condition([&] {
    std::uint64_t greetings = 0;
    other.run([&](Links& links) { greetings = links.traffic().messages; });
    return greetings > 0;
  });
  dialler.run([&](Links& links) {
    links.send(ProcessId(1), Quit{});
    links.send(ProcessId(2), Quit{});
    links.expect(other.endpoint);
  });
  // These come behind all that was sent before.
  await_condition([&] {
    dialler.run([&](Links& links) { links.send(other.endpoint.process, Directory{}); });
    return other.heard.directories > 0;
  });
  BOOST_TEST(other.heard.others == 0);
  BOOST_TEST(dialler.heard.others == 0);
}

BOOST_AUTO_TEST_CASE(a_node_hears_heartbeats_while_the_root_is_in_one_long_handler) {
  const Key key(make_run_key());
  LinkedProcess root(key, Endpoint{kRootProcess});
  LinkedProcess node(key, Endpoint{kFirstNodeProcess.next()});
  Descriptor listening = listen_on(kLoopback, {});
  const SocketAddress address = resolve(near_end(listening)).front();
  root.run([&](Links& links) {
    links.accept_on(std::move(listening), {key}, [](const HandshakeResult&) {});
  });
  std::promise<std::shared_ptr<Session>> dialled;
  std::future<std::shared_ptr<Session>> answer = dialled.get_future();
  Connector connector(kLinkTimeout);
  connector.dial(address, key, Seconds(60),
                 [&](const HandshakeResult& at) { dialled.set_value(at.session); });
  const std::shared_ptr<Session> session = answer.get();
  node.run([&](Links& links) {
    links.join(session);
    links.add_heartbeats(*session, key, kLinkTimeout);
  });
  await_condition([&] { return root.heard.others > 0 && node.heard.others > 0; });

  int heard_meanwhile = 0;
  root.run([&](Links& /*links*/) {
    const int before = node.heard.others;
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    while (heard_meanwhile < 5 && std::chrono::steady_clock::now() < deadline) {
      heard_meanwhile = node.heard.others - before;
    }
  });
  BOOST_TEST(heard_meanwhile >= 5);
}

}  // namespace
}  // namespace understudy::engine
