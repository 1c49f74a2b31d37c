#include "formats/columns/arrow_helper.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <utility>

#include "base/environment.hpp"
#include "formats/bytes/object_cache.hpp"
#include "formats/columns/column_stream.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {

/// The build writes it from the Python sources.
extern const char* const kArrowHelperScript;

namespace {

constexpr int kHelperRefused = 2;
constexpr int kHelperLacksArrow = 3;
// In place of an answer's size. Words for an object's number, an offset and a size follow.
constexpr std::uint64_t kRangeWanted = UINT64_MAX;

[[noreturn]] void refuse_without_arrow(const std::string& subject, const std::string& cause) {
  throw InputError(fmt::format(
      "{}: Parquet needs Python 3 with Apache Arrow, but {}; install it with 'pip install pyarrow' "
      "or 'conda install -c conda-forge pyarrow', or set $UNDERSTUDY_PYTHON to a Python that has "
      "it",
      subject, cause));
}

}  // namespace

ArrowHelper::ArrowHelper(const char* task, std::string subject) : subject_(std::move(subject)) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw_errno("cannot start Apache Arrow");
  socket_ = Descriptor(ends[0]);
  const Descriptor theirs(ends[1]);

  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawn_file_actions_adddup2(&files, theirs.get(), STDIN_FILENO);
  ::posix_spawn_file_actions_adddup2(&files, errors_.get(), STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&files, errors_.get(), STDERR_FILENO);
  ::posix_spawn_file_actions_adddup2(&files, answers_.get(), answers_.get());
  // A signal to the whole process group asks the run for a checkpoint, which may need the helper.
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t blocked;
  ::sigemptyset(&blocked);
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) ::sigaddset(&blocked, signal);
  ::posix_spawnattr_setsigmask(&attributes, &blocked);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  std::array<std::string, 5> words{variable("UNDERSTUDY_PYTHON"), "-c", kArrowHelperScript, task,
                                   std::to_string(answers_.get())};
  if (words[0].empty()) words[0] = "python3";
  std::array<char*, words.size() + 1> argv{};
  for (std::size_t at = 0; at < words.size(); ++at) argv[at] = words[at].data();
  const int error = ::posix_spawnp(&pid_, argv[0], &files, &attributes, argv.data(), environ);
  ::posix_spawn_file_actions_destroy(&files);
  ::posix_spawnattr_destroy(&attributes);
  if (error == ENOENT || error == EACCES)
    refuse_without_arrow(subject_, words[0] + " is not found");
  if (error != 0) throw_errno("cannot start " + words[0], error);
}

ArrowHelper::~ArrowHelper() {
  if (pid_ > 0) ::kill(pid_, SIGKILL);
  reap();
}

void ArrowHelper::reap() {
  if (pid_ > 0) TEMP_FAILURE_RETRY(::waitpid(pid_, &status_, 0));
  pid_ = 0;
}

void ArrowHelper::fail() {
  reap();
  const Mapping errors(errors_, Mapping::Access::kSharedRead);
  std::string text(reinterpret_cast<const char*>(errors.bytes().data()), errors.bytes().size());
  text.erase(text.find_last_not_of('\n') + 1);
  if (WIFSIGNALED(status_)) {
    throw TransientError(fmt::format("{}: the process of Apache Arrow ended with signal {}",
                                     subject_, WTERMSIG(status_)));
  }
  const std::string last_line = text.substr(text.rfind('\n') + 1);
  if (WEXITSTATUS(status_) == kHelperLacksArrow) refuse_without_arrow(subject_, last_line);
  if (WEXITSTATUS(status_) == kHelperRefused) throw InputError(subject_ + ": " + last_line);
  throw InputError(fmt::format("{}: the process of Apache Arrow failed: {}", subject_, text));
}

// Returns false at the end of the helper's output.
bool ArrowHelper::receive(const ByteSink& sink) {
  std::array<char, std::size_t{64} << 10U> buffer;  // NOLINT(*-member-init)
  const ssize_t count = TEMP_FAILURE_RETRY(::recv(socket_.get(), buffer.data(), buffer.size(), 0));
  if (count > 0) sink({buffer.data(), static_cast<std::size_t>(count)});
  return count > 0;
}

void ArrowHelper::send(std::string_view bytes, const ByteSink& sink) {
  while (!bytes.empty()) {
    pollfd watched{.fd = socket_.get(), .events = POLLIN | POLLOUT};
    TEMP_FAILURE_RETRY(::poll(&watched, 1, -1));
    if ((watched.revents & POLLIN) != 0 && !receive(sink)) fail();
    const ssize_t sent =
        ::send(socket_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent < 0 && errno != EAGAIN && errno != EINTR) fail();
    if (sent > 0) bytes.remove_prefix(sent);
  }
}

// The reply is the size of the object, that of the range, and the range's bytes.
void ArrowHelper::send_range(std::string_view request, const ByteSink& sink) {
  const std::string_view object = objects_->bytes(take_stream_word(request));
  const std::size_t offset = std::min<std::size_t>(take_stream_word(request), object.size());
  const std::string range = objects_->copy_of(object.substr(offset, take_stream_word(request)));
  std::string sizes;
  for (const std::size_t size : {object.size(), range.size()}) put_stream_word(sizes, size);
  send(sizes, sink);
  send(range, sink);
}

std::string_view ArrowHelper::ask(std::string_view request) {
  std::string framed;
  put_stream_buffer(framed, request);
  std::string reply;
  const ByteSink keep = [&](std::string_view bytes) { reply += bytes; };
  send(framed, keep);
  const auto take_words = [&](std::size_t words) {
    while (reply.size() < words * sizeof(std::uint64_t)) {
      if (!receive(keep)) fail();
    }
    std::string taken = reply.substr(0, words * sizeof(std::uint64_t));
    reply.erase(0, taken.size());
    return taken;
  };
  std::uint64_t size = 0;
  while ((size = ColumnValues::get<std::uint64_t>(take_words(1), 0)) == kRangeWanted)
    send_range(take_words(3), keep);
  if (!mapped_ || mapped_->bytes().size() < size)
    mapped_.emplace(answers_, Mapping::Access::kSharedRead);
  return std::string_view(reinterpret_cast<const char*>(mapped_->bytes().data()),
                          mapped_->bytes().size())
      .substr(0, size);
}

void ArrowHelper::finish(const ByteSink& sink) {
  ::shutdown(socket_.get(), SHUT_WR);
  while (receive(sink)) continue;
  // A program that ignores SIGCHLD gets no exit status, so the helper also confirms its success.
  if (::lseek(answers_.get(), 0, SEEK_END) <= 0) fail();
}

}  // namespace understudy::engine
