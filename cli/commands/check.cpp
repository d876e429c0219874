#include "aggregator/api/messages/answer.h"
#include "aggregator/api/scheduling/checks.h"
#include "cli/commands/command.h"
#include "cli/session/manifests.h"

namespace allot::cli {
namespace {

api::CheckedObjects checkFiles(const Options& options) {
  const InputFiles input = findInput(options.files, options.kustomizations);
  refuseEmptyFolders(input);
  api::CheckedObjects all{.notices = input.notices};
  for (const InputFile& found : input.files) {
    const ManifestFile file = readManifestFile(found);
    api::CheckedObjects checked = api::checkObjects(file.documents, file.name);
    all.objects.insert(all.objects.end(), checked.objects.begin(), checked.objects.end());
    for (Notice& notice : checked.notices) {
      notice.text = file.name + ": " + notice.text;
      all.notices.push_back(std::move(notice));
    }
  }
  return all;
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
    if (!command.options.namesFiles()) refuse("give the files to check with -f or -k");
    const api::CheckedObjects checked = checkFiles(command.options);
    show(api::answerText(api::eachOf(checked.objects), checked.notices),
         {validList, {"file object valid error"}, "None of Allot's kinds is in there."}, command.options.output);
    ExitCode code = kExitYes;
    for (const api::CheckMessage& object : checked.objects) {
      if (!object.error) continue;
      fmt::print(stderr, "allot: {}\n", printable(object.file.value_or("") + ": " + *object.error));
      code = kExitBadInput;
    }
    return code;
  };
}

}  // namespace allot::cli
