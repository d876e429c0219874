#include "shared/http/tls_stream.h"

#include <array>
#include <boost/asio/ssl/context.hpp>

#include "shared/base/error.h"
#include "shared/base/file.h"
#include "shared/base/text.h"

namespace allot::http {
namespace {

using TlsContext = boost::asio::ssl::context;

void trustSystemAuthorities(TlsContext& context) {
  context.set_default_verify_paths();
  if (!environment("SSL_CERT_FILE").empty() || exists(X509_get_default_cert_file())) return;
  // A static program knows only the place of the distribution that built it.
  for (const char* bundle : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                             "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    boost::system::error_code code;
    context.load_verify_file(bundle, code);
    if (!code) return;
  }
}

TlsContext makeTlsContext(const TlsOptions& options) {
  TlsContext context(TlsContext::tls_client);
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  // OpenSSL would otherwise insist on a chain that ends in a self-signed root.
  X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context.native_handle()), X509_V_FLAG_PARTIAL_CHAIN);
  boost::system::error_code code;
  const auto check = [&](std::string_view what) {
    if (code) refuse("{} is not usable PEM: {}", what, code.message());
  };
  if (!options.skipVerify && (options.authority.empty() || options.alsoSystemAuthorities))
    trustSystemAuthorities(context);
  if (!options.authority.empty()) {
    context.add_certificate_authority(boost::asio::buffer(options.authority), code);
    check("the certificate authority");
  }
  if (!options.certificate.empty()) {
    context.use_certificate_chain(boost::asio::buffer(options.certificate), code);
    check("the client certificate");
    context.use_private_key(boost::asio::buffer(options.key), TlsContext::pem, code);
    check("the client key");
  }
  context.set_verify_mode(options.skipVerify ? boost::asio::ssl::verify_none : boost::asio::ssl::verify_peer);
  return context;
}

/// OpenSSL works on two buffers in memory, and this class moves their bytes to and from the inner stream.
class TlsStream final : public Stream {
 public:
  TlsStream(std::unique_ptr<Stream> inner, SSL_CTX* context) : inner_(std::move(inner)), ssl_(SSL_new(context)) {
    if (!ssl_) throw std::bad_alloc();
    SSL_set_bio(ssl_.get(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  }

  void handshake(std::string name, Duration timeout) {
    if (name.ends_with('.')) name.pop_back();
    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl_.get()), name.c_str()) != 1) {
      SSL_set1_host(ssl_.get(), name.c_str());
      SSL_set_tlsext_host_name(ssl_.get(), name.c_str());
    }
    if (complete(timeout, [&] { return SSL_connect(ssl_.get()); }) == 0)
      throw StreamError("it closed the connection during the TLS handshake");
  }

  size_t read(std::span<char> into, Duration timeout) override {
    const int size = static_cast<int>(std::min(into.size(), kRecordSize));
    return complete(timeout, [&] { return SSL_read(ssl_.get(), into.data(), size); });
  }

  void write(std::string_view bytes, Duration timeout) override {
    while (!bytes.empty()) {
      const int size = static_cast<int>(std::min(bytes.size(), kRecordSize));
      const size_t written = complete(timeout, [&] { return SSL_write(ssl_.get(), bytes.data(), size); });
      if (written == 0) throw StreamError("it closed the connection");
      bytes.remove_prefix(written);
    }
  }

 private:
  static constexpr size_t kRecordSize = size_t{16} << 10;
  struct Free {
    void operator()(SSL* ssl) const { SSL_free(ssl); }
  };

  /// Repeats `call` until it has all the input that it needs. Returns its result, or 0 if the peer has closed.
  template <class Call>
  size_t complete(Duration timeout, const Call& call) {
    while (true) {
      ERR_clear_error();
      const int result = call();
      const int problem = SSL_get_error(ssl_.get(), result);
      if (problem == SSL_ERROR_ZERO_RETURN) return 0;
      if (problem != SSL_ERROR_NONE && problem != SSL_ERROR_WANT_READ) throw StreamError(describeFailure());
      sendOutput(timeout);
      if (result > 0) return static_cast<size_t>(result);
      const size_t got = inner_->read(transfer_, timeout);
      if (got == 0) return 0;
      BIO_write(SSL_get_rbio(ssl_.get()), transfer_.data(), static_cast<int>(got));
    }
  }

  void sendOutput(Duration timeout) {
    BIO* output = SSL_get_wbio(ssl_.get());
    char* bytes = nullptr;
    const auto size = static_cast<size_t>(BIO_get_mem_data(output, &bytes));
    if (size == 0) return;
    inner_->write({bytes, size}, timeout);
    BIO_reset(output);
  }

  std::string describeFailure() const {
    const unsigned long error = ERR_peek_error();
    if (ERR_GET_REASON(error) == SSL_R_WRONG_VERSION_NUMBER) return "it doesn't speak HTTPS";
    const long verdict = SSL_get_verify_result(ssl_.get());
    if (verdict != X509_V_OK && SSL_get_verify_mode(ssl_.get()) != SSL_VERIFY_NONE)
      return fmt::format("its certificate is not trusted: {}", X509_verify_cert_error_string(verdict));
    const char* reason = ERR_reason_error_string(error);
    return reason != nullptr ? reason : "TLS failed";
  }

  std::unique_ptr<Stream> inner_;
  std::unique_ptr<SSL, Free> ssl_;
  std::array<char, kRecordSize> transfer_{};
};

}  // namespace

struct TlsConnector::State {
  TlsContext context;
  std::string serverName;
};

TlsConnector::TlsConnector(const TlsOptions& options)
    : state_(std::make_unique<State>(State{makeTlsContext(options), options.serverName})) {}

TlsConnector::~TlsConnector() = default;

std::unique_ptr<Stream> TlsConnector::secure(std::unique_ptr<Stream> inner, const std::string& host, Duration timeout) {
  auto stream = std::make_unique<TlsStream>(std::move(inner), state_->context.native_handle());
  stream->handshake(state_->serverName.empty() ? host : state_->serverName, timeout);
  return stream;
}

}  // namespace allot::http
