#include "shadow/cli/command_line.h"

#include <CLI/CLI.hpp>

#include "config/values.h"
#include "shadow/cli/commands.h"
#include "shadow/cli/exit_status.h"
#include "shadow/model/text.h"

namespace clshadow {
namespace {

constexpr const char* kStatuses =
    "Exit status, the first that applies:\n"
    "   2  a wrong call, a bad setting or an unreadable capture\n"
    "   n  the application's own, if not 0 (128 + n for a signal)\n"
    "  86  findings\n"
    "  88  clshadow itself failed, or a summary is missing\n"
    "  87  no launch was checked, or a smaller share than --min-checked";

// Help text has to fit beside CLI11's column of names.
std::string as_help(std::string_view text) { return wrapped(text, 66); }

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "clshadow " CLSHADOW_VERSION);
    app_.footer("`clshadow COMMAND --help` describes a command; `man clshadow` describes all.");
    app_.require_subcommand(1);
    add_run();
    add_doctor();
    add_replay();
    add_inspect();
    add_diff();
    add_reproduce();
    add_report();
    add_settings();
  }

  int execute(int argc, char** argv) {
    if (argc > 1 && argv[1][0] != '-') require_known(argv[1]);
    // CLI11 would take the application's own arguments apart, such as "[a,b]".
    if (argc > 1 && std::string_view(argv[1]) == "run") {
      const int start = start_of_command(argc, argv);
      run_.command.assign(argv + start, argv + argc);
      argc = std::min(argc, start + 1);
    }
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      if (error.get_exit_code() == 0) return app_.exit(error);
      const auto chosen = app_.get_subcommands();
      throw WrongCall(cat(error.what(), "; see `clshadow ",
                          chosen.empty() ? "" : chosen[0]->get_name() + ' ', "--help`"));
    }
    return actions_.at(app_.get_subcommands().at(0)->get_name())();
  }

 private:
  // The first word after `run` that is neither a flag nor a flag's value.
  int start_of_command(int argc, char** argv) const {
    int at = 2;
    while (at < argc && argv[at][0] == '-') {
      const std::string word = argv[at++];
      if (word == "--") break;
      const CLI::Option* option = app_.get_subcommand("run")->get_option_no_throw(word);
      if (option && option->get_items_expected_min() > 0) ++at;
    }
    return std::min(at, argc);
  }

  void require_known(const std::string& word) const {
    std::vector<std::string> names;
    names.reserve(actions_.size());
    for (const auto& [name, action] : actions_) names.push_back(name);
    if (!actions_.contains(word))
      throw WrongCall(
          cat('`', word, "` is not a command; did you mean `", nearest(word, names), "`?"));
  }

  CLI::App& add(const std::string& name, const std::string& purpose, std::function<int()> action) {
    actions_[name] = std::move(action);
    return *app_.add_subcommand(name, purpose)->footer("");
  }

  void add_setting_flag(CLI::App& command, const std::string& flag, const std::string& key,
                        const std::string& help, bool is_switch) {
    const auto store = [this, key](const CLI::results_t& values) {
      flags_[key] = values.back();
      return true;
    };
    CLI::Option* option = is_switch ? command.add_flag(flag) : command.add_option(flag, store);
    if (is_switch)
      option->each([store](const std::string& value) { store({value}); });
    else
      option->type_name("VALUE");
    option->description(as_help(help))->take_last()->group("Settings");
  }

  void add_setting_flags(CLI::App& command) {
    add_setting_flag(command, "--config", "config", "A TOML file of settings and rules.", false);
    for (const SettingSpec& spec : setting_specs()) {
      const bool is_switch = spec.default_value == "true" || spec.default_value == "false";
      const std::string form =
          is_switch ? cat(spec.flag_name(), "=false turns it off.") : cat("Takes ", spec.form, '.');
      add_setting_flag(command, spec.flag_name(), std::string(spec.key),
                       cat(spec.help, ' ', form,
                           spec.default_value.empty() ? "" : cat(" Default: ", spec.default_value)),
                       is_switch);
    }
  }

  void add_run() {
    CLI::App& command = add("run", "Check every launch of a command and its children",
                            [this] { return run(run_, flags_); });
    command.add_option("command", "The command and its arguments, after --")->required();
    command.add_flag("--preload-loader", run_.preload_loader,
                     as_help("Force a loader that honours layers on every process, for children "
                             "that choose their own."));
    command.footer(kStatuses);
    add_setting_flags(command);
  }

  void add_doctor() {
    CLI::App& command = add("doctor", "Try the loader, the devices and the settings",
                            [this] { return doctor(application_, flags_); });
    command.add_option("app", application_, "The program or library whose loader to try");
    add_setting_flags(command);
  }

  void add_replay() {
    CLI::App& command = add("replay", "Check and explain saved launches",
                            [this] { return (replay_.debug ? debug : replay)(replay_, flags_); });
    command.add_option("captures", replay_.paths, "Capture files, or folders of them")->required();
    command.add_option("--shard", replay_.shard, "Take only the Ith of N equal parts")
        ->type_name("I/N");
    command.add_option("--device", replay_.device, "Run again on this device, and check that")
        ->type_name("PATTERN");
    command.add_option("--source", replay_.source, "Run again with this kernel source")
        ->type_name("FILE");
    command.add_flag("--debug", replay_.debug, "Open one capture in gdb, at the faulty work-item")
        ->excludes("--shard", "--device", "--source");
    command.footer(kStatuses);
    add_setting_flags(command);
  }

  void add_inspect() {
    CLI::App& command = add("inspect", "Show a saved launch, and export its data",
                            [this] { return inspect(inspect_, flags_); });
    command.add_option("capture", inspect_.capture, "A capture file")->required();
    command.add_flag("--json", inspect_.json, "Print one JSON object");
    command
        .add_option("--export", inspect_.folder,
                    "Write the source, NumPy arrays and PNG files here")
        ->type_name("DIR");
    add_setting_flags(command);
  }

  void add_diff() {
    CLI::App& command = add("diff", "Find the first launch at which two saved runs part",
                            [this] { return diff(diff_, flags_); });
    command.add_option("a", diff_.a, "A capture, or a folder of them")->required();
    command.add_option("b", diff_.b, "The same from the other run")->required();
    command.footer("Exits 86 if the runs part, 0 if they do not, and 2 for a wrong call.");
    add_setting_flags(command);
  }

  void add_reproduce() {
    CLI::App& command = add("reproduce", "Write a test case in C, and a bug report",
                            [this] { return reproduce(reproduce_, flags_); });
    command.add_option("capture", reproduce_.capture, "A capture file")->required();
    command.add_option("-o,--output", reproduce_.folder, "The folder to write")
        ->type_name("DIR")
        ->required();
    command.add_flag("--whole", reproduce_.whole, "Keep every work-group");
    command.add_flag("--reduce", reproduce_.reduce, "Cut the source and the arguments down too")
        ->excludes("--whole");
    add_setting_flags(command);
  }

  void add_report() {
    CLI::App& command =
        add("report", "Merge results into one report", [this] { return report(report_); });
    command.add_option("results", report_.paths, "Results folders, or *.jsonl files")->required();
    command.add_option("--format", report_.format, "text (the default), html, junit or sarif")
        ->type_name("FORMAT");
    command.add_option("--project", report_.project, "The folder that SARIF's paths start from")
        ->envname("CLSHADOW_PROJECT")
        ->type_name("DIR");
    command.add_option("-o,--output", report_.file, "Write here, not to standard output")
        ->type_name("FILE");
  }

  void add_settings() {
    CLI::App& command = add("settings", "Print the settings in force",
                            [this] { return show_settings(settings_, flags_); });
    CLI::Option* markdown =
        command.add_flag("--markdown", settings_.markdown, "Print a table of all settings");
    command.add_flag("--toml", settings_.toml, "Print an example file")->excludes(markdown);
    add_setting_flags(command);
  }

  CLI::App app_{"Checks each OpenCL kernel launch on a shadow CPU device.", "clshadow"};
  std::map<std::string, std::function<int()>> actions_;
  Flags flags_;
  RunOptions run_;
  std::string application_;
  ReplayOptions replay_;
  InspectOptions inspect_;
  DiffOptions diff_;
  ReproduceOptions reproduce_;
  ReportOptions report_;
  SettingsOptions settings_;
};

}  // namespace

int run_command_line(int argc, char** argv) { return CommandLine().execute(argc, argv); }

}  // namespace clshadow
