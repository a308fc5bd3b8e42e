#pragma once

#include <string>
#include <vector>

#include "config/settings.h"

// The subcommands. Each returns its exit status, or throws WrongCall.
namespace clshadow {

struct RunOptions {
  std::vector<std::string> command;
  bool preload_loader = false;
};
int run(const RunOptions& options, const Flags& flags);

int doctor(const std::string& application, const Flags& flags);

struct ReplayOptions {
  std::vector<std::string> paths;
  std::string shard = "1/1";
  std::string device;
  std::string source;
  bool debug = false;
};
int replay(const ReplayOptions& options, const Flags& flags);
int debug(const ReplayOptions& options, const Flags& flags);

struct InspectOptions {
  std::string capture;
  std::string folder;
  bool json = false;
};
int inspect(const InspectOptions& options, const Flags& flags);

struct DiffOptions {
  std::string a;
  std::string b;
};
int diff(const DiffOptions& options, const Flags& flags);

struct ReproduceOptions {
  std::string capture;
  std::string folder;
  bool whole = false;
  bool reduce = false;
};
int reproduce(const ReproduceOptions& options, const Flags& flags);

struct ReportOptions {
  std::vector<std::string> paths;
  std::string format = "text";
  std::string project;
  std::string file;
};
int report(const ReportOptions& options);

struct SettingsOptions {
  bool markdown = false;
  bool toml = false;
};
int show_settings(const SettingsOptions& options, const Flags& flags);

}  // namespace clshadow
