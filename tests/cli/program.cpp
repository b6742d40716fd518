#include "cli/program.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>

namespace quiver::test {
namespace {

namespace fs = std::filesystem;

std::string contents(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

std::string program_path() {
  return fs::absolute(variable("QUIVER_PROGRAM", fs::read_symlink("/proc/self/exe").replace_filename("quiver")));
}

} // namespace

Words words(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

Words operator+(Words a, const Words& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

std::string variable(const char* name, const std::string& fallback) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : fallback;
}

void Outcome::require_success() const {
  if (status != 0) throw std::runtime_error("quiver ended with status " + std::to_string(status) + ":\n" + err);
}

nlohmann::json Outcome::json() const {
  require_success();
  return nlohmann::json::parse(out);
}

Program::Program() : folder_(fs::absolute(testing::TempDir() + "quiver-cli-XXXXXX")) {
  if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("cannot make the folder " + folder_);
  fs::create_directory(folder_ + "/work");
  setenv("QUDA_ENABLE_TUNING", "0", 0);
}

Program::~Program() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

Outcome Program::run(const Words& arguments, int ranks, const Words& prefix) const {
  const Words mpirun =
      ranks > 1 ? words(variable("QUIVER_MPIRUN", "mpirun -n") + " " + std::to_string(ranks)) : Words{};
  Words command = prefix + mpirun + words(variable("QUIVER_LAUNCHER", "")) + Words{program_path()} + arguments;
  std::vector<char*> argv(command.size() + 1);
  std::ranges::transform(command, argv.begin(), [](std::string& word) { return word.data(); });

  const std::string out = folder_ + "/out";
  const std::string err = folder_ + "/err";
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_addchdir_np(&actions, (folder_ + "/work").c_str());
  pid_t child = 0;
  const int error = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + command[0]);
  int status = 0;
  waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), contents(out), contents(err)};
}

void Program::generate(const std::string& name, const std::string& options, int ranks) const {
  run("generate --dim 4 2 6 8 --beta 5.9 --sweeps 4 --overrelax 1 --out " + name + " " + options, ranks)
      .require_success();
}

std::string Program::read(const std::string& name) const { return contents(folder_ + "/work/" + name); }

void Program::write(const std::string& name, const std::string& bytes) const {
  std::ofstream(folder_ + "/work/" + name, std::ios::binary) << bytes;
}

std::set<std::string> Program::files() const {
  std::set<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder_ + "/work")) names.insert(entry.path().filename());
  return names;
}

} // namespace quiver::test
