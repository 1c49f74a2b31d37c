#include "base/files/rolling_text.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>

namespace understudy::engine {
namespace {

// A writer that was killed, or whose disk was full, may have left half a line.
Descriptor open_at_new_line(const std::filesystem::path& path) {
  Descriptor file(::open(path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  const off_t size = file ? ::lseek(file.get(), 0, SEEK_END) : 0;
  char last = '\n';
  const bool is_torn = size > 0 && ::pread(file.get(), &last, 1, size - 1) == 1 && last != '\n';
  if (is_torn && !write_all(file.get(), "\n")) return {};
  return file;
}

}  // namespace

bool RollingText::append(std::string_view text) {
  if (!file_) file_ = open_at_new_line(path_);
  if (!file_ || !write_all(file_.get(), text)) {
    file_ = {};
    return false;
  }
  if (::lseek(file_.get(), 0, SEEK_CUR) < static_cast<off_t>(full_bytes_)) return true;
  file_ = {};
  const std::string first = path_.native() + ".first";
  const std::string next = ::access(first.c_str(), F_OK) != 0 ? first : path_.native() + ".older";
  return std::rename(path_.c_str(), next.c_str()) == 0;
}

void read_rolling_text(const std::filesystem::path& path,
                       const std::function<void(const std::string&)>& take) {
  for (const char* suffix : {".first", ".older", ""}) {
    std::ifstream file(path.native() + suffix);
    for (std::string line; std::getline(file, line);) take(line);
  }
}

}  // namespace understudy::engine
