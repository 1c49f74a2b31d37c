#include "runs/launch/identity.hpp"

#include <fmt/format.h>
#include <link.h>
#include <xxhash.h>

#include <cctype>
#include <cstring>
#include <span>
#include <vector>

#include "base/files/paths.hpp"
#include "base/process/own_program.hpp"
#include "storage/url.hpp"

namespace understudy::engine {
namespace {

constexpr std::string_view kFile = "the file ";

std::string build_id_among(std::span<const unsigned char> notes, std::size_t alignment) {
  const auto aligned = [&](std::size_t bytes) {
    return (bytes + alignment - 1) & ~(alignment - 1);
  };
  while (notes.size() >= sizeof(ElfW(Nhdr))) {
    ElfW(Nhdr) note;
    std::memcpy(&note, notes.data(), sizeof note);
    const std::size_t start = aligned(sizeof note + note.n_namesz);
    if (start + note.n_descsz > notes.size()) break;
    if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU) {
      return fmt::format("{:02x}", fmt::join(notes.subspan(start, note.n_descsz), ""));
    }
    notes = notes.subspan(std::min(notes.size(), aligned(start + note.n_descsz)));
  }
  return "";
}

struct LoadedObject {
  std::string build;  ///< Empty if it has no id.
  bool holds_engine = false;
};

// The program first, then its shared libraries.
std::vector<LoadedObject> loaded_objects() {
  std::vector<LoadedObject> objects;
  const auto read_object = [](dl_phdr_info* object, std::size_t /*size*/, void* result) {
    auto& found = *static_cast<std::vector<LoadedObject>*>(result);
    const bool is_of_kernel = !found.empty() && std::strchr(object->dlpi_name, '/') == nullptr;
    if (is_of_kernel) return 0;
    auto& [id, holds_engine] = found.emplace_back();
    for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      const std::uintptr_t start = object->dlpi_addr + segment.p_vaddr;
      holds_engine =
          holds_engine || reinterpret_cast<std::uintptr_t>(&kFile) - start < segment.p_memsz;
      if (segment.p_type != PT_NOTE || !id.empty()) continue;
      id = build_id_among({reinterpret_cast<unsigned char*>(start), segment.p_memsz},
                          segment.p_align == 8 ? 8 : 4);
    }
    return 0;
  };
  ::dl_iterate_phdr(read_object, &objects);
  return objects;
}

std::string build_of_program(const LoadedObject& program) {
  if (!program.build.empty()) return program.build;
  const std::filesystem::path file = "/proc/self/exe";
  return fmt::format("{} bytes, modified {}", file_size(file),
                     last_write_time(file).time_since_epoch().count());
}

std::string value_in(const Identity& identity, const std::string& name) {
  const auto found = identity.find(name);
  return found == identity.end() ? "not given" : found->second;
}

// A path within the working folder moves with it, even if it was given as "$PWD/graph.txt".
std::string portable_path(const std::filesystem::path& path) {
  if (is_url(path)) return path;
  if (follow(path).descriptor) return "-";
  std::error_code gone;
  const std::filesystem::path within = path.lexically_relative(std::filesystem::current_path(gone));
  const bool is_within = path.is_absolute() && !within.empty() && *within.begin() != "..";
  return (is_within ? within : path).lexically_normal();
}

std::string command_key(const RunRequest& request, const JobDescription& job,
                        const std::filesystem::path& output) {
  JobDescription command{.name = job.name, .parameters = job.parameters};
  for (const auto& [name, path] : job.inputs) {
    command.inputs[name] = job.piped.contains(name) ? "-" : canonical_place(path);
    command.setups[name].options = job.setups.at(name).options;
  }
  // A descriptor's number may differ the next time that the same command is given.
  const std::string target = output.parent_path() == "/dev/fd" ? "/dev/stdout" : output.native();
  std::string text = fmt::format("{} {} {} {}", encode(command), request.workers.value_or(0),
                                 request.options.recovery.mode == RecoveryMode::kOff, target);
  for (const auto& [name, path] : request.outputs) {
    const Destination place = is_url(path) ? Destination{path} : follow(path);
    text += '\0' + name + '=' + (place.descriptor ? "" : place.path.native());
  }
  return fmt::format("{}{:016x}", folder_prefix(job), XXH3_64bits(text.data(), text.size()));
}

std::string portable_key(const RunRequest& request, const JobDescription& job) {
  JobDescription command{.name = job.name, .parameters = request.parameters};
  for (const auto& [name, path] : request.inputs) {
    command.inputs[name] = job.piped.contains(name) ? "-" : portable_path(path);
    command.setups[name].options = request.reading;
  }
  std::string text = fmt::format("{} {} {}", encode(command), request.workers.value_or(0),
                                 portable_path(request.output));
  for (const auto& [name, path] : request.outputs) text += '\0' + name + '=' + portable_path(path);
  return hexadecimal(fingerprint(std::as_bytes(std::span(text))));
}

}  // namespace

std::string library_builds() {
  std::vector<std::string> ids;
  for (const LoadedObject& object : loaded_objects()) ids.push_back(object.build);
  return fmt::to_string(fmt::join(ids, " "));
}

// If the engine is in a shared library, the jobs may be there or in the program. An interpreter
// holds none, and its file may have another time on each host.
std::string build_id() {
  const std::vector<LoadedObject> objects = loaded_objects();
  std::string id = interpreter_command().empty() ? build_of_program(objects.at(0)) : "";
  for (const LoadedObject& library : std::span(objects).subspan(1)) {
    if (library.holds_engine) id += library.build;
  }
  return id;
}

std::string pipe_fact(const std::string& input) {
  return std::string(kFile) + "piped in as '" + input + "'";
}

Identity identify(const JobDescription& job, std::uint32_t tolerated_workers) {
  Identity identity{{"the job", job.name},
                    {kBuildFact, build_id() + job.code_digest},
                    {"--tolerate-workers", std::to_string(tolerated_workers)}};
  for (const auto& [name, text] : job.parameters) identity["--" + name] = "'" + text + "'";
  for (const auto& [name, path] : job.inputs) {
    identity["the input '" + name + "'"] = job.piped.contains(name) ? "a pipe" : "a file";
  }
  for (const auto& [name, setup] : job.setups)
    identity.insert(setup.options.begin(), setup.options.end());
  for (const auto& [name, hash] : job.piped) identity[pipe_fact(name)] = hash;
  return identity;
}

std::string difference(const Identity& stored, const Identity& now) {
  Identity names = stored;
  names.insert(now.begin(), now.end());
  std::vector<std::string> changes;
  for (const auto& [name, unused] : names) {
    const std::string before = value_in(stored, name);
    const std::string after = value_in(now, name);
    if (before == after) continue;
    if (name != kBuildFact && !name.starts_with(kFile)) {
      changes.push_back(fmt::format("{} was {} and is now {}", name, before, after));
    } else if (stored.contains(name) && now.contains(name)) {
      changes.push_back(name + " has changed");
    }
  }
  return fmt::to_string(fmt::join(changes, "; "));
}

CommandKeys identify_command(const RunRequest& request, const JobDescription& job,
                             const std::filesystem::path& output) {
  return {command_key(request, job, output), portable_key(request, job)};
}

std::string folder_prefix(const JobDescription& job) {
  std::string name = job.name.substr(0, 64);
  for (char& letter : name) {
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0) letter = '_';
  }
  return name + "-";
}

}  // namespace understudy::engine
