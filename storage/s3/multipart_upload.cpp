// The multipart uploads of S3Client.
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>

#include "base/files/file_system.hpp"
#include "base/invariant.hpp"
#include "base/random_number.hpp"
#include "storage/s3/client.hpp"
#include "storage/s3/request.hpp"

namespace understudy::engine {
namespace {

/// Metadata by which an upload recognises its own object.
constexpr const char* kUploadMark = "x-amz-meta-understudy-upload";

class MultipartUpload final : public Upload {
 public:
  MultipartUpload(std::string url, Retries retries)
      : url_(std::move(url)), retries_(std::move(retries)) {
    const S3Request request{.action = "write",
                            .method = "POST",
                            .url = url_,
                            .query = {{"uploads", ""}},
                            .headers = {{kUploadMark, mark_}},
                            .result = "InitiateMultipartUploadResult"};
    id_ = require_request(request, retries_).xml["UploadId"];
    if (id_.empty()) fail_request(request, EINVAL, "the store gives the upload no id");
  }
  MultipartUpload(const MultipartUpload&) = delete;
  MultipartUpload& operator=(const MultipartUpload&) = delete;
  ~MultipartUpload() override {
    if (completed_) return;
    // One short attempt, since the store's absence may be why the upload is given up.
    best_effort(
        [&] { send_request(request_of("DELETE"), {.patience = Seconds(0), .stall = Seconds(2)}); });
  }

  void append(std::string_view bytes) override {
    invariant(!flushed_, "nothing follows the last part of an upload");
    while (!bytes.empty()) {
      const std::size_t size = upload_part_bytes(parts_);
      const std::string_view piece = bytes.substr(0, size - gathered_.size());
      bytes.remove_prefix(piece.size());
      gathered_ += piece;
      if (gathered_.size() == size) send_part();
    }
  }

  void flush() override {
    if (!gathered_.empty() || parts_ == 0) send_part();
    flushed_ = true;
    std::string().swap(gathered_);
  }

  void complete() override { finish({}); }
  bool complete_if_absent() override { return finish({{"if-none-match", "*"}}); }

 private:
  S3Request request_of(const char* method) const {
    return {.action = "write", .method = method, .url = url_, .query = {{"uploadId", id_}}};
  }

  void send_part() {
    S3Request request = request_of("PUT");
    // The rest of the failed `append` is missing.
    if (std::exchange(broken_, true)) fail_request(request, EIO, "an earlier part has failed");
    request.query["partNumber"] = std::to_string(parts_ + 1);
    request.body = gathered_;
    const std::string etag = require_request(request, retries_).header("etag");
    part_list_ += fmt::format("<Part><PartNumber>{}</PartNumber><ETag>{}</ETag></Part>", ++parts_,
                              xml_escaped(etag));
    gathered_.clear();
    broken_ = false;
  }

  bool finish(const HttpHeaders& conditions) {
    flush();
    const std::string body =
        R"(<CompleteMultipartUpload xmlns="http://s3.amazonaws.com/doc/2006-03-01/">)" +
        part_list_ + "</CompleteMultipartUpload>";
    S3Request request = request_of("POST");
    request.headers = conditions;
    request.body = body;
    request.result = "CompleteMultipartUploadResult";
    const S3Reply reply = send_request(request, retries_);
    // If an attempt succeeded and its reply was lost, the next one is refused.
    completed_ = reply.ok || has_appeared();
    if (!completed_ && reply.status != 412) fail_request(request, reply);
    return completed_;
  }

  bool has_appeared() const {
    return send_request({.action = "write", .method = "HEAD", .url = url_}, retries_)
               .header(kUploadMark) == mark_;
  }

  std::string url_;
  Retries retries_;
  std::string mark_ = std::to_string(random_number());
  std::string id_;
  std::string gathered_;
  std::string part_list_;
  std::size_t parts_ = 0;
  bool broken_ = false;
  bool flushed_ = false;
  bool completed_ = false;
};

}  // namespace

std::unique_ptr<Upload> S3Client::begin_upload(const std::string& url) const {
  return std::make_unique<MultipartUpload>(url, retries_);
}

}  // namespace understudy::engine
