#include "aggregator/daemon/notify_flags.h"

#include "aggregator/notify/post.h"
#include "shared/base/spelling.h"

namespace allot::aggregator {

NotifyFlags::NotifyFlags(Flags& flags) {
  flags.list("--alertmanager", alertmanagers_,
             "URL of an Alertmanager that gets findings and kills; give each of a cluster");
  flags.list("--alertmanager-file", alertmanagerFiles_, "File that holds such a URL");
  flags.text("--notify-url", url_, "URL of a webhook that gets warnings and kills");
  flags.text("--notify-url-file", urlFile_, "File that holds that URL; reread as it changes");
  flags.text("--notify-format", format_, "json or slack");
  flags.duration("--notify-group-for", settings_.groupFor, 1s, "After a message, its repeats are gathered for so long");
  flags.text("--notify-ca-file", settings_.caFile, "PEM file with the authority of the receivers' certificates");
  flags.parsed(
      "--notify-labels",
      [this](const std::string& list) {
        for (const auto label : split(list, ',')) settings_.labels.insert(remote::parseLabel(trim(label)));
      },
      "Labels for each alert and message, such as cluster=prod");
  flags.text("--external-url", settings_.externalUrl, "Where people reach the dashboard, for the links in those");
}

notify::Settings NotifyFlags::settings(const std::string& ownUrl) const {
  using Format = notify::Receiver::Format;
  notify::Settings settings = settings_;
  std::string& page = settings.externalUrl;
  if (!page.empty() && !page.starts_with("http://") && !page.starts_with("https://"))
    refuse("--external-url: must be an http or https URL");
  if (page.empty()) page = ownUrl;
  while (page.ends_with('/')) page.pop_back();
  const auto add = [&](std::string_view flag, notify::Receiver receiver) {
    if (receiver.name.empty()) receiver.name = fmt::format("alertmanager-{}", settings.receivers.size() + 1);
    within(flag, [&] { notify::checkReceiver(receiver); });
    settings.receivers.push_back(std::move(receiver));
  };
  for (const std::string& url : alertmanagers_) add("--alertmanager", {"", Format::Alertmanager, url});
  for (const std::string& file : alertmanagerFiles_) add("--alertmanager-file", {"", Format::Alertmanager, "", file});
  within("--notify-format", [&] { requireOneOf(format_, {"json", "slack"}); });
  if (!url_.empty() && !urlFile_.empty()) refuse("give --notify-url or --notify-url-file, not both");
  if (!url_.empty() || !urlFile_.empty())
    add(url_.empty() ? "--notify-url-file" : "--notify-url",
        {"webhook", format_ == "slack" ? Format::Slack : Format::Json, url_, urlFile_});
  return settings;
}

}  // namespace allot::aggregator
