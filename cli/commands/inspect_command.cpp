#include "cli/commands/commands.hpp"

#include <filesystem>
#include <iostream>

#include "cli/options/read_options.hpp"
#include "formats/inspection.hpp"
#include "runs/inputs/staged_inputs.hpp"
#include "runs/registry/named_inputs.hpp"

namespace understudy::engine {
namespace {

// Enough for the inspected bytes even in UTF-32, and in the largest block of an archive.
constexpr std::size_t kPipedBytes = 5 * kInspectedBytes;

std::string start_of_pipe(const std::string& path) {
  std::string bytes;
  read_pipe(
      path, [&](std::string_view more) { return bytes.append(more).size() < kPipedBytes; },
      [] { return false; });
  return bytes;
}

}  // namespace

int inspect_command(const std::string& command, std::span<const std::string> words) {
  std::vector<Option> options = reading_options();
  options.push_back(
      {"FILE", "FILE", "A file, a folder of part files, an s3:// URL, or - for standard input"});
  options.push_back({"--label", "COLUMN", "The table's label column", options.front().group});
  const auto arguments =
      parse_or_help({command, "Shows how a file will be read, and its first rows", options}, words);
  if (!arguments) return 0;
  const std::string given = arguments->last("FILE").value_or("");
  const std::string file = resolve_input(given);
  if (file.empty()) throw InputError("name a file after '" + command + "'");
  detail::InputSetup setup{given_reading_options(*arguments)};
  if (names_a_result(given)) add_form_of_result(file, setup);
  const Source source{.path = file == "-" ? "/dev/stdin" : file,
                      .options = parse_read_options(setup.options),
                      .name = file == "-" ? "standard input" : file};
  std::error_code unreadable;
  std::optional<std::string> piped;
  if (file == "-" || std::filesystem::is_fifo(file, unreadable)) piped = start_of_pipe(source.path);
  const Inspection inspection = inspect(source, piped, arguments->last("--label").value_or(""));
  std::cout << inspection.text << std::flush;
  if (!inspection.refusal.empty()) throw InputError(inspection.refusal);
  return 0;
}

}  // namespace understudy::engine
