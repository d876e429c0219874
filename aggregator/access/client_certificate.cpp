#include "aggregator/access/client_certificate.h"

#include <fmt/format.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "aggregator/access/tokens.h"

namespace allot::access {
namespace {

constexpr const char* kUidAttribute = "1.3.6.1.4.1.57683.2";

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;
using CertificateStack = STACK_OF(X509);

/// Null if one of them can't be read.
Owned<CertificateStack> readChain(const std::vector<std::string>& chain) {
  Owned<CertificateStack> all(sk_X509_new_null(), [](CertificateStack* it) { sk_X509_pop_free(it, X509_free); });
  for (const std::string& der : chain) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(der.data());
    X509* certificate = d2i_X509(nullptr, &bytes, static_cast<long>(der.size()));
    if (certificate == nullptr || sk_X509_push(all.get(), certificate) == 0) return {nullptr, all.get_deleter()};
  }
  return all;
}

Owned<X509_STORE> readAuthorities(const std::string& pem) {
  Owned<X509_STORE> store(X509_STORE_new(), X509_STORE_free);
  const Owned<BIO> text(BIO_new_mem_buf(pem.c_str(), -1), BIO_vfree);
  while (true) {
    const Owned<X509> authority(PEM_read_bio_X509(text.get(), nullptr, nullptr, nullptr), X509_free);
    if (!authority) return store;
    X509_STORE_add_cert(store.get(), authority.get());
  }
}

bool isTrustedForClients(CertificateStack* chain, X509_STORE* authorities) {
  const Owned<X509_STORE_CTX> check(X509_STORE_CTX_new(), X509_STORE_CTX_free);
  if (!check || X509_STORE_CTX_init(check.get(), authorities, sk_X509_value(chain, 0), chain) != 1) return false;
  // As in Go, an authority need not be a root.
  X509_STORE_CTX_set_flags(check.get(), X509_V_FLAG_PARTIAL_CHAIN);
  return X509_STORE_CTX_set_purpose(check.get(), X509_PURPOSE_SSL_CLIENT) == 1 && X509_verify_cert(check.get()) == 1;
}

std::vector<std::string> valuesOf(const X509_NAME* subject, const char* attribute) {
  const Owned<ASN1_OBJECT> wanted(OBJ_txt2obj(attribute, 0), ASN1_OBJECT_free);
  std::vector<std::string> values;
  for (int at = -1; (at = X509_NAME_get_index_by_OBJ(subject, wanted.get(), at)) >= 0;) {
    unsigned char* text = nullptr;
    const int length = ASN1_STRING_to_UTF8(&text, X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, at)));
    if (length >= 0) values.emplace_back(reinterpret_cast<const char*>(text), length);
    OPENSSL_free(text);
  }
  return values;
}

/// By this an authorizer can shut out one certificate.
std::string credentialIdOf(const std::string& der) {
  std::string id = "X509SHA256=";
  for (const char byte : digestOf(der)) id += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return id;
}

}  // namespace

UserPtr userOfCertificate(const std::vector<std::string>& chain, const std::string& authorities) {
  const Owned<CertificateStack> certificates = readChain(chain);
  if (chain.empty() || !certificates) return nullptr;
  if (!isTrustedForClients(certificates.get(), readAuthorities(authorities).get())) return nullptr;

  const X509_NAME* subject = X509_get_subject_name(sk_X509_value(certificates.get(), 0));
  const std::vector<std::string> names = valuesOf(subject, "CN");
  const std::vector<std::string> uids = valuesOf(subject, kUidAttribute);
  if (names.empty() || names.back().empty() || uids.size() > 1) return nullptr;
  User user{.name = names.back(), .uid = uids.empty() ? "" : uids.front(), .groups = valuesOf(subject, "O")};
  user.groups.emplace_back(kAuthenticatedGroup);
  user.extra["authentication.kubernetes.io/credential-id"] = {credentialIdOf(chain.front())};
  return std::make_shared<const User>(std::move(user));
}

}  // namespace allot::access
