#pragma once

#include "shared/kube/client.h"

namespace allot::cli {

/// These keep ca.crt, ca.key, tls.crt and tls.key as `renew` has them, and return whether anything was made anew.

bool certifyFolder(const std::string& folder, const std::vector<std::string>& hosts);

/// Objects that exist already, so that filling them in takes no right to create any.
struct CertificateHome {
  std::string ns, secret;
  std::string configMap, webhook;  ///< Where named, they get the authority.
};
bool certifyCluster(kube::Client& client, const CertificateHome& home, const std::vector<std::string>& hosts);

}  // namespace allot::cli
