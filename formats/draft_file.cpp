#include "formats/draft_file.hpp"

#include <cerrno>
#include <system_error>
#include <utility>

#include "understudy/errors.hpp"

namespace understudy::engine {

DraftFile::DraftFile(std::string path, const char* advice)
    : path_(std::move(path)), draft_(draft_of(path_)), advice_(advice) {
  std::remove(draft_.c_str());  // A killed writer's.
  file_ = std::fopen(draft_.c_str(), "wxe");
  if (file_ == nullptr) fail();
}

DraftFile::~DraftFile() {
  if (file_ != nullptr) std::fclose(file_);
  if (!draft_.empty()) std::remove(draft_.c_str());
}

void DraftFile::append(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) fail();
}

void DraftFile::publish() {
  if (std::fclose(std::exchange(file_, nullptr)) != 0) fail();
  if (std::rename(draft_.c_str(), path_.c_str()) != 0) fail();
  draft_.clear();
}

void DraftFile::fail() const {
  const std::string cause = std::generic_category().message(errno);
  throw FatalError("cannot write " + path_ + ": " + cause + "; " + advice_);
}

}  // namespace understudy::engine
