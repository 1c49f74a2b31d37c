#include "persistence/rolling_text.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>

namespace understudy::engine {

bool RollingText::append(std::string_view text) {
  if (!file_) {
    file_ = Descriptor(::open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  }
  if (!file_ || !write_all(file_.get(), text)) return false;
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
