#pragma once

#include "aggregator/access/user.h"

namespace allot::access {

/// Whom the API server takes the holder of a client certificate for. `chain` is as in http::Request, and `authorities`
/// is PEM text. It is null unless the certificate is valid now, is meant for clients, and leads to one of those.
UserPtr userOfCertificate(const std::vector<std::string>& chain, const std::string& authorities);

}  // namespace allot::access
