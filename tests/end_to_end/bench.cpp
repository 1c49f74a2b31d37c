#include "tests/end_to_end/bench.hpp"

#include <algorithm>
#include <array>
#include <random>
#include <set>

namespace understudy::testing {

namespace fs = std::filesystem;

namespace {

std::set<std::string> sockets_of(const std::set<pid_t>& processes) {
  std::set<std::string> sockets;
  for (const pid_t process : processes) {
    for (const auto& entry :
         std::filesystem::directory_iterator("/proc/" + std::to_string(process) + "/fd")) {
      std::error_code closed;
      sockets.insert(read_symlink(entry, closed));
    }
  }
  return sockets;
}

// The local addresses, as the kernel writes them, of those of the sockets that listen.
std::set<std::string> listeners_among(const std::set<std::string>& sockets) {
  std::set<std::string> addresses;
  for (const char* table : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    std::ifstream lines(table);
    for (std::string line; std::getline(lines, line);) {
      const bool listens = contains(line, ":0000 0A ");
      if (!listens) continue;
      std::istringstream cells(line);
      std::array<std::string, 10> row;
      for (std::string& cell : row) cells >> cell;
      if (sockets.contains("socket:[" + row[9] + "]")) addresses.insert(row[1]);
    }
  }
  return addresses;
}

}  // namespace

std::unique_ptr<Running> Bench::start_shell(const std::string& line) {
  const fs::path prefix = records_ / std::to_string(++runs_);
  const std::string settings =
      "U='" UNDERSTUDY_PROGRAM "' T='" TEST_JOBS_PROGRAM "' E='" EDITION_PROGRAMS "' RECORD='" +
      prefix.string() + "'; ulimit -c 0; export UNDERSTUDY_HOME=\"$PWD/home\"; ";
  return std::make_unique<Running>(folder.path(), prefix, settings + line);
}

std::unique_ptr<Running> Bench::start(const std::string& command, const std::string& through) {
  const std::size_t end_of_job = std::min(command.find(' '), command.size());
  const std::set<std::string> bundled{"pagerank", "bfs",         "sssp",   "wcc",    "cdlp",
                                      "lcc",      "heat",        "kmeans", "logreg", "scc",
                                      "kcore",    "betweenness", "leiden", "louvain"};
  const std::string program = bundled.contains(command.substr(0, end_of_job)) ? "\"$U\"" : "\"$T\"";
  return start_shell("exec " + through + " " + program + " run " + command.substr(0, end_of_job) +
                     R"( -o out.tsv --events "$RECORD.events" --report "$RECORD.report")" +
                     command.substr(end_of_job));
}

Ended Bench::run(const std::string& command) {
  Ended ended = start(command)->wait();
  for (const std::string kind : {"kill:", "freeze:", "crash:", "hang:", "throw:", "oom:"}) {
    if (ended.status != 0 || !contains(command, "--fault " + kind)) continue;
    BOOST_TEST(!ended.all("worker_failed").empty(), "no fault was injected in: " << command);
  }
  return ended;
}

std::unique_ptr<Running> Bench::start_held(const std::string& command, const std::string& place,
                                           int workers) {
  hold(place);
  std::unique_ptr<Running> running = start(command);
  running->await_event({{"event", "run_started"}});
  await_held(place, workers);
  return running;
}

void Bench::hold(const std::string& place) const {
  // A restarted worker of an earlier run may have left a mark, which would pass for a new one.
  for (const fs::path& file : fs::directory_iterator(folder.path())) {
    if (file.filename().string().starts_with("held-" + place + "-")) fs::remove(file);
  }
  folder.write("hold-" + place, "");
}

void Bench::await_held(const std::string& place, int workers) const {
  for (int worker = 0; worker < workers; ++worker) {
    const fs::path mark = folder / ("held-" + place + "-" + std::to_string(worker));
    await(mark, [&] { return fs::remove(mark); });
  }
}

const std::string& Bench::undisturbed(const std::string& job) {
  static std::map<std::string, std::string> results;
  if (!results.contains(job)) {
    Bench bench;
    if (contains(job, "graph.txt")) bench.write_graph();
    const Ended ended = bench.run(job + " --processes 0 --threads 1 --recovery off");
    BOOST_TEST_REQUIRE(ended.status == 0, ended.messages);
    BOOST_TEST_REQUIRE(!bench.output().empty());
    results[job] = bench.output();
  }
  return results[job];
}

void Bench::expect_right(const Ended& ended, const std::string& job) const {
  BOOST_TEST(ended.status == 0, "exit status " << ended.status << " after:\n" << ended.messages);
  BOOST_TEST((output() == undisturbed(job)), "wrong bytes after:\n" << ended.messages);
  BOOST_TEST(ended.report.at("status") == "succeeded");
  BOOST_TEST(left_at_home().empty());
  fs::remove(folder / "out.tsv");
}

void Bench::expect_error(const Ended& ended, int status,
                         const std::vector<std::string>& words) const {
  BOOST_TEST(ended.status == status, "exit status " << ended.status << " after:\n"
                                                    << ended.messages);
  for (const std::string& word : words) {
    BOOST_TEST(ended.says(word), "no '" << word << "' in:\n" << ended.messages);
  }
  BOOST_TEST(!exists(folder / "out.tsv"));
}

Workers Bench::repeaters() const {
  std::ifstream trace(folder / "trace");
  std::set<std::pair<int, int>> computed;
  std::set<int> repeaters;
  for (int worker = 0, superstep = 0, pid = 0; trace >> worker >> superstep >> pid;) {
    if (!computed.emplace(worker, superstep).second) repeaters.insert(worker);
  }
  BOOST_TEST_REQUIRE(!computed.empty());
  return {repeaters.begin(), repeaters.end()};
}

void Bench::write_graph() const {
  std::mt19937 random(1);
  std::ofstream file(folder / "graph.txt");
  for (int edge = 0; edge < 6000; ++edge) {
    const auto source = random() % 900;
    file << source << ' ' << random() % (source + 100) << '\n';
  }
}

std::vector<fs::path> Bench::files_in(const std::string& name) const {
  std::vector<fs::path> files;
  if (!exists(folder / name)) return files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder / name)) {
    if (entry.is_regular_file()) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

std::vector<fs::path> Bench::left_at_home() const {
  std::vector<fs::path> files = files_in("home");
  std::erase_if(files, [&](const fs::path& file) {
    const std::string name = file.lexically_relative(folder / "home");
    return name.starts_with("registry.sqlite") || name.starts_with("records/");
  });
  return files;
}

std::string Bench::metrics_on(const std::string& port) {
  return shell("bash -c 'exec 3<>/dev/tcp/127.0.0.1/" + port +
               R"(; printf "GET /metrics HTTP/1.0\r\n\r\n" >&3; cat <&3')")
      .standard_output;
}

Json Bench::ask(const std::string& words) {
  const Ended ended = shell("exec \"$U\" " + words + " --json");
  BOOST_TEST_REQUIRE(ended.status == 0, words << ": " << ended.messages);
  return Json::parse(ended.standard_output);
}

std::vector<std::uint16_t> loopback_ports_of(const std::set<pid_t>& processes) {
  const auto sockets = sockets_of(processes);
  // One reading can miss a row, while other programs open and close sockets.
  std::set<std::string> addresses = listeners_among(sockets);
  addresses.merge(listeners_among(sockets));
  std::vector<std::uint16_t> ports;
  for (const std::string& address : addresses) {
    BOOST_TEST_REQUIRE(address.starts_with("0100007F:"), address);
    ports.push_back(static_cast<std::uint16_t>(std::stoi(address.substr(9), nullptr, 16)));
  }
  return ports;
}

std::string text_after(const Ended& ended, const std::string& lead) {
  const std::size_t found = ended.messages.find(lead);
  BOOST_TEST_REQUIRE(found != std::string::npos, "no '" << lead << "' in:\n" << ended.messages);
  const std::size_t start = found + lead.size();
  return ended.messages.substr(start, ended.messages.find('\n', start) - start);
}

std::map<std::int64_t, double> rows_of(const std::string& text) {
  std::map<std::int64_t, double> rows;
  std::istringstream lines(text);
  std::string value;
  for (std::int64_t id = 0; lines >> id >> value;) rows[id] = std::strtod(value.c_str(), nullptr);
  return rows;
}

}  // namespace understudy::testing
