#include "storage/s3/endpoint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <initializer_list>
#include <mutex>
#include <optional>

#include "base/environment.hpp"
#include "storage/s3/profile.hpp"
#include "storage/s3/store_error.hpp"

namespace understudy::engine {
namespace {

/// The files are read once, so that a run does not move to another store when they are edited.
Profile first_read_profile() {
  struct Cache {
    std::mutex mutex;
    std::optional<ProfileSource> source;
    Profile profile;
  };
  static auto* const cache = new Cache;
  const ProfileSource source = ProfileSource::from_environment();
  const std::scoped_lock lock(cache->mutex);
  if (cache->source != source) {
    cache->profile = read_profile(source);
    cache->source = source;
  }
  return cache->profile;
}

std::string first_set(std::initializer_list<std::string> values) {
  const auto* found = std::ranges::find_if_not(values, &std::string::empty);
  return found == values.end() ? "" : *found;
}

void set_address(StoreEndpoint& endpoint, std::string address) {
  // The message does not quote the address, which may hold a password.
  const auto refuse = [] {
    throw StoreError(EINVAL,
                     "$AWS_ENDPOINT_URL or the profile's endpoint_url must have the form "
                     "https://HOST[:PORT] or http://HOST[:PORT]");
  };
  endpoint.scheme = address.starts_with("http://") ? "http://" : "https://";
  if (!address.starts_with(endpoint.scheme)) refuse();
  address.erase(0, endpoint.scheme.size());
  address.erase(address.find_last_not_of('/') + 1);
  endpoint.host = address.substr(0, address.find('/'));
  endpoint.path = address.substr(endpoint.host.size());
  if (endpoint.host.empty() || address.find_first_of("@?# \t\r\n") != std::string::npos) refuse();
}

}  // namespace

bool is_plain_name(const std::string& text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '.' ||
           c == '-' || c == '_';
  });
}

StoreEndpoint endpoint_of(const std::string& bucket) {
  if (!is_plain_name(bucket) || bucket.starts_with('.'))
    throw StoreError(EINVAL, fmt::format("'{}' is not the name of a bucket", bucket));
  const Profile profile = first_read_profile();
  StoreEndpoint endpoint{
      .region = first_set(
          {variable("AWS_REGION"), variable("AWS_DEFAULT_REGION"), profile["region"], "us-east-1"}),
      .ca_bundle = first_set({variable("AWS_CA_BUNDLE"), profile["ca_bundle"]})};
  if (!is_plain_name(endpoint.region))
    throw StoreError(EINVAL, fmt::format("'{}' is not the name of a region", endpoint.region));
  const std::string custom =
      first_set({variable("AWS_ENDPOINT_URL_S3"), variable("AWS_ENDPOINT_URL"),
                 profile["s3.endpoint_url"], profile["endpoint_url"]});
  const std::string aws = fmt::format("https://s3.{}.amazonaws.com{}", endpoint.region,
                                      endpoint.region.starts_with("cn-") ? ".cn" : "");
  set_address(endpoint, custom.empty() ? aws : custom);
  // AWS's certificate does not cover a bucket with a dot, and a host name has no case.
  const bool fits_a_host =
      bucket.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos;
  if (custom.empty() && fits_a_host) {
    endpoint.host = bucket + "." + endpoint.host;
  } else {
    endpoint.path += "/" + bucket;
  }
  return endpoint;
}

}  // namespace understudy::engine
