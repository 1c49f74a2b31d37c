// Reads the log of a run that failed under release 1.0: the mailboxes that one worker received.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "messages/protocol/batch.hpp"
#include "persistence/frame_reader.hpp"
#include "persistence/run_store.hpp"
#include "persistence/stored_name.hpp"

namespace understudy::engine {

class Release1Log {
 public:
  /// Indexes the files of all the worker's attempts. Throws NewerFormat or std::system_error.
  Release1Log(RunStore store, WorkerId worker, Epoch epoch);

  /// Nothing if no intact copy can be read.
  std::optional<Mailbox> read(Round round) const;

 private:
  struct Section {
    StoredName file;
    std::uint64_t offset = 0;
  };

  void index(const StoredName& file);

  RunStore store_;
  std::multimap<Round, Section> sections_;
};

}  // namespace understudy::engine
