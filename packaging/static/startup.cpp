// A static program carries Debian's glibc and OpenSSL to systems that are laid out otherwise. This runs before `main`.
#include <nss.h>
#include <openssl/crypto.h>
#include <unistd.h>

#include <cstdlib>
#include <initializer_list>

namespace allot {
namespace {

/// OpenSSL looks only where Debian keeps the authorities, unless it is told of another place.
void findSystemAuthorities() {
  for (const char* bundle : {
           "/etc/ssl/certs/ca-certificates.crt",                 // Debian, Ubuntu, Alpine, Arch, Gentoo, NixOS
           "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  // Fedora, RHEL, Amazon Linux
           "/etc/pki/tls/certs/ca-bundle.crt",                   // their older releases
           "/etc/ssl/ca-bundle.pem",                             // SUSE
           "/etc/ssl/cert.pem",
       }) {
    if (access(bundle, R_OK) != 0) continue;
    setenv("SSL_CERT_FILE", bundle, /*replace=*/0);
    return;
  }
}

[[gnu::constructor]] void adaptToSystem() {
  // These two are built in. Any other that nsswitch.conf names is a module of the system's own glibc, and would crash
  // us.
  __nss_configure_lookup("hosts", "files dns");
  // The system's openssl.cnf can name modules too.
  OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, nullptr);
  findSystemAuthorities();
}

}  // namespace
}  // namespace allot
