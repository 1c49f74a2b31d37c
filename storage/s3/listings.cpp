// The requests of S3Client that list objects and uploads, page by page.
#include <algorithm>
#include <cerrno>
#include <charconv>
#include <set>

#include "base/words.hpp"
#include "storage/s3/client.hpp"
#include "storage/s3/request.hpp"

namespace understudy::engine {
namespace {

/// Keys are asked for in URL encoding, because XML cannot hold every key. Not all stores comply.
std::string key_in(const XmlElement& page, const std::string& text) {
  if (page["EncodingType"] != "url") return text;
  std::string key;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = text[at] == '+' ? ' ' : text[at];
    if (text[at] == '%' && at + 2 < text.size()) {
      std::from_chars(&text[at + 1], &text[at + 3], byte, 16);
      at += 2;
    }
    key += static_cast<char>(byte);
  }
  return key;
}

S3Request listing_of(const std::string& prefix, const char* result) {
  return {.action = "list",
          .method = "GET",
          .url = prefix,
          .query = {{"prefix", ObjectName(prefix).key}, {"encoding-type", "url"}},
          .to_bucket = true,
          .result = result};
}

void turn_page(S3Request& request, const std::map<std::string, std::string>& markers) {
  const auto before = request.query;
  for (const auto& [name, marker] : markers) {
    if (!marker.empty()) request.query[name] = marker;
  }
  if (request.query == before)
    fail_request(request, EINVAL, "the store does not say where its next page starts");
}

/// Calls `take` with each page, while that returns true.
void list_pages(const std::string& prefix, std::map<std::string, std::string> options,
                const Retries& retries, const std::function<bool(const XmlElement&)>& take) {
  S3Request request = listing_of(prefix, "ListBucketResult");
  request.query.merge(options);
  request.query["list-type"] = "2";
  for (;;) {
    const XmlElement page = require_request(request, retries).xml;
    if (!take(page) || page["IsTruncated"] != "true") return;
    turn_page(request, {{"continuation-token", page["NextContinuationToken"]}});
  }
}

bool has_objects(const std::string& prefix, const Retries& retries) {
  bool found = false;
  list_pages(prefix, {{"max-keys", "16"}}, retries, [&](const XmlElement& page) {
    found = std::ranges::count(page.children, "Contents", &XmlElement::name) > 0;
    return !found;
  });
  return found;
}

}  // namespace

std::vector<ObjectInfo> S3Client::list(const std::string& prefix) const {
  const ObjectName name(prefix);
  std::vector<ObjectInfo> objects;
  list_pages(prefix, {}, retries_, [&](const XmlElement& page) {
    for (const XmlElement& entry : page.children) {
      if (entry.name != "Contents") continue;
      const auto size = number_in<std::uint64_t>(entry["Size"]);
      if (!size) fail_request(listing_of(prefix, ""), EINVAL, "the store gives no sizes");
      objects.push_back({name.url_of(key_in(page, entry["Key"])), *size, bare_etag(entry["ETag"])});
    }
    return true;
  });
  std::ranges::sort(objects, {}, &ObjectInfo::url);
  return objects;
}

std::vector<std::string> S3Client::names_in(const std::string& folder) const {
  const std::string prefix = folder.ends_with('/') ? folder : folder + "/";
  const ObjectName name(prefix);
  std::set<std::string> names;
  list_pages(prefix, {{"delimiter", "/"}}, retries_, [&](const XmlElement& page) {
    for (const XmlElement& entry : page.children) {
      const bool is_folder = entry.name == "CommonPrefixes";
      if (!is_folder && entry.name != "Contents") continue;
      const std::string key = key_in(page, entry[is_folder ? "Prefix" : "Key"]);
      // SeaweedFS goes on listing a folder for a while after its last object is removed.
      if (!key.starts_with(name.key) || (is_folder && !has_objects(name.url_of(key), retries_)))
        continue;
      const std::string rest = key.substr(name.key.size());
      names.insert(rest.substr(0, rest.find('/')));
    }
    return true;
  });
  names.erase("");
  return {names.begin(), names.end()};
}

void S3Client::abort_uploads(const std::string& prefix,
                             const std::function<bool(const std::string&)>& chosen) const {
  const ObjectName name(prefix);
  S3Request request = listing_of(prefix, "ListMultipartUploadsResult");
  request.query.erase("encoding-type");
  request.query["uploads"] = "";
  std::vector<S3Request> aborts;
  for (;;) {
    const XmlElement page = require_request(request, retries_).xml;
    for (const XmlElement& entry : page.children) {
      const std::string url = name.url_of(entry["Key"]);
      if (entry.name != "Upload" || !url.starts_with(prefix) || (chosen && !chosen(url))) continue;
      aborts.push_back({"abort an upload of", "DELETE", url, {{"uploadId", entry["UploadId"]}}});
    }
    if (page["IsTruncated"] != "true") break;
    turn_page(request, {{"key-marker", page["NextKeyMarker"]},
                        {"upload-id-marker", page["NextUploadIdMarker"]}});
  }
  for (const S3Request& abort : aborts) {
    const S3Reply reply = send_request(abort, retries_);
    if (!reply.ok && reply.status != 404) fail_request(abort, reply);
  }
}

}  // namespace understudy::engine
