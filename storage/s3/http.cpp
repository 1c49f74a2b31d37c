#include "storage/s3/http.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "storage/s3/libcurl.hpp"
#include "storage/s3/store_error.hpp"

namespace understudy::engine {
namespace {

constexpr int kPollMilliseconds = 100;
constexpr long kSocketBufferBytes = 512 << 10;

/// The multi handle holds the open connections, and lets the caller wait in short steps.
struct CurlSession {
  std::unique_ptr<CURLM, decltype(Libcurl::multi_cleanup)> multi{libcurl().multi_init(),
                                                                 libcurl().multi_cleanup};
  std::unique_ptr<CURL, decltype(Libcurl::easy_cleanup)> easy{libcurl().easy_init(),
                                                              libcurl().easy_cleanup};
};

class IdleSessions {
 public:
  CurlSession take() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return {};
    CurlSession session = std::move(idle_.back());
    idle_.pop_back();
    return session;
  }

  void keep(CurlSession session) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(session));
  }

  void clear() {
    const std::scoped_lock lock(mutex_);
    idle_.clear();
  }

 private:
  std::mutex mutex_;
  std::vector<CurlSession> idle_;
};

/// Never destroyed, since other threads may make requests while the process exits.
IdleSessions& idle_sessions() {
  static auto* const sessions = new IdleSessions;
  return *sessions;
}

class Transfer {
 public:
  Transfer(CurlSession& session, const HttpRequest& request)
      : session_(session), request_(request) {
    if (!session.multi || !session.easy) throw std::bad_alloc();
    set_request();
    set_callbacks();
    curl_.multi_add_handle(session_.multi.get(), session_.easy.get());
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() {
    curl_.multi_remove_handle(session_.multi.get(), session_.easy.get());
    curl_.easy_reset(session_.easy.get());
  }

  HttpReply run(const Retries& retries) {
    const std::optional<CURLcode> code = wait(retries);
    long status = 0;
    curl_.easy_getinfo(session_.easy.get(), CURLINFO_RESPONSE_CODE, &status);
    reply_.status = static_cast<int>(status);
    if (!code) {
      reply_.failure = fmt::format("No answer for {:g} s", retries.stall.count());
    } else if (*code != CURLE_OK) {
      throw_if_permanent(*code);
      reply_.failure = curl_.easy_strerror(*code);
    }
    return std::move(reply_);
  }

 private:
  template <class Value>
  void set(CURLoption option, Value value) {
    curl_.easy_setopt(session_.easy.get(), option, value);
  }

  void add_header(const std::string& line) {
    curl_slist* longer = curl_.slist_append(headers_.get(), line.c_str());
    if (longer == nullptr) throw std::bad_alloc();
    if (!headers_) headers_.reset(longer);
  }

  void set_request() {
    set(CURLOPT_URL, request_.url.c_str());
    set(CURLOPT_PATH_AS_IS, 1L);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
    set(CURLOPT_USERAGENT, "understudy");
    set(CURLOPT_BUFFERSIZE, kSocketBufferBytes);
    set(CURLOPT_UPLOAD_BUFFERSIZE, kSocketBufferBytes);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    set(CURLOPT_QUICK_EXIT, 1L);  // Or a cancelled request would wait for its name look-up.
#endif
    if (!request_.ca_bundle.empty()) set(CURLOPT_CAINFO, request_.ca_bundle.c_str());
    set(CURLOPT_CUSTOMREQUEST, request_.method.c_str());
    if (request_.method == "HEAD") set(CURLOPT_NOBODY, 1L);
    if (request_.method == "PUT" || request_.method == "POST") {
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body.size()));
      set(CURLOPT_POSTFIELDS, request_.body.empty() ? "" : request_.body.data());
      add_header("content-type: application/octet-stream");
      add_header("expect:");
    }
    for (const auto& [name, value] : request_.headers)
      add_header(fmt::format("{}: {}", name, value));
    set(CURLOPT_HTTPHEADER, headers_.get());
  }

  void set_callbacks() {
    set(CURLOPT_HEADERFUNCTION, &receive<&Transfer::take_header>);
    set(CURLOPT_HEADERDATA, this);
    set(CURLOPT_WRITEFUNCTION, &receive<&Transfer::take_body>);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_SOCKOPTFUNCTION, &close_on_exec);
  }

  static int close_on_exec(void* /*data*/, curl_socket_t socket, curlsocktype /*purpose*/) {
    ::fcntl(socket, F_SETFD, FD_CLOEXEC);
    return CURL_SOCKOPT_OK;
  }

  // No exception may pass through libcurl.
  template <void (Transfer::*kTake)(std::string_view)>
  static std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t size, void* data) {
    auto& self = *static_cast<Transfer*>(data);
    try {
      self.received_ += size;
      (self.*kTake)({bytes, size});
      return size;
    } catch (...) {
      self.thrown_ = std::current_exception();
      return 0;
    }
  }

  void take_header(std::string_view line) {
    const std::size_t colon = line.find(':');
    const std::size_t start = line.find_first_not_of(" \t\r\n", colon + 1);
    if (colon == std::string_view::npos || start == std::string_view::npos) return;
    std::string name(line.substr(0, colon));
    for (char& letter : name)
      letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    reply_.headers[name] = line.substr(start, line.find_last_not_of(" \t\r\n") + 1 - start);
  }

  void take_body(std::string_view bytes) {
    if (bytes.size() > request_.max_reply_bytes - reply_.body.size())
      throw StoreError(EINVAL, "the store sent more bytes than were asked for");
    reply_.body += bytes;
  }

  /// Nothing if the transfer has stalled.
  std::optional<CURLcode> wait(const Retries& retries) {
    Stopwatch idle;
    for (std::size_t moved = 0;;) {
      int count = 0;
      if (curl_.multi_perform(session_.multi.get(), &count) != CURLM_OK) return CURLE_OUT_OF_MEMORY;
      if (const CURLMsg* done = curl_.multi_info_read(session_.multi.get(), &count))
        return done->data.result;
      curl_off_t sent = 0;
      curl_.easy_getinfo(session_.easy.get(), CURLINFO_SIZE_UPLOAD_T, &sent);
      if (std::exchange(moved, sent + received_) != sent + received_) idle = {};
      if (idle.seconds() > retries.stall.count()) return std::nullopt;
      end_if_cancelled(retries);
      curl_.multi_poll(session_.multi.get(), nullptr, 0, kPollMilliseconds, nullptr);
    }
  }

  void throw_if_permanent(CURLcode code) const {
    if (thrown_) std::rethrow_exception(thrown_);
    if (code == CURLE_PEER_FAILED_VERIFICATION) {
      throw StoreError(EACCES,
                       "the store's certificate is not trusted, or is for another name; set "
                       "$AWS_CA_BUNDLE to a file with the certificate of its authority");
    }
    if (code == CURLE_SSL_CACERT_BADFILE)
      throw StoreError(EINVAL, "there are no certificates to read in " + request_.ca_bundle);
    if (code == CURLE_URL_MALFORMAT || code == CURLE_UNSUPPORTED_PROTOCOL)
      throw StoreError(EINVAL, "the store's address is not that of an HTTP server");
  }

  const Libcurl& curl_ = libcurl();
  CurlSession& session_;
  const HttpRequest& request_;
  std::unique_ptr<curl_slist, decltype(Libcurl::slist_free_all)> headers_{nullptr,
                                                                          curl_.slist_free_all};
  HttpReply reply_;
  std::size_t received_ = 0;
  std::exception_ptr thrown_;
};

}  // namespace

void end_if_cancelled(const Retries& retries) {
  if (retries.cancelled && retries.cancelled())
    throw StoreError(ECANCELED, "the request was cancelled");
}

HttpReply exchange_http(const HttpRequest& request, const Retries& retries) {
  CurlSession session = idle_sessions().take();
  HttpReply reply = Transfer(session, request).run(retries);
  if (reply.failure.empty()) {
    idle_sessions().keep(std::move(session));
  } else {
    // The other connections are probably dead too, and each would cost a stall to find out.
    idle_sessions().clear();
  }
  return reply;
}

}  // namespace understudy::engine
