#include "runs/inputs/input_objects.hpp"

#include <fmt/core.h>

#include <set>

#include "runs/launch/request.hpp"

namespace understudy::engine {
namespace {

std::vector<ObjectInfo> all_objects(const ObjectListing& listing) {
  std::vector<ObjectInfo> objects = listing.parts;
  objects.insert(objects.end(), listing.companions.begin(), listing.companions.end());
  return objects;
}

std::string version_of(const std::string& name, const ObjectInfo& object) {
  return fmt::format("{}{}{} {}\n", name, '\0', object.size, object.etag);
}

}  // namespace

ObjectListing list_input(const std::string& url, const std::vector<std::string>& companions) try {
  return list_objects(url, companions);
} catch (const TransientError& error) {
  throw Unavailable(error.what());
}

std::string digest_of_objects(const ObjectListing& listing) {
  if (listing.parts.empty()) return "";
  std::string text;
  for (const ObjectInfo& part : listing.parts) {
    const std::string name = part.url.substr(listing.url.size());
    text += version_of(name.substr(name.starts_with('/') ? 1 : 0), part);
  }
  for (const ObjectInfo& companion : listing.companions) text += version_of("/", companion);
  return hexadecimal(fingerprint(std::as_bytes(std::span(text))));
}

std::string changed_object(const ObjectListing& before, const ObjectListing& now) {
  std::set<std::string> earlier;
  for (const ObjectInfo& object : all_objects(before))
    earlier.insert(version_of(object.url, object));
  for (const ObjectInfo& object : all_objects(now)) {
    if (!earlier.contains(version_of(object.url, object))) return object.url;
  }
  return now.url;
}

void require_access(const ObjectListing& listing) try {
  if (listing.parts.empty()) return;
  S3Client({.patience = Seconds(0), .stall = Seconds(2)}).head(listing.parts.front().url);
} catch (const std::system_error& error) {
  if (error.code().value() == EACCES) throw Unavailable(error.what());
}

}  // namespace understudy::engine
