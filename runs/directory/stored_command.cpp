#include "runs/directory/stored_command.hpp"
#include "base/process/own_program.hpp"

#include <filesystem>
#include <iomanip>
#include <sstream>

namespace understudy::engine {

StoredCommand own_command(std::string job, std::vector<std::string> words) {
  std::error_code unknown;
  return {own_program().front(), std::filesystem::current_path(unknown), std::move(job),
          std::move(words)};
}

std::string encode(const StoredCommand& command) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out << std::quoted(command.program) << std::quoted(command.folder) << std::quoted(command.job)
      << command.words.size();
  for (const std::string& word : command.words) out << std::quoted(word);
  for (const auto& [name, path] : command.pinned) out << std::quoted(name) << std::quoted(path);
  return out.str();
}

StoredCommand decode_command(const std::string& encoded) {
  StoredCommand command;
  std::istringstream in(encoded);
  in.imbue(std::locale::classic());
  std::size_t words = 0;
  in >> std::quoted(command.program) >> std::quoted(command.folder) >> std::quoted(command.job) >>
      words;
  for (; words > 0 && in; --words) in >> std::quoted(command.words.emplace_back());
  for (std::string name; in >> std::quoted(name);) in >> std::quoted(command.pinned[name]);
  return command;
}

}  // namespace understudy::engine
