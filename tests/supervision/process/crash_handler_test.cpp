#include "supervision/process/crash_handler.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <boost/test/unit_test.hpp>

#include <cstdlib>
#include <fstream>
#include <functional>
#include <iterator>

#include "actors/runtime/task_context.hpp"
#include "base/files/descriptor.hpp"

namespace understudy::engine {
namespace {

constexpr TaskContext kDuty{WorkerId(2), {Phase::kCompute, 5}};

/// Returns its status.
int in_child(const std::function<void()>& work) {
  const pid_t child = ::fork();
  if (child == 0) {
    work();
    std::_Exit(EXIT_SUCCESS);
  }
  int status = -1;
  if (child > 0) ::waitpid(child, &status, 0);
  return status;
}

/// What a node supervisor learns from a worker process that runs `job`.
Failure crash_report_of(const std::function<void()>& job) {
  const Descriptor words = memory_file("last-words", std::size_t{0});
  in_child([&] {
    // Neither a core file nor the test program's own ending is wanted.
    ::prctl(PR_SET_DUMPABLE, 0);
    static_cast<void>(std::atexit([] { std::_Exit(EXIT_SUCCESS); }));
    reserve_signal_stack();  // That of Boost.Test is too small for a trace.
    this_thread_task() = kDuty;
    install_crash_handler(words.get());
    job();
  });
  std::ifstream file(words.path());
  Failure failure;
  read_crash_report(std::string(std::istreambuf_iterator<char>(file), {}), failure);
  return failure;
}

void crash() { static_cast<void>(std::raise(SIGSEGV)); }
void call_exit() { std::exit(EXIT_FAILURE); }  // NOLINT(concurrency-mt-unsafe)

BOOST_AUTO_TEST_SUITE(crash_handler)

BOOST_AUTO_TEST_CASE(a_crash_or_an_exit_names_the_worker_and_its_place) {
  for (const auto end : {crash, call_exit}) {
    const Failure failure = crash_report_of(end);
    BOOST_TEST((failure.culprit == kDuty.worker && failure.place == kDuty.place));
    BOOST_TEST(!failure.stack_trace.empty());
  }
}

BOOST_AUTO_TEST_CASE(the_end_of_a_child_that_the_job_has_forked_blames_nobody) {
  for (const auto end : {crash, call_exit}) {
    const Failure failure = crash_report_of([end] { in_child(end); });
    BOOST_TEST((!failure.culprit && failure.stack_trace.empty()));
  }
}

BOOST_AUTO_TEST_CASE(a_pipe_too_small_for_the_trace_leaves_the_exit_status_as_it_is) {
  std::array<int, 2> ends{};
  BOOST_TEST_REQUIRE(::pipe(ends.data()) == 0);
  const Descriptor reader(ends[0]);
  const Descriptor writer(ends[1]);
  const int size = ::fcntl(writer.get(), F_GETPIPE_SZ);
  BOOST_TEST_REQUIRE(write_all(writer.get(), std::string(size, 'x')));
  const int status = in_child([&] {
    install_crash_handler(writer.get());
    call_exit();
  });
  BOOST_TEST((WIFEXITED(status) && WEXITSTATUS(status) == EXIT_FAILURE));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::engine
