#include "tune/folder.hpp"

#include "core/log.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>
#include <thread>

namespace quiver {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view temporary_prefix = ".quiver_temporary.";

std::string last_error() { return std::generic_category().message(errno); }

bool write_new_file(const std::string& path, std::string_view text) {
  std::FILE* file = std::fopen(path.c_str(), "wx");
  if (file == nullptr) return false;
  const bool written = std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0 &&
                       fsync(fileno(file)) == 0;
  return std::fclose(file) == 0 && written;
}

} // namespace

LockedFolder::LockedFolder(std::string path, std::chrono::milliseconds patience) : path_(std::move(path)) {
  // NFS locks only files that are open for writing, but another user's file may not allow that.
  const std::string lock_path = path_ + "/quiver_tunecache.lock";
  lock_ = open(lock_path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (lock_ < 0) lock_ = open(lock_path.c_str(), O_RDONLY | O_CLOEXEC);

  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (flock(lock_, LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK && errno != EINTR) return;
    if (std::chrono::steady_clock::now() >= deadline) {
      close(lock_);
      throw FolderBusy(fmt::format("a running process has held {} for over {} ms", lock_path, patience.count()));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  remove_temporaries();
}

LockedFolder::~LockedFolder() {
  if (lock_ < 0) return;
  flock(lock_, LOCK_UN); // closing is not enough if the calling program has forked meanwhile
  close(lock_);
}

// While we hold the lock, every temporary file is a dead process's.
void LockedFolder::remove_temporaries() const {
  std::error_code ignored;
  for (fs::directory_iterator file(path_, ignored); file != fs::directory_iterator(); file.increment(ignored))
    if (file->path().filename().string().starts_with(temporary_prefix)) fs::remove(file->path(), ignored);
}

void LockedFolder::replace(const std::string& name, std::string_view text) const {
  const std::string target = path_ + "/" + name;
  const std::string temporary =
      fmt::format("{}/{}{}.{:08x}", path_, temporary_prefix, getpid(), std::random_device()());
  if (write_new_file(temporary, text) && std::rename(temporary.c_str(), target.c_str()) == 0) return;
  const std::string reason = last_error();
  unlink(temporary.c_str());
  fail("cannot write {}: {}", target, reason);
}

std::string read_from_folder(const std::string& folder, const std::string& name, std::size_t limit) {
  require(!folder.empty(), "QUDA_RESOURCE_PATH is not set");
  require(fs::is_directory(folder), "QUDA_RESOURCE_PATH is '{}', which is not an existing folder", folder);
  const std::string path = folder + "/" + name;
  if (!fs::exists(path)) return {};
  require(fs::is_regular_file(path), "{} is not a file", path);
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  if (!file) fail("cannot read {}: {}", path, last_error());
  std::string text(std::min(static_cast<std::size_t>(file.tellg()), limit), '\0');
  if (!file.seekg(0).read(text.data(), std::ssize(text))) fail("cannot read {}: {}", path, last_error());
  return text;
}

void warn_about_folder(Log& log, std::string_view consequence, const std::exception& cause) noexcept {
  try {
    log.warn_once("resource folder", fmt::format("{}: {}", consequence, cause.what()));
  } catch (const std::exception&) {
    // There is not even memory for the warning.
  }
}

std::string as_cell(std::string text) {
  const auto is_control = [](unsigned char c) { return c < ' '; };
  std::replace_if(text.begin(), text.end(), is_control, '?');
  return text;
}

} // namespace quiver
