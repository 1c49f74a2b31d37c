#include "messages/transport/tls.hpp"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <new>
#include <stdexcept>
#include <utility>

#include "base/checksum.hpp"
#include "messages/transport/openssl_failure.hpp"

namespace understudy::engine {
namespace {

std::shared_ptr<SSL_CTX> new_context() {
  errno = 0;
  std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_method()), SSL_CTX_free);
  if (!context) throw_openssl_failure("cannot initialize OpenSSL");
  SSL_CTX_set_min_proto_version(context.get(), TLS1_3_VERSION);
  SSL_CTX_set_num_tickets(context.get(), 0);
  // With AES in hardware, this is the fastest.
  SSL_CTX_set_ciphersuites(context.get(), "TLS_AES_128_GCM_SHA256");
  SSL_CTX_set_mode(context.get(),
                   SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
  return context;
}

// The name of the client's key, and perhaps a dot and a label.
std::string_view server_name(const SSL* ssl) {
  const char* name = SSL_get_servername(ssl, TLSEXT_NAMETYPE_host_name);
  return name != nullptr ? name : "";
}

int choose_key(SSL* ssl, int* /*alert*/, void* /*argument*/) {
  const std::string_view name = server_name(ssl);
  const std::string_view wanted = name.substr(0, name.find('.'));
  for (const Key& key : *static_cast<const std::vector<Key>*>(SSL_get_app_data(ssl))) {
    if (!wanted.empty() && key.name() == wanted) SSL_set_SSL_CTX(ssl, key.context());
  }
  return SSL_TLSEXT_ERR_OK;
}

// OpenSSL writes with write(2), and the program that holds this library may not ignore SIGPIPE.
// Only the library's own threads come here, so the signal can stay blocked.
void block_broken_pipes() {
  [[maybe_unused]] thread_local const int kBlocked = [] {
    sigset_t signals;
    ::sigemptyset(&signals);
    ::sigaddset(&signals, SIGPIPE);
    return ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  }();
}

// SSL_get_error takes whatever is in the thread's queue for the failure of this call, and other
// code on the thread may use OpenSSL too.
void prepare_thread() {
  block_broken_pipes();
  if (ERR_peek_error() != 0) ERR_clear_error();
}

std::optional<std::size_t> bytes_moved(ssize_t result) {
  if (result > 0) return result;
  if (result < 0 && (errno == EAGAIN || errno == EINTR)) return 0;
  return std::nullopt;
}

Refusal refusal_for(int reason) {
  if (reason == SSL_R_PEER_DID_NOT_RETURN_A_CERTIFICATE) return Refusal::kNoKey;
  // Either end may have rejected the other's certificate.
  const bool distrusted =
      reason == SSL_R_CERTIFICATE_VERIFY_FAILED || reason == SSL_R_TLSV1_ALERT_UNKNOWN_CA ||
      reason == SSL_R_TLSV1_ALERT_DECRYPT_ERROR || reason == SSL_R_SSLV3_ALERT_BAD_CERTIFICATE;
  return distrusted ? Refusal::kWrongKey : Refusal::kNoAnswer;
}

}  // namespace

Key::Key() : context_(new_context()) {}

Key::Key(const std::string& pem) : Key() {
  const auto read = [&](auto parse) {
    const std::unique_ptr<BIO, decltype(&BIO_free)> text(
        BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
    // Without a callback of its own, an encrypted key would ask the terminal for its password.
    return parse(
        text.get(), nullptr, [](char*, int, int, void*) { return -1; }, nullptr);
  };
  const std::unique_ptr<X509, decltype(&X509_free)> certificate(read(PEM_read_bio_X509), X509_free);
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(read(PEM_read_bio_PrivateKey),
                                                                EVP_PKEY_free);
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  if (!certificate || !key || SSL_CTX_use_certificate(context(), certificate.get()) != 1 ||
      SSL_CTX_use_PrivateKey(context(), key.get()) != 1 ||
      X509_STORE_add_cert(SSL_CTX_get_cert_store(context()), certificate.get()) != 1 ||
      X509_digest(certificate.get(), EVP_sha256(), digest.data(), nullptr) != 1) {
    ERR_clear_error();
    throw_openssl_failure("it holds no certificate with its private key");
  }
  name_ = "key-" + std::to_string(checksum(std::as_bytes(std::span(digest))));
  SSL_CTX_set_verify(context(), SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  SSL_CTX_set_tlsext_servername_callback(context(), choose_key);
}

Key Key::labelled(const std::string& label) const {
  Key copy = *this;
  copy.name_ += "." + label;
  return copy;
}

Session::Session(Descriptor socket, std::vector<Key> keys)
    : socket_(std::move(socket)), keys_(std::move(keys)) {
  if (keys_.empty()) return;
  ssl_ = SSL_new(keys_.front().context());
  if (ssl_ == nullptr) throw std::bad_alloc();
  SSL_set_fd(ssl_, socket_.get());
  SSL_set_app_data(ssl_, &keys_);
}

Session::~Session() { SSL_free(ssl_); }

std::shared_ptr<Session> Session::of_client(Descriptor socket, const Key& key) {
  std::shared_ptr<Session> session(new Session(std::move(socket), {key}));
  if (!key.name().empty()) SSL_set_tlsext_host_name(session->ssl_, key.name().c_str());
  SSL_set_connect_state(session->ssl_);
  return session;
}

std::shared_ptr<Session> Session::of_server(Descriptor socket, std::vector<Key> keys) {
  std::shared_ptr<Session> session(new Session(std::move(socket), std::move(keys)));
  SSL_set_accept_state(session->ssl_);
  return session;
}

std::shared_ptr<Session> Session::of_local(Descriptor socket) {
  return std::shared_ptr<Session>(new Session(std::move(socket), {}));
}

Session::Advance Session::shake_hands() {
  prepare_thread();
  return progress(SSL_do_handshake(ssl_));
}

std::optional<std::size_t> Session::read(std::span<std::byte> bytes) {
  if (ssl_ == nullptr) return bytes_moved(::recv(socket_.get(), bytes.data(), bytes.size(), 0));
  prepare_thread();
  std::size_t count = 0;
  const Advance made = progress(SSL_read_ex(ssl_, bytes.data(), bytes.size(), &count));
  return made == Advance::kFailed ? std::nullopt : std::optional(count);
}

// OpenSSL returns after each record of 16 KiB.
std::optional<std::size_t> Session::write(std::span<const std::byte> bytes) {
  if (bytes.empty()) return 0;
  if (ssl_ == nullptr) {
    return bytes_moved(::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL));
  }
  prepare_thread();
  std::size_t done = 0;
  for (Advance made = Advance::kDone; made == Advance::kDone && done < bytes.size();) {
    std::size_t count = 0;
    made = progress(SSL_write_ex(ssl_, &bytes[done], bytes.size() - done, &count));
    if (made == Advance::kFailed) return std::nullopt;
    done += count;
  }
  return done;
}

std::string Session::label() const {
  if (ssl_ == nullptr) return "";
  const std::string name(server_name(ssl_));
  const std::size_t dot = name.find('.');
  return dot == std::string::npos ? "" : name.substr(dot + 1);
}

std::size_t Session::pending_bytes() const {
  return ssl_ != nullptr ? static_cast<std::size_t>(SSL_pending(ssl_)) : 0;
}

void Session::read_ahead() { SSL_set_read_ahead(ssl_, 1); }

bool Session::has_read_ahead() const { return SSL_has_pending(ssl_) != 0; }

void Session::shut_down() const { ::shutdown(socket_.get(), SHUT_RDWR); }

Session::Advance Session::progress(int result) {
  if (result == 1) return Advance::kDone;
  const int error = SSL_get_error(ssl_, result);
  if (error == SSL_ERROR_WANT_READ) return Advance::kWantsToRead;
  if (error == SSL_ERROR_WANT_WRITE) return Advance::kWantsToWrite;
  refusal_ = refusal_for(ERR_GET_REASON(ERR_peek_last_error()));
  ERR_clear_error();
  return Advance::kFailed;
}

}  // namespace understudy::engine
