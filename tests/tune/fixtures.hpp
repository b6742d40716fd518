// A scratch resource folder, a log that can be read back, and a kernel that counts its launches in memory.
#pragma once

#include "comm/communicator.hpp"
#include "core/log.hpp"
#include "core/options.hpp"
#include "tune/cache.hpp"
#include "tune/profile.hpp"
#include "tune/tuner.hpp"

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <sstream>

namespace quiver::test {

class ScratchFolder {
public:
  ScratchFolder() { require(mkdtemp(path.data()) != nullptr, "cannot make {}", path); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::permissions(path, std::filesystem::perms::owner_all, ignored);
    std::filesystem::remove_all(path, ignored);
  }

  [[nodiscard]] std::string read(const std::string& name = cache_file_name) const {
    return (std::ostringstream() << std::ifstream(path + "/" + name).rdbuf()).str();
  }
  void write(const std::string& text, const std::string& name = cache_file_name) const {
    std::ofstream(path + "/" + name) << text;
  }
  [[nodiscard]] std::vector<std::string> files() const {
    std::vector<std::string> names;
    for (const auto& file : std::filesystem::directory_iterator(path)) names.push_back(file.path().filename());
    return names;
  }
  [[nodiscard]] Options options() const {
    Options result;
    result.resource_path = path;
    return result;
  }

  std::string path = testing::TempDir() + "quiver_tune_XXXXXX";
};

class CapturedLog : public Log {
public:
  CapturedLog() { stream = open_memstream(&text_, &size_); }
  CapturedLog(const CapturedLog&) = delete;
  CapturedLog& operator=(const CapturedLog&) = delete;
  ~CapturedLog() {
    std::fclose(stream);
    std::free(text_);
  }

  [[nodiscard]] std::string text() const { return size_ > 0 ? text_ : ""; }
  [[nodiscard]] int warnings() const {
    std::istringstream lines(text());
    int count = 0;
    for (std::string line; std::getline(lines, line);) count += line.starts_with("WARNING") ? 1 : 0;
    return count;
  }

private:
  char* text_ = nullptr;
  std::size_t size_ = 0;
};

inline Device& the_device() {
  static Device device(0);
  return device;
}

// Adds one to a number in memory, so a launch too many shows.
class Increment : public Tunable {
public:
  explicit Increment(std::string name, std::string volume = "8x8x8x8")
      : id{std::move(volume), std::move(name), "rows=4"} {
    search_space.range = {4096, 4};
    search_space.variants = 2;
    *memory_.as<int>() = 0;
  }

  [[nodiscard]] TuneKey key() const override { return id; }
  [[nodiscard]] Work work() const override { return {activity, 10, 100}; }
  [[nodiscard]] SearchSpace space() const override { return search_space; }
  [[nodiscard]] int resident_blocks(const LaunchParam& p) const override {
    return p.block_items * p.block_rows <= most_threads ? 1 : 0;
  }
  [[nodiscard]] std::vector<std::span<std::byte>> overwritten() const override {
    return {{memory_.data(), claimed_bytes}};
  }
  void launch(const LaunchParam& param) override {
    EXPECT_EQ(resident_blocks(param), 1);
    the_device().synchronize();
    ++*memory_.as<int>();
    launched.push_back(param);
    if (also) also(param);
  }

  [[nodiscard]] int value() const { return *memory_.as<int>(); }

  TuneKey id;
  SearchSpace search_space;
  Activity activity = Activity::blas;
  int most_threads = 512;
  std::size_t claimed_bytes = sizeof(int);
  std::function<void(const LaunchParam&)> also;
  std::vector<LaunchParam> launched;

private:
  Buffer memory_ = the_device().allocate(sizeof(int), Memory::pinned);
};

// One run of a program.
struct Job {
  explicit Job(const Options& options, const Communicator& ranks = {})
      : tuner(the_device(), ranks, options, log, profile) {}

  // Launches the named kernels, checks their results, saves, and returns the number of searches so far.
  int run(std::initializer_list<const char*> names, const char* volume = "8x8x8x8") {
    for (const char* name : names) {
      Increment kernel(name, volume);
      tuner.run(kernel);
      EXPECT_EQ(kernel.value(), 1) << name;
    }
    tuner.save();
    return tuner.tuned_count();
  }

  CapturedLog log;
  Profile profile;
  Tuner tuner;
};

} // namespace quiver::test
