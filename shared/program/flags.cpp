#include "shared/program/flags.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <list>

#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/json/value.h"
#include "shared/json/yaml.h"

namespace allot {
namespace {

struct Binding {
  CLI::Option* option;
  std::function<void(const std::string&)> take;
  bool repeats = false;
};

std::string variableFor(const std::string& flag) {
  std::string name = "ALLOT_";
  for (const char c : flag) name += c == '-' ? '_' : static_cast<char>(std::toupper(c));
  return name;
}

bool parseSwitch(const std::string& text) {
  if (text != "true" && text != "1" && text != "false" && text != "0") refuse("{} must be true or false", quote(text));
  return text == "true" || text == "1";
}

/// Each setting of a config file, as the values that its flag would be given.
ByName<std::vector<std::string>> readConfigFile(const std::string& path) {
  const std::string text = json::readSettingsFile(path);
  ByName<std::vector<std::string>> settings;
  within(path, [&] {
    json::Parser parser;
    for (const auto& [name, value] : parser.parse(text).members()) {
      auto& values = settings[std::string(name)];
      for (const auto& item : value.type() == json::Value::Type::Array ? value.items() : std::vector{value}) {
        if (item) values.push_back(item.scalar());
      }
    }
  });
  return settings;
}

}  // namespace

struct Flags::State {
  std::unique_ptr<CLI::App> owned;
  CLI::App* app = nullptr;
  std::vector<Binding> bindings;
  std::list<Flags> commands;
  CLI::Option* config = nullptr;

  CLI::Option* add(const std::string& names, const std::string& help) const {
    return app->add_option(names)->description(help)->type_name(names[0] == '-' ? "VALUE" : "");
  }

  void warnOfOverriddenValues() const {
    for (const Binding& binding : bindings) {
      const std::vector<std::string>& values = binding.option->results();
      if (binding.repeats || std::ranges::adjacent_find(values, std::not_equal_to()) == values.end()) continue;
      // The values are not shown, because one may be a token.
      fmt::print(stderr, "warning: {} is given {} times, and only the last value counts\n", binding.option->get_name(),
                 values.size());
    }
    for (const Flags& command : commands) command.state_->warnOfOverriddenValues();
  }

  void applyCommandLine() const {
    for (const Binding& binding : bindings) {
      for (const auto& value : binding.option->results()) {
        within(binding.option->get_name(), [&] { binding.take(value); });
      }
    }
    for (const Flags& command : commands) command.state_->applyCommandLine();
  }

  void applyEnvironmentAndFile() const {
    const std::string path = config->empty() ? environment("ALLOT_CONFIG") : config->results().back();
    auto settings = path.empty() ? ByName<std::vector<std::string>>() : readConfigFile(path);
    for (const Binding& binding : bindings) {
      const std::string name = binding.option->get_lnames().front();
      const std::string variable = variableFor(name);
      std::vector<std::string> values;
      if (auto setting = settings.extract(name)) values = std::move(setting.mapped());
      // The command line wins over the environment, and the environment over the file.
      if (!binding.option->empty()) continue;
      const std::string fromEnvironment = environment(variable.c_str());
      if (!fromEnvironment.empty()) {
        const auto parts =
            binding.repeats ? split(fromEnvironment, ',') : std::vector<std::string_view>{fromEnvironment};
        values.assign(parts.begin(), parts.end());
      }
      within(fromEnvironment.empty() ? fmt::format("{}: {}", path, name) : variable, [&] {
        if (values.size() > 1 && !binding.repeats) refuse("takes one value, not a list");
        for (const auto& value : values) binding.take(value);
      });
    }
    if (!settings.empty()) refuse("{}: {} is no setting; see --help", path, quote(settings.begin()->first));
  }
};

Flags::Flags(CLI::App* app) : state_(std::make_unique<State>()) { state_->app = app; }

Flags::Flags(const std::string& program, const std::string& description) : Flags(nullptr) {
  state_->owned = std::make_unique<CLI::App>(description, program);
  state_->app = state_->owned.get();
  state_->app->set_version_flag("--version", program + " " ALLOT_VERSION);
  state_->app->get_formatter()->column_width(32);
}

Flags::Flags(Flags&&) noexcept = default;
Flags::~Flags() = default;

void Flags::parsed(const std::string& names, const std::function<void(const std::string&)>& take,
                   const std::string& help, const std::string& shownDefault) {
  CLI::Option* option = state_->add(names, shownDefault.empty() ? help : fmt::format("{} [{}]", help, shownDefault));
  if (names[0] == '-') option->take_last();
  state_->bindings.push_back({option, take});
}

void Flags::text(const std::string& names, std::string& target, const std::string& help) {
  parsed(
      names, [&target](const std::string& value) { target = value; }, help, target);
}

void Flags::list(const std::string& names, std::vector<std::string>& target, const std::string& help) {
  state_->bindings.push_back({state_->add(names, help + " (repeats)")->take_all(),
                              [&target](const std::string& value) { target.push_back(value); }, true});
}

void Flags::toggle(const std::string& names, bool& target, const std::string& help) {
  state_->bindings.push_back({state_->app->add_flag(names)->description(help),
                              [&target](const std::string& value) { target = parseSwitch(value); }});
}

void Flags::duration(const std::string& names, Duration& target, Duration minimum, const std::string& help) {
  const auto take = [&target, minimum](const std::string& value) {
    target = parseDuration(value);
    if (target < minimum) refuse("must be at least {}", formatDuration(minimum));
  };
  parsed(names, take, help, formatDuration(target));
}

Flags& Flags::command(const std::string& name, const std::string& description,
                      const std::vector<std::string>& aliases) {
  state_->app->require_subcommand(1);
  CLI::App* app = state_->app->add_subcommand(name, description)->fallthrough();
  app->require_subcommand(0, 0)->footer("`allot --help` lists the flags that all commands take.");
  for (const auto& alias : aliases) app->alias(alias);
  return state_->commands.emplace_back(Flags(app));
}

bool Flags::chosen() const { return state_->app->parsed(); }

void Flags::acceptEnvironmentAndFile() {
  state_->config = state_->add("--config", "YAML file that maps these flags' names to values");
  state_->app->footer("Each flag can also be set as a variable: --log-level as ALLOT_LOG_LEVEL.");
}

bool Flags::parse(int argc, const char* const* argv) {
  try {
    state_->app->parse(argc, argv);
  } catch (const CLI::Success& done) {
    state_->app->exit(done);
    return false;
  } catch (const CLI::ParseError& error) {
    const auto extra = state_->app->remaining(true);
    refuse("{}; see --help", extra.empty() ? error.what() : quote(extra.front()) + " is no command or flag here");
  }
  state_->applyCommandLine();
  // A daemon's flags are overridden on purpose, by a chart's or a unit's extra arguments.
  const bool isDaemon = state_->commands.empty();
  if (!isDaemon) state_->warnOfOverriddenValues();
  if (state_->config != nullptr) state_->applyEnvironmentAndFile();
  return true;
}

}  // namespace allot
