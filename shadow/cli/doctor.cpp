
#include "shadow/capture/ledger.h"
#include "shadow/cli/commands.h"
#include "shadow/cli/embedded_loaders.h"
#include "shadow/cli/exit_status.h"
#include "shadow/cli/loader_probe.h"
#include "shadow/cli/loaders.h"
#include "shadow/cli/prepare.h"
#include "shadow/cli/settings_text.h"
#include "shadow/execute/drivers.h"
#include "shadow/model/text.h"
#include "shadow/report/shell_word.h"
#include "shadow/report/text_view.h"
#include "shadow/source/parse/clang_setup.h"
#include "shadow/source/portable.h"
#include "shadow/system/own_programs.h"
#include "shadow/system/program_output.h"

namespace clshadow {
namespace {

constexpr uint32_t kAnswer = 42;

Launch trial_launch(const Device& device) {
  return {
      .kernel = "answer",
      .program = program_of({cat("kernel void answer(global uint* a) { *a = ", kAnswer, "; }")}),
      .primary = std::make_shared<const Device>(device),
      .arguments = {{.kind = Argument::Kind::memory, .size = sizeof kAnswer}},
      .allocations = {{Blob(std::string(sizeof kAnswer, '\0'))}}};
}

// Why the device cannot build and run a trivial kernel, if it cannot.
std::optional<std::string> trial_problem(Executor& executor, Seconds limit) {
  const Outcome outcome = executor.run({trial_launch(*executor.device())}, limit).outcome;
  if (!outcome.completed()) return cat(executor.label(), ", given a kernel, ", describe(outcome));
  if (outcome.after.at(0).view() == bytes_of(kAnswer)) return std::nullopt;
  return cat(executor.label(), " got a trivial kernel wrong");
}

class Doctor {
 public:
  explicit Doctor(const LoadedSettings& loaded)
      : loaded_(loaded), drivers_(loaded.settings, Drivers::Launches::live) {}

  int examine(const std::optional<fs::path>& application) {
    if (check_installation()) {
      if (application) check_privileges(*application);
      check_loader(application);
      if (application) check_own_loaders(*application);
      check_layers_variable();
      if (loaded_.settings.mode != Mode::capture) {
        check_shadow();
        check_engine();
        check_simulator();
        check_clang();
      }
    }
    check_settings();
    print(problems_ == 0 ? cat("\nReady: launches will be ",
                               loaded_.settings.mode == Mode::capture ? "saved" : "checked", ".\n")
                         : cat('\n', counted(problems_, "problem"), " to mend.\n"));
    return problems_ == 0 ? kSuccess : kNeedsMending;
  }

 private:
  static void line(std::string_view grade, std::string_view topic, std::string_view text) {
    print(printable(cat(grade, std::string(9 - grade.size(), ' '), topic,
                        std::string(13 - topic.size(), ' '), text, '\n')));
  }
  static void ok(std::string_view topic, std::string_view text) { line("ok", topic, text); }
  static void warn(std::string_view topic, std::string_view text, std::string_view remedy) {
    line("warning", topic, text);
    line("", "  remedy", remedy);
  }
  void fail(std::string_view topic, std::string_view text, std::string_view remedy) {
    ++problems_;
    line("PROBLEM", topic, text);
    if (!remedy.empty()) line("", "  remedy", remedy);
  }

  bool check_installation() {
    try {
      ok("layer", installed(Component::layer).string());
      ok("executor", installed(Component::executor).string());
    } catch (const std::runtime_error& error) {
      fail("installation", error.what(), "");
      return false;
    }
    const SharedLedger trial;
    trial.end_with_last_user();
    if (trial.id() < 0)
      fail("checker", "no System V shared memory can be had", "raise kernel.shmmni");
    return true;
  }

  void check_privileges(const fs::path& application) {
    if ((fs::status(application).permissions() & (fs::perms::set_uid | fs::perms::set_gid)) !=
        fs::perms::none)
      warn("application", "the layer stays out of a program that raises its privileges",
           "check a copy without the set-user-ID and set-group-ID bits");
  }

  void check_loader(const std::optional<fs::path>& application) {
    const auto own = application ? loader_of(*application, current_environment()) : std::nullopt;
    if (application)
      ok("application",
         cat(application->string(), own ? cat(" uses ", *own)
                                        : cat(" links no loader itself; trying ", kLoaderName,
                                              ", which its children and plug-ins would get")));
    const std::string loader = own.value_or(kLoaderName);
    const LoaderProbe& probe = probe_loader(loader);
    if (probe.file.empty()) return fail("loader", probe.problem, "install ocl-icd-libopencl1");
    if (probe.loaded_layer)
      ok("loader", cat(probe.file.string(), " loaded the layer"));
    else if (!probe.honours_layers)
      fail("loader",
           cat(probe.file.string(), " ignores layers (OPENCL_LAYERS), so nothing would be checked"),
           loader_remedy());
    else
      fail("loader", cat(probe.file.string(), " stopped before it came to its layers"),
           "mend the drivers, as below");
    for (const std::string& device : probe.devices) ok("device", device);
    if (probe.devices.empty())
      fail("device", "the loader finds no device, or a driver crashed it",
           "install your device's OpenCL driver, and check /etc/OpenCL/vendors and "
           "OCL_ICD_VENDORS");
  }

  void check_own_loaders(const fs::path& application) {
    if (has_own_loader(application))
      fail("loader", cat(application.string(), " has a loader linked into it that ignores layers"),
           "link the program against a shared libOpenCL");
    for (const fs::path& library : libraries_with_own_loader(application, current_environment()))
      fail("loader",
           cat(library.string(),
               " has a loader of its own that ignores layers, so OPENCL_LAYERS "
               "alone would check none of its launches"),
           drop_in_remedy());
  }

  static std::string drop_in_remedy() {
    return cat("use `clshadow run`, which puts the drop-in library in front, or set LD_PRELOAD=",
               shell_word(installed(Component::drop_in).string()));
  }

  static std::string loader_remedy() {
    const auto good = find_good_loader();
    if (!good) return drop_in_remedy();
    return cat("use `clshadow run`, which puts ocl-icd or its like in front, or set LD_PRELOAD=",
               shell_word(good->string()));
  }

  // Loaders pass over a layer that is not there without a word.
  void check_layers_variable() {
    const std::string layers = variable("OPENCL_LAYERS").value_or("");
    for (const std::string_view layer : split(layers, ':'))
      if (contains(layer, "/") && !can_read(layer))
        fail("layers", cat("OPENCL_LAYERS names ", layer, ": ", error_text()),
             cat("mend the path; clshadow's layer is ", installed(Component::layer).string()));
  }

  void check_shadow() {
    Executor* shadow = drivers_.shadow();
    if (!shadow) return fail("shadow", drivers_.shadow_problem(), "");
    if (const auto problem = trial_problem(*shadow, loaded_.settings.timeout))
      fail("shadow", *problem,
           "try another `shadow`, or --confine=false, and see that ~/.cache is writable");
    else
      ok("shadow", cat(shadow->label(), " ran a kernel"));
    for (Executor* other : drivers_.other_cpus()) ok("second CPU", other->label());
    check_confinement(shadow->opened());
  }

  void check_confinement(const DeviceOpened& shadow) const {
    if (!loaded_.settings.confine) return ok("confinement", "off, as `confine` asks");
    if (shadow.network_denied && shadow.writes_denied)
      return ok("confinement", "the shadow has no network, and writes only to its cache");
    warn("confinement",
         cat("the shadow ", shadow.network_denied ? "has no" : "has the", " network, and writes ",
             shadow.writes_denied ? "only to its cache" : "wherever you can"),
         "use Linux 5.19 or later with seccomp and Landlock, or replay only captures you trust");
  }

  void check_engine() {
    const Seconds limit = loaded_.settings.timeout;
    const EngineReport report = drivers_.engine().run(
        {trial_launch({}),
         "",
         {.wants_output = true, .budget = limit.count(), .patience = limit.count()}},
        limit);
    if (report.completed && report.after.at(0).view() == bytes_of(kAnswer))
      return ok("engine", "it compiled and audited a kernel");
    fail("engine",
         report.completed ? "it got a trivial kernel wrong"
                          : cat("no kernel can be audited, because ", report.gap),
         "install clshadow again, with the packages clang-16 and libclang-cpp16");
  }

  void check_simulator() {
    const std::string& choice = loaded_.settings.simulator;
    if (choice == "off") return ok("simulator", "off, as `simulator` asks");
    Executor* simulator = drivers_.simulator();
    if (!simulator && choice == "auto") return ok("simulator", "none; Oclgrind is optional");
    const auto problem =
        simulator ? trial_problem(*simulator, loaded_.settings.timeout) : "Oclgrind was not found";
    if (!problem) return ok("simulator", cat(simulator->label(), " ran a kernel"));
    if (choice == "auto")
      return warn("simulator", *problem, "install oclgrind again, or set `simulator` to off");
    fail("simulator", *problem, "point `simulator` at liboclgrind-rt-icd.so, or set it to auto");
  }

  void check_clang() {
    const fs::path clang = clang_program();
    const std::string version = output_of({clang, "--version"}, current_environment());
    if (clang_header_folder().empty())
      fail("clang", "its OpenCL headers are missing, so kernels cannot be read",
           "install the clang-N package that matches libclang");
    else if (version.empty())
      fail("clang", "the program is missing, so rounding cannot be measured",
           "install the clang-N package that matches libclang");
    else
      ok("clang", cat(clang.string(), ", ", version.substr(0, version.find('\n'))));
  }

  void check_out() {
    if (loaded_.settings.out.empty()) return;
    fs::path existing = fs::absolute(loaded_.settings.out);
    std::error_code ignored;
    while (!fs::exists(existing, ignored)) existing = existing.parent_path();
    if (!fs::is_directory(existing) || !can_write_in(existing))
      fail("settings", cat("cannot write under ", existing.string()),
           "set `out` to a writable folder");
  }

  void check_settings() {
    for (const std::string& error : loaded_.errors) fail("settings", error, "");
    for (const std::string& warning : loaded_.warnings) fail("settings", warning, "");
    check_out();
    print("\nSettings in force\n" + settings_in_force(loaded_, "  "));
  }

  const LoadedSettings& loaded_;
  Drivers drivers_;
  uint64_t problems_ = 0;
};

}  // namespace

int doctor(const std::string& application, const Flags& flags) {
  std::optional<fs::path> program;
  if (!application.empty()) {
    program = find_program(application);
    if (!program) program = find_program("./" + application);
    if (!program) throw WrongCall(cat("cannot find the program `", application, '`'));
    program = interpreter_of(*program);
  }
  const LoadedSettings loaded = load_settings(flags);
  return Doctor(loaded).examine(program);
}

}  // namespace clshadow
