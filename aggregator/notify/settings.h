#pragma once

#include "aggregator/store/remote/store.h"

namespace allot::notify {

/// Its URL is a secret, and is in no log and no error.
struct Receiver {
  enum class Format { Alertmanager, Json, Slack };

  std::string name;  ///< Such as "alertmanager-1" or "webhook".
  Format format = Format::Json;
  std::string url;
  std::string urlFile;  ///< In place of `url`. It is read for each request.
};

struct Settings {
  std::vector<Receiver> receivers;
  std::string caFile;
  std::string externalUrl;     ///< Of the dashboard, for links.
  ByName<std::string> labels;  ///< On each alert and message, to tell clusters apart.
  Duration groupFor = 5min;
};

}  // namespace allot::notify
