// A file that appears whole or not at all: it is written as a draft, which is then renamed.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "base/files/file_system.hpp"

namespace understudy::engine {

/// Every call throws std::system_error if it fails. Only one object at a time may use a draft's
/// name.
class AtomicFile {
 public:
  struct Options {
    /// If given, a failure is a FatalError for the user instead, which ends with this advice.
    std::string advice;
    std::filesystem::path draft;  ///< It must not exist. Empty: `draft_of` the path.
    /// If this file exists, the new one gets its owner and permissions.
    std::filesystem::path permissions_from;
    FileSystem* files = &real_file_system();
  };

  AtomicFile(std::filesystem::path path, Options options);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  /// Removes the draft, unless it was published.
  ~AtomicFile();

  static std::string draft_of(const std::string& path) { return path + ".understudy-draft"; }

  void append(std::string_view bytes);
  /// Ends the writing, and makes the draft durable. It is optional.
  void sync();
  void publish();

 private:
  template <class Call>
  void checked(const Call& call);
  void create_draft() const;

  std::filesystem::path path_;
  Options options_;
  std::unique_ptr<File> file_;
  std::uint64_t size_ = 0;
};

void write_atomically(const std::filesystem::path& path, std::string_view text,
                      const std::string& advice = "");

}  // namespace understudy::engine
