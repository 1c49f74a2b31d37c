#include "runs/cluster/root_dialler.hpp"

#include <system_error>
#include <utility>

namespace understudy::engine {
namespace {

constexpr Seconds kTimeForDial{3};

void note_answer(RootDialler::Answers& answers, const HostPort& address, HandshakeResult root) {
  --answers.awaited;
  if (answers.session) return;
  if (root.session || root.refusal != Refusal::kNoAnswer) {
    answers.address = address;
    answers.key_refused = !root.session;
    answers.session = std::move(root.session);
    return;
  }
  if (root.error == std::errc::connection_refused) answers.closed.push_back(address.text());
  answers.problem =
      address.text() + " does not answer" + (root.error ? " (" + root.error.message() + ")" : "");
}

}  // namespace

RootDialler::RootDialler(Connector& connector, const std::vector<HostPort>& addresses,
                         const Key& key) {
  std::vector<std::pair<HostPort, SocketAddress>> candidates;
  for (const HostPort& address : addresses) {
    try {
      for (const SocketAddress& found : resolve(address)) candidates.emplace_back(address, found);
    } catch (const std::runtime_error& error) {
      shared_->answers.problem = error.what();
    }
  }
  shared_->answers.awaited = candidates.size();
  for (const auto& candidate : candidates) {
    connector.dial(candidate.second, key, kTimeForDial,
                   [shared = shared_, address = candidate.first](HandshakeResult root) {
                     const std::scoped_lock lock(shared->mutex);
                     note_answer(shared->answers, address, std::move(root));
                     shared->changed.notify_one();
                   });
  }
}

RootDialler::Answers RootDialler::wait(Seconds longest) const {
  std::unique_lock lock(shared_->mutex);
  const Answers& answers = shared_->answers;
  shared_->changed.wait_for(lock, longest, [&] { return answers.session || answers.awaited == 0; });
  return answers;
}

}  // namespace understudy::engine
