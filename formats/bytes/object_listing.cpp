#include "formats/bytes/object_listing.hpp"

#include <algorithm>
#include <iomanip>
#include <map>
#include <sstream>

#include "formats/bytes/part_files.hpp"
#include "storage/storage.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

bool may_be_object(const std::string& url) {
  return !url.ends_with('/') && std::ranges::count(url, '/') > 2;
}

// Some tools mark a folder with an empty object of its name.
std::vector<ObjectInfo> objects_at(const std::string& url) {
  const S3Client& client = storage().s3();
  const std::optional<ObjectInfo> object = may_be_object(url) ? client.head(url) : std::nullopt;
  if (object && object->size != 0) return {*object};
  const std::string prefix = url.ends_with('/') ? url : url + '/';
  std::map<std::string, ObjectInfo> below;
  std::vector<std::string> urls;
  for (const ObjectInfo& found : client.list(prefix)) {
    below[found.url] = found;
    urls.push_back(found.url);
  }
  std::vector<ObjectInfo> parts;
  if (urls.empty() && object) parts.push_back(*object);
  if (urls.empty()) return parts;
  for (const std::string& part : part_objects(url, urls)) parts.push_back(below.at(part));
  return parts;
}

// `lead` is left out of each URL, so that a listing of many parts stays short.
void write_objects(std::ostream& out, const std::vector<ObjectInfo>& objects,
                   const std::string& lead) {
  out << objects.size() << '\n';
  for (const auto& [url, size, etag] : objects)
    out << std::quoted(url.substr(lead.size())) << ' ' << size << ' ' << std::quoted(etag) << '\n';
}

void read_objects(std::istream& in, std::vector<ObjectInfo>& objects, const std::string& lead) {
  std::size_t count = 0;
  for (in >> count; count > 0 && in; --count) {
    auto& [url, size, etag] = objects.emplace_back();
    in >> std::quoted(url) >> size >> std::quoted(etag);
    url.insert(0, lead);
  }
}

// The job's `before_run` may have given the input another path than the run has listed.
std::optional<ObjectListing> pinned_objects(const Source& source) {
  ObjectListing listing = decode_listing(source.objects);
  if (listing.url != source.path) return std::nullopt;
  return listing;
}

}  // namespace

ObjectListing list_objects(const std::string& url, const std::vector<std::string>& companions) try {
  ObjectListing listing{url, objects_at(url)};
  for (const std::string& companion : companions) {
    if (const auto object = storage().s3().head(companion)) listing.companions.push_back(*object);
  }
  return listing;
} catch (const std::system_error& error) {
  if (error.code().value() == ENOENT) return {url};  // There is no such bucket.
  throw_as_input_failure(error);
}

// A manifest stores this text as the input's stamp.
std::string encode(const ObjectListing& listing) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out << std::quoted(listing.url) << '\n';
  write_objects(out, listing.parts, listing.url);
  write_objects(out, listing.companions, "");
  return out.str();
}

ObjectListing decode_listing(const std::string& encoded) {
  std::istringstream in(encoded);
  in.imbue(std::locale::classic());
  ObjectListing listing;
  in >> std::quoted(listing.url);
  read_objects(in, listing.parts, listing.url);
  read_objects(in, listing.companions, "");
  return in && is_url(listing.url) ? listing : ObjectListing();
}

ObjectListing objects_of(const Source& source) {
  std::optional<ObjectListing> listing = pinned_objects(source);
  if (!listing) listing = list_objects(source.path);
  if (listing->parts.empty()) refuse_missing_object(source.path);
  return std::move(*listing);
}

std::optional<Source> companion_of(const Source& source, const std::string& path) {
  Source companion{.path = path, .options = source.options, .head_bytes = source.head_bytes};
  if (!is_url(path)) return std::filesystem::exists(path) ? std::optional(companion) : std::nullopt;
  std::optional<ObjectListing> listing = pinned_objects(source);
  if (!listing) listing = list_objects(source.path, {path});
  const auto object = std::ranges::find(listing->companions, path, &ObjectInfo::url);
  if (object == listing->companions.end()) return std::nullopt;
  companion.objects = encode(ObjectListing{path, {*object}});
  return companion;
}

void refuse_missing_object(const std::string& url) {
  throw InputError("cannot read " + url + ": there is no such object, and none below that prefix");
}

void throw_as_input_failure(const std::system_error& error) {
  if (error.code().value() == EHOSTUNREACH) throw TransientError(error.what());
  throw InputError(error.what());
}

}  // namespace understudy::engine
