#include "cli/setup/x509.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <memory>

#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/model/names.h"

namespace allot::cli {
namespace {

constexpr int kLifetimeDays = 3650, kRenewalDays = 365;
constexpr long kClockSkewSeconds = 3600;

using Buffer = std::unique_ptr<BIO, decltype(&BIO_free)>;
using Key = std::shared_ptr<EVP_PKEY>;
using Certificate = std::shared_ptr<X509>;

struct Identity {
  Certificate certificate;
  Key key;
};

void check(bool succeeded) {
  if (succeeded) return;
  const char* reason = ERR_reason_error_string(ERR_get_error());
  fail(Fault::Internal, "making a certificate: {}", reason == nullptr ? "OpenSSL gives no reason" : reason);
}

Identity readPem(const std::string& certificate, const std::string& key) {
  const auto buffer = [](const std::string& text) { return Buffer(BIO_new_mem_buf(text.c_str(), -1), BIO_free); };
  char noPassword = '\0';  // Or OpenSSL would ask for one.
  return {{PEM_read_bio_X509(buffer(certificate).get(), nullptr, nullptr, &noPassword), X509_free},
          {PEM_read_bio_PrivateKey(buffer(key).get(), nullptr, nullptr, &noPassword), EVP_PKEY_free}};
}

void writePem(const Identity& identity, std::string& certificate, std::string& key) {
  const Buffer buffer(BIO_new(BIO_s_mem()), BIO_free);
  const auto take = [&](int written) {
    std::string text(BIO_ctrl_pending(buffer.get()), '\0');
    check(written == 1 && BIO_read(buffer.get(), text.data(), static_cast<int>(text.size())) > 0);
    return text;
  };
  certificate = take(PEM_write_bio_X509(buffer.get(), identity.certificate.get()));
  key = take(PEM_write_bio_PrivateKey(buffer.get(), identity.key.get(), nullptr, nullptr, 0, nullptr, nullptr));
}

bool lasts(const Identity& identity) {
  time_t soon = time(nullptr) + time_t{kRenewalDays} * 24 * 3600;
  return identity.certificate && identity.key &&
         X509_check_private_key(identity.certificate.get(), identity.key.get()) == 1 &&
         X509_cmp_time(X509_get0_notAfter(identity.certificate.get()), &soon) > 0;
}

bool isAddress(const std::string& host) {
  return std::unique_ptr<ASN1_OCTET_STRING, decltype(&ASN1_OCTET_STRING_free)>(a2i_IPADDRESS(host.c_str()),
                                                                               ASN1_OCTET_STRING_free) != nullptr;
}

bool covers(const Certificate& certificate, const std::string& host) {
  return (isAddress(host) ? X509_check_ip_asc(certificate.get(), host.c_str(), 0)
                          : X509_check_host(certificate.get(), host.c_str(), 0, 0, nullptr)) == 1;
}

std::string alternativeName(const std::string& host) {
  if (isAddress(host)) return "IP:" + host;
  if (!isDnsSubdomain(lowercase(host.substr(host.starts_with("*.") ? 2 : 0))))
    refuse("{} is neither a host's name nor an address", quote(host));
  return "DNS:" + host;
}

/// Signed by `issuer`, or with none by itself.
Identity issue(const std::string& name, const Identity* issuer, std::vector<std::pair<int, std::string>> extensions) {
  Identity made{{X509_new(), X509_free}, {EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free}};
  X509* certificate = made.certificate.get();
  const Identity& signer = issuer == nullptr ? made : *issuer;
  uint64_t serial = 0;
  check(certificate != nullptr && made.key && X509_set_version(certificate, X509_VERSION_3) == 1 &&
        RAND_bytes(reinterpret_cast<unsigned char*>(&serial), sizeof serial) == 1 &&
        ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), serial | 1) == 1 &&
        X509_gmtime_adj(X509_getm_notBefore(certificate), -kClockSkewSeconds) != nullptr &&
        X509_time_adj_ex(X509_getm_notAfter(certificate), kLifetimeDays, 0, nullptr) != nullptr &&
        X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_ASC,
                                   reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1, 0) == 1 &&
        X509_set_issuer_name(certificate, X509_get_subject_name(signer.certificate.get())) == 1 &&
        X509_set_pubkey(certificate, made.key.get()) == 1);

  X509V3_CTX context{};
  X509V3_set_ctx(&context, signer.certificate.get(), certificate, nullptr, nullptr, 0);
  extensions.emplace_back(NID_subject_key_identifier, "hash");
  if (issuer != nullptr) extensions.emplace_back(NID_authority_key_identifier, "keyid");
  for (const auto& [id, value] : extensions) {
    const std::unique_ptr<X509_EXTENSION, decltype(&X509_EXTENSION_free)> extension(
        X509V3_EXT_conf_nid(nullptr, &context, id, value.c_str()), X509_EXTENSION_free);
    check(extension && X509_add_ext(certificate, extension.get(), -1) == 1);
  }
  check(X509_sign(certificate, signer.key.get(), EVP_sha256()) > 0);
  return made;
}

}  // namespace

Certificates renew(const Certificates& old, const std::vector<std::string>& hosts) {
  std::vector<std::string> names;
  std::ranges::transform(hosts, std::back_inserter(names), alternativeName);
  Certificates result = old;
  Identity authority = readPem(old.authority, old.authorityKey);
  const Identity server = readPem(old.certificate, old.key);
  if (server.certificate && !authority.key)
    refuse("tls.crt is there without ca.key, so it came from elsewhere: remove it to have a new one made");
  if (!lasts(authority)) {
    authority = issue("Allot authority " + randomId(), nullptr,
                      {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"}, {NID_key_usage, "critical,keyCertSign"}});
    writePem(authority, result.authority, result.authorityKey);
  }
  if (lasts(server) && X509_verify(server.certificate.get(), authority.key.get()) == 1 &&
      std::ranges::all_of(hosts, [&](const auto& host) { return covers(server.certificate, host); })) {
    return result;
  }
  writePem(issue("allot-aggregator", &authority,
                 {{NID_basic_constraints, "critical,CA:FALSE"},
                  {NID_key_usage, "critical,digitalSignature"},
                  {NID_ext_key_usage, "serverAuth"},
                  {NID_subject_alt_name, join(names, ",")}}),
           result.certificate, result.key);
  return result;
}

}  // namespace allot::cli
