#include "shared/http/certificate.h"

#include <boost/asio/ssl/context.hpp>

#include "shared/base/error.h"
#include "shared/base/log.h"

namespace allot::http {

namespace asio = boost::asio;

Certificate::Certificate(std::string certificateFile, std::string keyFile)
    : certificate_(std::move(certificateFile)), key_(std::move(keyFile)) {
  load();
}

void Certificate::load() {
  const auto owner = std::make_shared<asio::ssl::context>(asio::ssl::context::tls_server);
  SSL_CTX* context = owner->native_handle();
  boost::system::error_code code;
  // Without this OpenSSL would ask the terminal for the password of an encrypted key.
  owner->set_password_callback([](size_t /*longest*/, auto /*purpose*/) { return std::string(); });
  owner->use_certificate_chain(asio::buffer(certificate_.content()), code);
  if (code) refuse("{} is not a usable PEM certificate: {}", certificate_.path(), code.message());
  owner->use_private_key(asio::buffer(key_.content()), asio::ssl::context::pem, code);
  if (code || SSL_CTX_check_private_key(context) != 1)
    refuse("{} is not the unencrypted PEM key of {}", key_.path(), certificate_.path());
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_cipher_list(context, "ECDHE+AESGCM:ECDHE+CHACHA20");
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context, 0);
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS | SSL_MODE_ENABLE_PARTIAL_WRITE);
  context_ = {owner, context};
}

SSL_CTX* Certificate::context() {
  const bool newCertificate = certificate_.changed();
  const bool newKey = key_.changed();
  try {
    if (newCertificate || newKey) {
      load();
      log::info("serving the new certificate in {}", certificate_.path());
    }
  } catch (const Error& error) {
    log::warning("keeping the old certificate: {}", error.what());
  }
  return context_.get();
}

}  // namespace allot::http
