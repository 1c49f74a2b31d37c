#include "messages/transport/run_key.hpp"

#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/x509.h>

#include <memory>

#include "messages/transport/openssl_failure.hpp"

namespace understudy::engine {
namespace {

void require(bool succeeded) {
  if (!succeeded) throw_openssl_failure("OpenSSL cannot make a key for the run");
}

template <class T, class Free>
std::unique_ptr<T, Free> own(T* object, Free free) {
  require(object != nullptr);
  return {object, free};
}

}  // namespace

std::string make_run_key() {
  errno = 0;
  const auto key = own(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
  const auto certificate = own(X509_new(), X509_free);
  X509* x509 = certificate.get();
  X509_NAME* name = X509_get_subject_name(x509);
  const auto* common_name = reinterpret_cast<const unsigned char*>("understudy run");

  // A key is revoked by removing it, so the dates are chosen to be valid whatever the clock says.
  require(ASN1_TIME_set_string_X509(X509_getm_notBefore(x509), "19700101000000Z") == 1 &&
          ASN1_TIME_set_string_X509(X509_getm_notAfter(x509), "99991231235959Z") == 1 &&
          ASN1_INTEGER_set(X509_get_serialNumber(x509), 1) == 1 &&
          X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, common_name, -1, -1, 0) == 1 &&
          X509_set_issuer_name(x509, name) == 1 && X509_set_pubkey(x509, key.get()) == 1 &&
          X509_sign(x509, key.get(), EVP_sha256()) > 0);

  const auto pem = own(BIO_new(BIO_s_mem()), BIO_free);
  require(PEM_write_bio_X509(pem.get(), x509) == 1 &&
          PEM_write_bio_PrivateKey(pem.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr) ==
              1);
  std::string text(BIO_ctrl_pending(pem.get()), '\0');
  require(BIO_read(pem.get(), text.data(), static_cast<int>(text.size())) > 0);
  return text;
}

}  // namespace understudy::engine
