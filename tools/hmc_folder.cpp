#include "hmc_folder.hpp"

#include "comm/draft_file.hpp"
#include "comm/shared_file.hpp"
#include "core/error.hpp"
#include "quarks/link_files.hpp"

#include <fcntl.h>
#include <nlohmann/json.hpp>
#include <sys/file.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace quiver {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Interval, lower, upper)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StepTrial, steps, delta_h)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ChainState, trajectories, steps, trials, hasenbusch, multigrid_below, ranges,
                                   failures)

namespace program {
namespace {

namespace fs = std::filesystem;

constexpr int state_version = 1;
constexpr const char* state_name = "state.json";
constexpr const char* log_name = "log.jsonl";

std::string json_line(const LogLine& line) {
  const Trajectory& made = line.made;
  nlohmann::ordered_json json{{"trajectory", line.number},     {"thermalising", line.thermalising},
                              {"steps", made.steps},           {"delta_h", made.delta_h},
                              {"accepted", made.accepted},     {"plaquette", line.plaquette},
                              {"iterations", made.iterations}, {"seconds", line.seconds}};
  if (!made.failure.empty()) json["failure"] = made.failure;
  if (!line.file.empty()) json["file"] = line.file;
  return json.dump() + "\n";
}

bool is_sound(const ChainState& state) {
  const auto in_order = [](const Interval& range) { return range.lower >= 0 && range.lower <= range.upper; };
  return state.trajectories >= 0 && state.steps >= 1 && state.steps <= most_steps && state.hasenbusch.size() <= 32 &&
         std::ranges::is_sorted(state.hasenbusch) && std::ranges::all_of(state.ranges, in_order);
}

} // namespace

HmcFolder::HmcFolder(const Job& job, const HmcFile& file) : job_(job), file_(file) {
  std::string text;
  on_first_rank([&] { text = open_and_read_state(); });
  job.comm().broadcast(text);
  if (text.empty()) return;
  try {
    const nlohmann::json saved = nlohmann::json::parse(text);
    require(saved.at("version") == state_version, "'{}' has version {}, and this program reads version {}",
            path_of(state_name), saved.at("version").dump(), state_version);
    for (const auto& [key, value] : file.identity())
      require(saved.at("parameters").at(key) == value,
              "{}{} is {}, but the ensemble in '{}' was begun with {}; restore it, or name another output",
              file.place_of(key), key, value, file.folder, saved.at("parameters").at(key).get<std::string>());
    found_ = saved.at("chain").get<ChainState>();
    log_bytes_ = saved.at("log_bytes");
  } catch (const nlohmann::json::exception& error) {
    fail("'{}' is damaged: {}", path_of(state_name), error.what());
  }
  require(is_sound(*found_) && log_bytes_ >= 0, "'{}' is damaged: its numbers are out of range", path_of(state_name));
  on_first_rank([&] { tidy(); });
}

HmcFolder::~HmcFolder() {
  if (log_ >= 0) close(log_);
}

std::string HmcFolder::path_of(std::string_view name) const { return fs::path(file_.folder) / name; }
std::string HmcFolder::checkpoint_path(int trajectories) const {
  return path_of(fmt::format("checkpoint-{}.ildg", trajectories));
}
std::string HmcFolder::configuration_name(int trajectory) { return fmt::format("links-{:06}.ildg", trajectory); }

void HmcFolder::on_first_rank(const std::function<void()>& step) const {
  job_.comm().fail_together([&] {
    if (job_.prints()) step();
  });
}

// Some cluster file systems have no locks.
std::string HmcFolder::open_and_read_state() {
  std::error_code error;
  fs::create_directories(file_.folder, error);
  require(!error, "{}cannot make the folder '{}': {}", file_.place_of("output"), file_.folder, error.message());
  log_ = open(path_of(log_name).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  check_system(log_ >= 0, "write", path_of(log_name));
  require(flock(log_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK, "another job is working in '{}'", file_.folder);
  if (fs::exists(path_of(state_name))) {
    const InputFile state(path_of(state_name));
    require(state.size() > 0, "'{}' is damaged: it is empty", state.path());
    return state.read_up_to(state.size(), 0);
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(file_.folder)) {
    const std::string name = entry.path().filename();
    const bool is_ours =
        name.starts_with("links-") || (name.starts_with("checkpoint-") && entry.path() != checkpoint_path(0));
    require(!is_ours && (name != log_name || entry.file_size() == 0),
            "{}'{}' holds {} but no {}, so it cannot be taken up; name another output", file_.place_of("output"),
            file_.folder, name, state_name);
  }
  return "";
}

// A kill can leave the next trajectory's line and checkpoint, the last one's checkpoint, and a draft.
void HmcFolder::tidy() const {
  const std::string log = path_of(log_name);
  require(static_cast<std::int64_t>(fs::file_size(log)) >= log_bytes_,
          "'{}' has {} bytes, but had {} at the checkpoint; restore it", log, fs::file_size(log), log_bytes_);
  check_system(ftruncate(log_, log_bytes_) == 0, "write", log);
  const int made = found_.value_or(ChainState{}).trajectories;
  if (fs::exists(checkpoint_path(made))) fs::remove(checkpoint_path(made - 1));
  for (const fs::directory_entry& entry : fs::directory_iterator(file_.folder))
    if (entry.path().filename().string().starts_with("quiver-") && entry.path().extension() == ".partial")
      fs::remove(entry);
}

void HmcFolder::save(const GaugeField& links, const ChainState& state, const std::optional<LogLine>& line) {
  write_links(checkpoint_path(state.trajectories), OutputFormat::ildg, links);
  if (line && !line->file.empty()) write_links(path_of(line->file), OutputFormat::ildg, links);
  on_first_rank([&] {
    const std::string text = line ? json_line(*line) : "";
    for (std::string_view rest = text; !rest.empty();) {
      const ssize_t written = pwrite(log_, rest.data(), rest.size(), log_bytes_);
      check_system(written > 0, "write", path_of(log_name));
      rest.remove_prefix(written);
      log_bytes_ += written;
    }
    check_system(fsync(log_) == 0, "write", path_of(log_name));
  });
  const nlohmann::json saved{
      {"version", state_version}, {"parameters", file_.identity()}, {"chain", state}, {"log_bytes", log_bytes_}};
  std::string text = saved.dump(2) + "\n";
  job_.comm().broadcast(text);
  OutputFile out(path_of(state_name), job_.comm());
  out.write(text, 0);
  out.commit();
  on_first_rank([&] { fs::remove(checkpoint_path(state.trajectories - 1)); });
}

std::vector<LogLine> HmcFolder::log() const {
  std::vector<LogLine> lines;
  on_first_rank([&] {
    std::ifstream stream(path_of(log_name));
    for (std::string text; std::getline(stream, text);) try {
        const nlohmann::json json = nlohmann::json::parse(text);
        const double delta_h = json.at("delta_h").is_null() ? HUGE_VAL : json.at("delta_h").get<double>();
        lines.push_back({json.at("trajectory"),
                         json.at("thermalising"),
                         {json.at("steps"), delta_h, json.at("accepted"), json.at("iterations"), ""},
                         json.at("plaquette"),
                         json.at("seconds"),
                         ""});
      } catch (const nlohmann::json::exception& error) {
        fail("line {} of '{}' is damaged: {}", lines.size() + 1, path_of(log_name), error.what());
      }
  });
  return lines;
}

} // namespace program
} // namespace quiver
