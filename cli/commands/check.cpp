#include "aggregator/api/service.h"
#include "cli/commands/command.h"
#include "cli/session/manifests.h"
#include "shared/json/writer.h"

namespace allot::cli {
namespace {

/// The route's answers for all files, as one.
std::string checkFiles(const std::vector<std::string>& paths) {
  api::Service service(Origin::Hosts, std::nullopt, nullptr);
  std::vector<std::string> items, warnings;
  json::Parser parser;
  for (const ManifestFile& file : readManifestFiles(paths)) {
    const http::Response response =
        api::handle(service, {"POST", http::makeTarget("/api/v1/checks", {{"file", file.name}}), {}, file.text});
    if (!response.ok()) throw http::errorOf(response);
    const json::Value answer = parser.parse(response.body);
    for (const auto& item : answer["items"].items()) items.push_back(item.dump());
    for (const auto& warning : answer["warnings"].strings()) warnings.push_back(file.name + ": " + warning);
  }
  return fmt::format("{{\"items\":[{}],\"warnings\":{}}}\n", join(items, ","), json::toText(warnings));
}

std::string validList(const json::Value& items, const Terminal& /*terminal*/) {
  std::string text;
  for (const auto& it : items.items()) {
    if (it["valid"].boolean())
      text += printable(fmt::format("{}: {} is valid", it["file"].text(), it["object"].text())) + "\n";
  }
  return text;
}

}  // namespace

void addCheck(Commands& commands) {
  Command& command =
      commands.add("check", "Validate the policies, domains, schedules and extended resources of -f, offline");
  command.run = [&] {
    if (command.options.files.empty()) refuse("give the files to check with -f");
    const std::string body = checkFiles(command.options.files);
    show(body, {validList, {"file object valid error"}, "None of Allot's kinds is in there."}, command.options.output);
    json::Parser parser;
    ExitCode code = kExitYes;
    for (const auto& it : parser.parse(body)["items"].items()) {
      if (it["valid"].boolean()) continue;
      fmt::print(stderr, "allot: {}\n", printable(it["file"].string() + ": " + it["error"].string()));
      code = kExitBadInput;
    }
    return code;
  };
}

}  // namespace allot::cli
