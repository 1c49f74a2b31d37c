#include <iomanip>
#include <sstream>

#include "formats/bytes/part_files.hpp"
#include "runs/inputs/input_objects.hpp"
#include "runs/launch/job_description.hpp"
#include "storage/url.hpp"

namespace understudy::engine {
namespace {

using Texts = std::map<std::string, std::string>;
using Setups = std::map<std::string, detail::InputSetup>;

void write(std::ostream& out, const Texts& texts) {
  out << ' ' << texts.size();
  for (const auto& [key, text] : texts) out << std::quoted(key) << std::quoted(text);
}

void read(std::istream& in, Texts& texts) {
  std::size_t count = 0;
  for (in >> count; count > 0 && in; --count) {
    std::string key;
    in >> std::quoted(key);
    in >> std::quoted(texts[key]);
  }
}

void write(std::ostream& out, const ResultShapes& shapes) {
  out << ' ' << shapes.size();
  for (const auto& [name, shape] : shapes) {
    out << std::quoted(name) << static_cast<int>(shape.format) << ' ' << shape.top.value_or(0);
  }
}

void read(std::istream& in, ResultShapes& shapes) {
  std::size_t count = 0;
  for (in >> count; count > 0 && in; --count) {
    std::string name;
    int format = 0;
    std::uint64_t top = 0;
    in >> std::quoted(name) >> format >> top;
    shapes[name].format = static_cast<ResultFormat>(format);
    if (top != 0) shapes[name].top = top;
  }
}

void write(std::ostream& out, const Setups& setups) {
  out << ' ' << setups.size();
  for (const auto& [name, setup] : setups) {
    for (const std::string& text : {name, setup.name, setup.unpacked, setup.bad_list})
      out << std::quoted(text);
    write(out, setup.options);
  }
}

void read(std::istream& in, Setups& setups) {
  std::size_t count = 0;
  for (in >> count; count > 0 && in; --count) {
    std::string name;
    in >> std::quoted(name);
    detail::InputSetup& setup = setups[name];
    for (std::string* text : {&setup.name, &setup.unpacked, &setup.bad_list})
      in >> std::quoted(*text);
    read(in, setup.options);
  }
}

void write(std::ostream& out, const std::map<std::string, InputFiles>& inputs) {
  out << ' ' << inputs.size();
  for (const auto& [name, input] : inputs) {
    for (const std::string& text : {name, input.path, input.content.stamp, input.content.digest})
      out << std::quoted(text);
    out << input.companions.size();
    for (const std::string& companion : input.companions) out << std::quoted(companion);
  }
}

void read(std::istream& in, std::map<std::string, InputFiles>& inputs) {
  std::size_t count = 0;
  for (in >> count; count > 0 && in; --count) {
    std::string name;
    in >> std::quoted(name);
    InputFiles& input = inputs[name];
    for (std::string* text : {&input.path, &input.content.stamp, &input.content.digest})
      in >> std::quoted(*text);
    std::size_t companions = 0;
    for (in >> companions; companions > 0 && in; --companions)
      in >> std::quoted(input.companions.emplace_back());
  }
}

}  // namespace

std::optional<std::uint64_t> input_bytes(const JobDescription& job) {
  std::optional<std::uint64_t> bytes;
  for (const auto& [name, path] : job.inputs) {
    bytes = bytes.value_or(0);
    if (is_url(path)) {
      const auto listed = job.files.find(name);
      const ObjectListing listing = listed != job.files.end()
                                        ? decode_listing(listed->second.content.stamp)
                                        : list_input(path);
      for (const ObjectInfo& part : listing.parts) *bytes += part.size;
      continue;
    }
    for (const std::string& file : files_at(path))
      *bytes += std::filesystem::exists(file) ? std::filesystem::file_size(file) : 0;
  }
  return bytes;
}

std::map<std::string, InputContent> contents_of(const JobDescription& job) {
  std::map<std::string, InputContent> contents;
  for (const auto& [name, input] : job.files) contents[name] = input.content;
  return contents;
}

// A failed run stores this text for `replay`, so it is part of format version 1.
std::string encode(const JobDescription& job) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out << std::quoted(job.name);
  write(out, job.results);
  write(out, job.setups);
  for (const Texts* texts : {&job.parameters, &job.inputs, &job.stamps}) write(out, *texts);
  out << std::quoted(job.tracing.file) << job.tracing.supersteps;
  // The descriptions that release 1.0 stored end here.
  if (!job.staging_folder.empty()) write(out << std::quoted(job.staging_folder), job.files);
  return out.str();
}

JobDescription decode_job(const std::string& encoded) {
  JobDescription job;
  std::istringstream in(encoded);
  in.imbue(std::locale::classic());
  in >> std::quoted(job.name);
  read(in, job.results);
  read(in, job.setups);
  for (Texts* texts : {&job.parameters, &job.inputs, &job.stamps}) read(in, *texts);
  in >> std::quoted(job.tracing.file) >> job.tracing.supersteps;
  if (in && !in.eof()) read(in >> std::quoted(job.staging_folder), job.files);
  if (!in) throw FatalError("a worker process could not read the description of its job");
  return job;
}

}  // namespace understudy::engine
