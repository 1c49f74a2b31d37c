#include "storage/s3/request.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <optional>
#include <thread>

#include "base/background_writer.hpp"
#include "base/random_number.hpp"
#include "storage/s3/endpoint.hpp"
#include "storage/s3/signature.hpp"
#include "storage/s3/store_error.hpp"
#include "storage/url.hpp"

namespace understudy::engine {
namespace {

constexpr Seconds kFirstPause{0.05};
constexpr Seconds kLongestPause{2};
constexpr Seconds kWarnAfter{10};
/// For failures that may be an accident once, but that no waiting cures.
constexpr int kFewRepeats = 3;

bool is_one_of(const std::string& code, std::initializer_list<std::string_view> codes) {
  return std::ranges::find(codes, code) != codes.end();
}

bool blames_credentials(const S3Reply& reply) {
  return is_one_of(reply.code, {"ExpiredToken", "TokenRefreshRequired", "InvalidToken",
                                "InvalidAccessKeyId", "SignatureDoesNotMatch"});
}

bool may_be_accident(const S3Reply& reply) {
  // A process that was frozen after signing sends an old date.
  return blames_credentials(reply) ||
         is_one_of(reply.code, {"BadDigest", "XAmzContentSHA256Mismatch", "RequestTimeTooSkewed"});
}

bool will_pass(const S3Reply& reply) {
  // A store may refuse an upload, and close the connection, before it has read all of it.
  if (!reply.failure.empty() && reply.code.empty()) return true;
  if (reply.status == 200 && reply.code.empty()) return true;  // Its XML was cut off.
  return (reply.status >= 500 && reply.status != 501 && reply.status != 507) ||
         reply.status == 408 || reply.status == 429 ||
         is_one_of(reply.code,
                   {"InternalError", "ServiceUnavailable", "SlowDown", "RequestTimeout",
                    "IncompleteBody", "ConditionalRequestConflict", "OperationAborted"});
}

std::string answer_text(const S3Reply& reply) {
  if (!reply.failure.empty() && reply.code.empty()) return reply.failure;
  if (reply.status == 200 && reply.code.empty()) return "an answer that is not S3's";
  return fmt::format("HTTP {}{}{}", reply.status, reply.code.empty() ? "" : " ", reply.code);
}

/// A word from an answer, or nothing if it could be more than the name of an error or a region.
std::string harmless_word(const std::string& word, const Credentials& credentials) {
  const auto shows = [&](const std::string& secret) {
    return !secret.empty() && word.find(secret) != std::string::npos;
  };
  const bool harmless = word.size() <= 48 && is_plain_name(word) && !shows(credentials.secret) &&
                        !shows(credentials.token);
  return harmless ? word : "";
}

class Attempts {
 public:
  Attempts(const S3Request& request, const Retries& retries)
      : request_(request), retries_(retries), name_(request.url) {
    if (name_.key.empty() && !request.to_bucket)
      throw StoreError(EINVAL, "an object's URL has the form s3://BUCKET/KEY");
    endpoint_ = endpoint_of(name_.bucket);
    parts_ = {request.method, endpoint_.path, query_text(request.query), endpoint_.region};
    if (!request.to_bucket) parts_.path += "/" + percent_encoded(name_.key, true);
    if (parts_.path.empty()) parts_.path = "/";
    http_ = {request.method,
             endpoint_.scheme + endpoint_.host + parts_.path + (parts_.query.empty() ? "" : "?") +
                 parts_.query,
             request.headers,
             request.body,
             request.max_reply_bytes,
             endpoint_.ca_bundle};
    http_.headers["host"] = endpoint_.host;
    http_.headers["x-amz-content-sha256"] = sha256_hex(request.body);
    if (!request.body.empty()) http_.headers["content-md5"] = md5_base64(request.body);
  }

  /// Returns whether `reply` is final. If not, it has paused for the next attempt.
  bool attempt(S3Reply& reply) {
    end_if_cancelled(retries_);
    try {
      reply = exchange(current_credentials(retries_));
    } catch (const StoreError& error) {
      if (error.code().value() != EAGAIN) throw;
      if (!pause(error.what())) throw StoreError(EACCES, error.what());
      return false;
    }
    if (!reply.ok && will_pass(reply)) {
      const std::string cause = fmt::format("the store at {}{} is unavailable ({})",
                                            endpoint_.scheme, endpoint_.host, answer_text(reply));
      if (pause(cause)) return false;
      throw StoreError(EHOSTUNREACH, fmt::format("{}, after {:.0f} s", cause, spent_.seconds()));
    }
    warned() = false;
    return !may_be_accident(reply) || ++accidents_ > kFewRepeats || !pause(answer_text(reply));
  }

 private:
  /// One warning for each outage, however many requests wait.
  static std::atomic<bool>& warned() {
    static std::atomic<bool> flag;
    return flag;
  }

  S3Reply exchange(const Credentials& credentials) {
    HttpRequest http = http_;
    parts_.time = std::time(nullptr);
    sign(parts_, credentials, http.headers);
    S3Reply reply{exchange_http(http, retries_)};
    const bool accepted = reply.status / 100 == 2;
    if (!accepted || !request_.result.empty()) reply.xml = parse_xml(reply.body);
    if (reply.xml.name == "Error") reply.code = harmless_word(reply.xml["Code"], credentials);
    reply.ok = accepted && reply.failure.empty() && reply.xml.name == request_.result;
    if (blames_credentials(reply)) discard_credentials(credentials);
    if (reply.status / 100 == 3 || reply.status == 400) check_region(reply, credentials);
    return reply;
  }

  void check_region(const S3Reply& reply, const Credentials& credentials) const {
    std::string region = reply.header("x-amz-bucket-region");
    region = harmless_word(region.empty() ? reply.xml["Region"] : region, credentials);
    if (region.empty() || region == endpoint_.region) return;
    throw StoreError(EINVAL, fmt::format("the bucket is in the region {0}, not {1}; set "
                                         "AWS_REGION={0}",
                                         region, endpoint_.region));
  }

  /// Returns false, at once, if patience is spent.
  bool pause(const std::string& cause) {
    const Seconds spent(spent_.seconds());
    if (spent >= retries_.patience) return false;
    if (spent > kWarnAfter && !warned().exchange(true)) {
      standard_error().write(
          fmt::format("understudy: warning: {}; trying again for up to {:.0f} s\n", cause,
                      (retries_.patience - spent).count()));
    }
    const double jitter = 0.5 + static_cast<double>(random_number() % 1000) / 2000;
    const Seconds end = std::min(spent + longest_ * jitter, retries_.patience);
    longest_ = std::min(2 * longest_, kLongestPause);
    for (Seconds now = spent; now < end; now = Seconds(spent_.seconds())) {
      std::this_thread::sleep_for(std::min(end - now, Seconds(0.1)));
      end_if_cancelled(retries_);
    }
    return true;
  }

  const S3Request& request_;
  const Retries& retries_;
  ObjectName name_;
  StoreEndpoint endpoint_;
  SignedParts parts_;
  HttpRequest http_;
  Stopwatch spent_;
  Seconds longest_ = kFirstPause;
  int accidents_ = 0;
};

const char* explanation_of(const S3Reply& reply) {
  if (reply.code == "NoSuchBucket") return "there is no such bucket";
  if (reply.code == "NoSuchUpload") return "another process has aborted the upload";
  if (reply.status == 404) return "there is no such object";
  if (is_one_of(reply.code, {"ExpiredToken", "TokenRefreshRequired"}))
    return "the credentials have expired; those of a credential_process would be renewed";
  if (blames_credentials(reply)) return "the store does not accept the credentials";
  if (reply.code == "RequestTimeTooSkewed") return "this host's clock is wrong";
  if (may_be_accident(reply)) return "the bytes keep arriving damaged";
  if (reply.status == 401 || reply.status == 403) return "the credentials do not permit it";
  if (reply.status / 100 == 3) return "the bucket is elsewhere; check $AWS_REGION";
  return "the store refuses it";
}

}  // namespace

ObjectName::ObjectName(const std::string& url) {
  if (!is_url(url)) throw StoreError(EINVAL, url + " is not an s3:// URL");
  const std::string rest = url.substr(std::string_view("s3://").size());
  bucket = rest.substr(0, rest.find('/'));
  key = rest.substr(std::min(rest.size(), bucket.size() + 1));
}

S3Reply send_request(const S3Request& request, const Retries& retries) {
  std::optional<Attempts> attempts;
  for (S3Reply reply;;) {
    try {
      if (!attempts) attempts.emplace(request, retries);
      if (attempts->attempt(reply)) return reply;
    } catch (const StoreError& error) {
      fail_request(request, error.code().value(), error.what());
    }
    if (retries.before_retry) retries.before_retry();
  }
}

S3Reply require_request(const S3Request& request, const Retries& retries) {
  S3Reply reply = send_request(request, retries);
  if (!reply.ok) fail_request(request, reply);
  return reply;
}

void fail_request(const S3Request& request, const S3Reply& refusal) {
  int error = refusal.status == 404 ? ENOENT : EINVAL;
  if (refusal.status == 401 || refusal.status == 403 || blames_credentials(refusal)) error = EACCES;
  fail_request(request, error,
               fmt::format("{} ({})", explanation_of(refusal), answer_text(refusal)));
}

void fail_request(const S3Request& request, int error, const std::string& cause) {
  throw StoreError(error, fmt::format("cannot {} {}: {}", request.action, request.url, cause));
}

}  // namespace understudy::engine
