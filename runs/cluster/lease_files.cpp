#include "runs/cluster/lease_files.hpp"

#include <fmt/core.h>

#include <array>
#include <iomanip>
#include <set>
#include <sstream>
#include <thread>

#include "base/words.hpp"
#include "runs/registry/registry.hpp"

namespace understudy::engine {
namespace {

constexpr std::string_view kLeasePrefix = "understudy.lease";
constexpr std::string_view kRequestPrefix = "understudy.request-";
// Release 1.0 posted the root's address in a file of its own.
constexpr std::string_view kAddressOfRelease1 = "understudy.address";

constexpr std::array kLeaseStates{"held", "vacant", "succeeded", "stopped", "failed"};

std::string lease_name(std::uint64_t generation) {
  return generation == 0 ? std::string(kLeasePrefix)
                         : fmt::format("{}-{}", kLeasePrefix, generation);
}

std::set<std::uint64_t> generations_among(const std::vector<std::string>& names) {
  std::set<std::uint64_t> generations;
  for (const std::string& name : names) {
    const auto number = number_in<std::uint64_t>(name.substr(name.rfind('-') + 1)).value_or(0);
    if (name == lease_name(number)) generations.insert(number);
  }
  return generations;
}

std::string stop_name(std::uint64_t launch, StopRequest request) {
  return fmt::format("{}{}-{:016x}", kRequestPrefix,
                     request == StopRequest::kAtOnce ? "abort" : "stop", launch);
}

std::string cut_off_prefix(std::uint64_t root) {
  return fmt::format("{}yield-{:016x}-", kRequestPrefix, root);
}

template <class Record, class Visit>
void visit_lease_fields(Record& record, const Visit& visit) {
  auto& run = record.run;
  visit("taken", record.taken_at);
  visit("renewed", record.renewed_at);
  visit("state", record.state);
  visit("released", record.released);
  visit("address", record.address);
  visit("hosts", record.hosts);
  visit("launch", run.launch);
  visit("run", run.id);
  visit("failovers", run.failovers);
  visit("nodes", run.nodes);
  visit("gpus", run.on_gpus);
  visit("build", run.build);
  visit("command", run.command);
  visit("code", run.code_digest);
  visit("data", run.data_digest);
  visit("pipe", run.pipes);
  visit("diverted", run.diverted);
  visit("mark", run.marks);
  // A reader that gets only the start of a very long text does not take the run over.
  visit("fails-over", record.fails_over);
  visit("message", record.message);
  visit("status", record.status_sample);
}

std::string lease_text(const LeaseRecord& record) {
  std::ostringstream out;
  out << fmt::format("{} {:016x} {} {}\n", record.term.count(), record.holder, record.host,
                     record.pid);
  const auto line = [&](const std::string& name, const std::string& text) {
    if (!text.empty()) out << std::quoted(name) << ' ' << std::quoted(text) << '\n';
  };
  visit_lease_fields(record, [&]<class Field>(const std::string& name, const Field& field) {
    if constexpr (std::is_same_v<Field, LeaseState>) {
      line(name, kLeaseStates.at(static_cast<std::size_t>(field)));
    } else if constexpr (std::is_same_v<Field, std::map<std::string, std::string>>) {
      for (const auto& [key, text] : field) line(fmt::format("{} {}", name, key), text);
    } else {
      line(name, fmt::format("{}", field));
    }
  });
  return out.str();
}

LeaseRecord lease_from(std::uint64_t generation, const std::string& text) {
  LeaseRecord record{{.generation = generation, .version = std::hash<std::string>()(text)}};
  std::istringstream in(text);
  in.imbue(std::locale::classic());
  double term = 0;
  in >> term >> std::hex >> record.holder >> std::dec >> record.host >> record.pid;
  record.term = Seconds(term);
  // A power failure may leave a renewal empty.
  record.released = !in || term <= 0;
  std::map<std::string, std::string> texts;
  for (std::string name, value; in >> std::quoted(name) >> std::quoted(value);) texts[name] = value;

  visit_lease_fields(record, [&]<class Field>(const std::string& name, Field& field) {
    if constexpr (std::is_same_v<Field, std::map<std::string, std::string>>) {
      for (const auto& [key, value] : texts) {
        if (key.starts_with(name + ' ')) field[key.substr(name.size() + 1)] = value;
      }
    } else if (const auto found = texts.find(name); found != texts.end()) {
      if constexpr (std::is_same_v<Field, LeaseState>) {
        const auto* state = std::ranges::find(kLeaseStates, found->second);
        if (state != kLeaseStates.end()) field = LeaseState(state - kLeaseStates.begin());
      } else if constexpr (std::is_same_v<Field, bool>) {
        field = found->second == "true";
      } else if constexpr (std::is_same_v<Field, std::string>) {
        field = found->second;
      } else {
        field = number_in<Field>(found->second).value_or(0);
      }
    }
  });
  return record;
}

}  // namespace

bool LeaseRecord::looks_alive() const {
  // That is how long its nodes may take to replace a root.
  const double terms = fails_over && hosts > 1 ? 3 : 1;
  if (has_ended() || (released && state != LeaseState::kVacant)) return false;
  return seconds_since_1970() - renewed_at < terms * term.count();
}

LeaseLook LeaseFiles::look() {
  for (std::vector<std::string> names = files_.list(folder_);;) {
    const std::set<std::uint64_t> generations = generations_among(names);
    if (generations.empty()) return {};
    const std::uint64_t newest = *generations.rbegin();
    const std::optional<std::string> text = files_.get(folder_ / lease_name(newest));
    if (!text) {
      std::erase(names, lease_name(newest));
      continue;
    }
    const LeaseRecord record = lease_from(newest, *text);
    LeaseView view{record, generations.contains(newest - 1)};
    for (const StopRequest request : {StopRequest::kAtBarrier, StopRequest::kAtOnce}) {
      if (std::ranges::binary_search(names, stop_name(record.run.launch, request)))
        view.stop = request;
    }
    const std::string prefix = cut_off_prefix(record.holder);
    for (const std::string& name : names) {
      if (name.starts_with(prefix) && !name.ends_with(".draft")) ++view.cut_off_nodes;
    }
    return {view, record};
  }
}

void LeaseFiles::create(const LeaseRecord& record) {
  files_.put_if_absent(folder_ / lease_name(record.generation), lease_text(record));
}

void LeaseFiles::rewrite(const LeaseRecord& record) {
  files_.put(folder_ / lease_name(record.generation), lease_text(record));
}

void LeaseFiles::withdraw(const LeaseRecord& record) {
  const std::filesystem::path file = folder_ / lease_name(record.generation);
  if (lease_from(0, files_.get(file).value_or("")).holder == record.holder) files_.remove(file);
}

void LeaseFiles::remove_all(std::optional<std::uint64_t> kept) {
  std::vector<std::string> names = files_.list(folder_);
  const std::set<std::uint64_t> generations = generations_among(names);
  for (const std::uint64_t generation : generations) std::erase(names, lease_name(generation));
  for (const std::string& name : names) {
    const bool is_draft = name.starts_with(kLeasePrefix) && name.ends_with(".draft");
    if (is_draft || name.starts_with(kRequestPrefix) || name == kRunKeyName ||
        name == kAddressOfRelease1) {
      files_.remove(folder_ / name);
    }
  }
  for (const std::uint64_t generation : generations) {
    if (!kept || generation < *kept) files_.remove(folder_ / lease_name(generation));
  }
}

void LeaseFiles::request_stop(std::uint64_t launch, StopRequest request) {
  files_.put(folder_ / stop_name(launch, request), "");
}

void LeaseFiles::set_cut_off(std::uint64_t root, std::uint64_t own, bool cut_off) {
  const std::filesystem::path file = folder_ / fmt::format("{}{:016x}", cut_off_prefix(root), own);
  cut_off ? files_.put(file, "") : files_.remove(file);
}

std::optional<LeaseRecord> newest_lease(const std::filesystem::path& folder) {
  std::optional<LeaseRecord> record;
  best_effort([&] { record = LeaseFiles(folder, kBriefRetries).look().record; });
  return record;
}

bool lapses(LeaseFiles& files, const LeaseTerms& lease) {
  for (const Stopwatch watched; watched.seconds() < lease.term.count();) {
    std::this_thread::sleep_for(lease.renewal_interval() / 4);
    const std::optional<LeaseTerms> seen = files.look().view.newest;
    if (!seen || seen->version != lease.version) return false;
  }
  return true;
}

}  // namespace understudy::engine
