// The public job API, as one worker's instance shows it.

#include <boost/test/unit_test.hpp>

#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <numeric>

#include "actors/job/job_instance.hpp"
#include "tests/support/kept_output.hpp"
#include "understudy/actor.hpp"

using namespace understudy::engine;
using understudy::FatalError;
using understudy::InputError;

namespace {

struct Padded {
  char tag;
  double value;
};

struct Scripted : understudy::Actor<Padded> {
  using Actor::inbox;
  using Actor::send;

  Parameter<double> damping{this, "damping", 0.85, "", {0, 1}};
  Parameter<std::optional<int>> rounds{this, "rounds", {}, "", {1}};
  State<std::vector<int>> numbers{this, "numbers"};
  State<double> scalar{this, "scalar", 1.5};
  Constant<std::string> label{this, "label"};
  Sum<double> sum{this, "sum"};
  Min<int> least{this, "least"};
  Max<double> most{this, "most"};
  std::function<void(Step&)> script;
  int prepared = 0;

  void load(Loading& /*loading*/) override { label.set("loaded"); }
  void prepare() override { ++prepared; }
  void superstep(Step& step) override { script(step); }
};

/// Keeps what a worker sends, and gives it the mailbox that the test has chosen.
struct ScriptedRounds final : Rounds {
  Room allocate(std::size_t bytes, bool /*transient*/) override {
    return {rooms.emplace_back(Payload::allocate(bytes)).writable_bytes()};
  }
  void shrink(Room& room, std::size_t bytes) override { room.bytes = room.bytes.first(bytes); }
  void begin_collective() override {}
  Gathered& pass(const Share& /*share*/) override { return gathered; }
  RoundJournal& journal() override { return round_journal; }

  std::deque<Payload> rooms;
  Gathered gathered;
  RoundJournal round_journal{{}, Round()};
};

struct Sent {
  Batches to_other;
  std::uint64_t digest = 0;
  std::string contribution;
};

/// Worker 0 of 2.
struct Worker {
  Worker() : Worker(std::make_unique<Scripted>()) {}
  explicit Worker(std::unique_ptr<Scripted> owned)
      : job(*owned), instance(std::move(owned), WorkerId(0), 2, peers) {}

  /// `mailbox` is what the other worker sends meanwhile.
  Sent step(std::function<void(understudy::Step&)> script, Mailbox mailbox = {},
            const std::vector<std::string>& contributions = {}) {
    job.script = std::move(script);
    const RoundHeader header{Round(1), Phase::kCompute, 0,
                             std::make_shared<std::vector<std::string>>(contributions)};
    understudy::testing::Rows snapshot;
    const Share share = instance.superstep(header, snapshot);
    Sent sent{{},
              share.digest() ^ instance.own_messages_digest(),
              {reinterpret_cast<const char*>(share.value.data()), share.value.size()}};
    for (const OutgoingBatch& batch : share.batches) {
      sent.to_other.push_back({batch.channel, Payload::view_of(batch.room.bytes)});
    }
    peers.gathered.mailbox = std::move(mailbox);
    instance.end_round(share);
    return sent;
  }

  ScriptedRounds peers;
  Scripted& job;
  JobInstance instance;
};

auto mentions(const char* words) {
  return
      [words](const std::exception& error) { return std::strstr(error.what(), words) != nullptr; };
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(job_api, Worker)

BOOST_AUTO_TEST_CASE(an_inbox_is_ordered_by_sender_and_then_by_sending) {
  constexpr int kCount = 200'000;
  const auto send = [&](int to, int first) {
    for (int i = first; i < first + kCount; ++i) job.send(to, Padded{'x', static_cast<double>(i)});
  };
  const Batches from_other = step([&](auto&) { send(1, kCount); }).to_other;
  BOOST_TEST(from_other.size() > 3U);
  step([&](auto&) { send(0, 0); }, {{WorkerId(1), from_other}});

  std::vector<double> values;
  step([&](auto&) {
    BOOST_TEST(job.inbox().size() == 2U * kCount);
    for (const Padded& message : job.inbox()) values.push_back(message.value);
  });
  std::vector<double> expected(std::size_t{2} * kCount);
  std::iota(expected.begin(), expected.end(), 0);
  BOOST_TEST((values == expected));
  step([&](auto&) { BOOST_TEST(job.inbox().empty()); });
}

BOOST_AUTO_TEST_CASE(the_digest_ignores_padding_and_covers_all_else) {
  const auto digest = [&](int padding, int to, double value, double added, bool halt) {
    return step([&](understudy::Step& now) {
             Padded message;
             std::memset(&message, padding, sizeof message);
             message.tag = 'x';
             message.value = value;
             job.send(to, message);
             job.sum.add(added);
             if (halt) now.halt();
           })
        .digest;
  };
  const std::uint64_t plain = digest(0, 1, 2, 3, false);
  BOOST_TEST(digest(0xab, 1, 2, 3, false) == plain);
  BOOST_TEST(digest(0, 0, 2, 3, false) != plain);
  BOOST_TEST(digest(0, 1, 9, 3, false) != plain);
  BOOST_TEST(digest(0, 1, 2, 9, false) != plain);
  BOOST_TEST(digest(0, 1, 2, 3, true) != plain);
}

BOOST_AUTO_TEST_CASE(aggregates_fold_in_the_order_of_the_workers_and_last_one_superstep) {
  const auto contribute = [&](double value) {
    return step([&](auto&) {
             job.sum.add(value);
             job.least.add(value > 0 ? 4 : -4);
             job.most.add(value);
           })
        .contribution;
  };
  step(
      [&](auto&) {
        BOOST_TEST(*job.sum == 1);
        BOOST_TEST(*job.least == -4);
        BOOST_TEST(*job.most == 1e30);
      },
      {}, {contribute(1e30), contribute(-1e30), contribute(1)});
  step([&](auto&) { BOOST_TEST(*job.sum == 0); });
}

BOOST_AUTO_TEST_CASE(a_new_instance_gets_the_declared_state_back_and_is_prepared) {
  instance.load({});
  *job.numbers = {1, 2, 3};
  *job.scalar = -7;
  Worker other;
  other.instance.restore([&](const auto& sink) {
    for (const StateView& state : instance.states()) sink(state.name, state.bytes);
    return Mailbox();
  });
  BOOST_TEST(*other.job.numbers == (std::vector{1, 2, 3}));
  BOOST_TEST(*other.job.scalar == -7);
  BOOST_TEST(*other.job.label == "loaded");
  BOOST_TEST(other.job.prepared == 1);
}

BOOST_AUTO_TEST_CASE(a_checkpoint_that_does_not_fit_the_job_is_refused) {
  const std::array<std::byte, 3> bytes{};
  const auto restore = [&](const char* name) {
    instance.restore([&](const auto& sink) {
      sink(name, bytes);
      return Mailbox();
    });
  };
  BOOST_CHECK_EXCEPTION(restore("other"), FatalError, mentions("'other'"));
  BOOST_CHECK_EXCEPTION(restore("numbers"), FatalError, mentions("does not fit"));
  BOOST_CHECK_EXCEPTION(instance.restore([](const auto& /*sink*/) { return Mailbox(); }),
                        FatalError, mentions("lacks the state 'label'"));
  restore("label");
  BOOST_TEST((*job.scalar == 1.5 && job.numbers->empty()));
}

BOOST_AUTO_TEST_CASE(misuse_is_named) {
  instance.load({});
  BOOST_CHECK_EXCEPTION(job.label.set("late"), FatalError, mentions("only while loading"));
  BOOST_CHECK_EXCEPTION(job.send(0, Padded{}), FatalError, mentions("only in a superstep"));
  BOOST_CHECK_EXCEPTION(Scripted::State<int>(&job, "sum"), FatalError, mentions("'sum' twice"));
  for (int to : {2, -1}) {
    BOOST_CHECK_EXCEPTION(step([&](auto&) { job.send(to, Padded{}); }), FatalError,
                          mentions("workers 0 to 1"));
  }
}

BOOST_AUTO_TEST_CASE(a_parameter_takes_only_whole_text_within_its_range) {
  understudy::detail::ParameterBase& damping = job.damping;
  understudy::detail::ParameterBase& rounds = job.rounds;
  BOOST_TEST(!rounds.text().has_value());
  damping.parse("1e-1");
  rounds.parse("12");
  BOOST_TEST((*job.damping == 0.1 && damping.text() == "0.1" && *job.rounds == 12));
  for (const char* text : {"", "x", "0.5x", "1.1", "-0.1", "nan", "inf"}) {
    BOOST_CHECK_EXCEPTION(damping.parse(text), InputError,
                          mentions("--damping needs a number from 0 to 1"));
  }
  for (const char* text : {"0", "1.5", "99999999999"})
    BOOST_CHECK_THROW(rounds.parse(text), InputError);
}

BOOST_AUTO_TEST_SUITE_END()
