// Dials all addresses at which a root may be, without waiting for the answers.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "messages/transport/connector.hpp"

namespace understudy::engine {

/// One try of each address.
class RootDialler {
 public:
  struct Answers {
    std::shared_ptr<Session> session;  ///< With the first root that has accepted the key.
    HostPort address;                  ///< That root's, or that of one that has refused the key.
    bool key_refused = false;
    std::vector<std::string> closed;  ///< The addresses at which a host said that nothing listens.
    std::string problem;
    std::size_t awaited = 0;
  };

  RootDialler(Connector& connector, const std::vector<HostPort>& addresses, const Key& key);

  /// Returns the answers so far, once there is a session, all have come, or the time is up.
  Answers wait(Seconds longest) const;

 private:
  struct Shared {
    std::mutex mutex;
    std::condition_variable changed;
    Answers answers;
  };

  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

}  // namespace understudy::engine
