// The objects that an input in a bucket consists of.
#pragma once

#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "formats/source.hpp"
#include "storage/s3/client.hpp"

namespace understudy::engine {

/// A run lists each input once, and all its processes read exactly those versions of the objects.
struct ObjectListing {
  bool is_prefix() const { return !parts.empty() && parts.front().url != url; }

  std::string url;
  /// The object itself, or the part files below the prefix. Empty if there is nothing at the URL.
  std::vector<ObjectInfo> parts;
  std::vector<ObjectInfo> companions;  ///< Those that exist.
};

/// Asks the store. Throws InputError, or TransientError if the store cannot be reached.
ObjectListing list_objects(const std::string& url, const std::vector<std::string>& companions = {});

std::string encode(const ObjectListing& listing);
/// The listing is empty if `encoded` is not one.
ObjectListing decode_listing(const std::string& encoded);

/// The objects that the source's run began with, or else those that are there now. Throws like
/// `list_objects`, and if there are none.
ObjectListing objects_of(const Source& source);

/// The source for the file `path` that is read along with `source`, if that file exists.
std::optional<Source> companion_of(const Source& source, const std::string& path);

/// Throws the InputError for a URL at which there is nothing.
[[noreturn]] void refuse_missing_object(const std::string& url);

/// Throws a failure of `S3Client` as an InputError, or as a TransientError if it may pass.
[[noreturn]] void throw_as_input_failure(const std::system_error& error);

}  // namespace understudy::engine
