// A run on one host has no port by default. With TLS, its ports are on loopback, and take nothing
// from a peer without the run's key.

#include <arpa/inet.h>
#include <openssl/ssl.h>
#include <openssl/x509.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <list>

#include "tests/end_to_end/bench.hpp"

namespace understudy::testing {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

std::vector<std::uint16_t> ports_of(Running& running) {
  return loopback_ports_of({running.pid(), running.pid_of(0), running.pid_of(3)});
}

const std::string kWithPorts = kMixer + " --processes 2 --transport tls";

class Stranger {
 public:
  explicit Stranger(std::uint16_t port)
      : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    const timeval max_wait{.tv_sec = 60};
    ::setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &max_wait, sizeof max_wait);
    const sockaddr_in address{
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    BOOST_TEST_REQUIRE(
        ::connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
  }
  Stranger(const Stranger&) = delete;
  Stranger& operator=(const Stranger&) = delete;
  ~Stranger() { ::close(socket_); }

  void say(const std::string& text) const { ::send(socket_, text.data(), text.size(), 0); }

  /// Whether the peer closes the connection, having sent no more than a TLS alert.
  bool is_hung_up_on() const {
    std::array<char, 64> bytes{};
    const ssize_t count = ::recv(socket_, bytes.data(), bytes.size(), MSG_WAITALL);
    if (count > 0 && count <= 7) return is_hung_up_on();
    return count == 0 || (count < 0 && errno == ECONNRESET);
  }

  /// Whether TLS fails, or is closed, before the peer has sent one byte through it.
  bool is_refused_in_tls(bool with_certificate) const {
    const Owned<SSL_CTX> context(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
    if (with_certificate) certify(context.get());
    const Owned<SSL> session(SSL_new(context.get()), SSL_free);
    SSL_set_fd(session.get(), socket_);
    // In TLS 1.3 a client hears of its refusal only after its own handshake is complete.
    int result = SSL_connect(session.get());
    BOOST_TEST(SSL_get0_peer_certificate(session.get()) != nullptr);
    char byte = 0;
    if (result == 1) result = SSL_read(session.get(), &byte, 1);
    return result <= 0 && SSL_get_error(session.get(), result) != SSL_ERROR_WANT_READ;
  }

 private:
  static void certify(SSL_CTX* context) {
    const Owned<EVP_PKEY> key(EVP_EC_gen("P-256"), EVP_PKEY_free);
    const Owned<X509> certificate(X509_new(), X509_free);
    X509_NAME* name = X509_get_subject_name(certificate.get());
    X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                               reinterpret_cast<const unsigned char*>("understudy"), -1, -1, 0);
    X509_set_issuer_name(certificate.get(), name);
    X509_gmtime_adj(X509_getm_notBefore(certificate.get()), -3600);
    X509_gmtime_adj(X509_getm_notAfter(certificate.get()), 3600);
    X509_set_pubkey(certificate.get(), key.get());
    X509_sign(certificate.get(), key.get(), EVP_sha256());
    BOOST_TEST_REQUIRE(SSL_CTX_use_certificate(context, certificate.get()) == 1);
    BOOST_TEST_REQUIRE(SSL_CTX_use_PrivateKey(context, key.get()) == 1);
  }

  int socket_;
};

struct Visits : Bench {
  Visits() { std::signal(SIGPIPE, SIG_IGN); }
};

BOOST_AUTO_TEST_SUITE(strangers)

BOOST_FIXTURE_TEST_CASE(by_default_no_process_listens_on_a_port, Visits) {
  const auto running = start_held(kMixer + " --processes 2", "5");
  BOOST_TEST(ports_of(*running).empty());
  release("5");
  expect_right(running->wait(), kMixer);
}

BOOST_FIXTURE_TEST_CASE(strangers_are_refused_and_the_run_is_unharmed, Visits) {
  const auto running = start_held(kWithPorts, "5");
  BOOST_TEST(ports_of(*running).size() == 2U);
  for (const std::uint16_t port : ports_of(*running)) {
    const Stranger plain(port);
    plain.say("hello, is this the printer?\n");
    BOOST_TEST(plain.is_hung_up_on());
    BOOST_TEST(Stranger(port).is_refused_in_tls(false));
    BOOST_TEST(Stranger(port).is_refused_in_tls(true));
  }
  release("5");
  const Ended ended = running->wait();
  expect_right(ended, kMixer);
  BOOST_TEST(ended.report.at("failures").empty());
}

BOOST_FIXTURE_TEST_CASE(silent_strangers_hold_up_neither_the_run_nor_a_recovery, Visits) {
  const auto running = start_held(kWithPorts + " --fault kill:0@8", "5");
  BOOST_TEST(ports_of(*running).size() == 2U);
  std::list<Stranger> strangers;
  for (const std::uint16_t port : ports_of(*running)) {
    strangers.emplace_back(port);
    strangers.emplace_back(port).say("\x16\x03\x01");  // A handshake that is never finished.
  }
  release("5");
  const Ended ended = running->wait();
  expect_right(ended, kMixer);
  BOOST_TEST(ended.report.at("failures").size() == 2U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace understudy::testing
