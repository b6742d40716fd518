#include "campaign.hpp"

#include "comm/shared_file.hpp"
#include "core/error.hpp"
#include "gauge/transform.hpp"
#include "outputs.hpp"

#include <filesystem>
#include <set>

namespace quiver::program {
namespace {

std::vector<GaugeHeader> headers_of(const GaugeFiles& files) {
  std::vector<GaugeHeader> headers;
  std::set<std::filesystem::path> seen;
  for (const std::string& path : files.paths) {
    headers.push_back(read_gauge_header(path, files.extents));
    require(seen.insert(std::filesystem::canonical(path)).second, "'{}' is given twice", path);
    require(headers.back().extents == headers[0].extents, "'{}' has the lattice {}, and '{}' has {}; run them apart",
            path, to_string(headers.back().extents), headers[0].path, to_string(headers[0].extents));
  }
  return headers;
}

} // namespace

Campaign::Campaign(const JobRequest& request, const GaugeFiles& files, std::vector<Task> tasks, int reach)
    : files_(files), tasks_(std::move(tasks)), headers_(headers_of(files)),
      job_(request, headers_.at(0).extents, reach) {
  if (files_.folder) check_outputs();
}

std::string Campaign::path_for(const GaugeHeader& header, const Task& task, const char* ending) const {
  const std::string name = std::filesystem::path(header.path).filename();
  return std::filesystem::path(files_.folder.value_or("")) / fmt::format("{}.{}.{}", name, task.tag, ending);
}

void Campaign::check_outputs() const {
  namespace fs = std::filesystem;
  job_.comm().fail_together([&] {
    std::map<fs::path, std::string> names;
    std::set<fs::path> inputs;
    for (const GaugeHeader& header : headers_) {
      const auto [other, is_new] = names.emplace(fs::path(header.path).filename(), header.path);
      require(is_new, "'{}' and '{}' have the same name, so their results would too; give each its own --out",
              other->second, header.path);
      inputs.insert(fs::canonical(header.path));
    }
    for (const GaugeHeader& header : headers_)
      for (const Task& task : tasks_)
        require(!task.writes_links ||
                    !inputs.contains(fs::weakly_canonical(fs::absolute(path_for(header, task, "ildg")))),
                "the result for '{}' would replace the input '{}'; choose another --out", header.path,
                path_for(header, task, "ildg"));
    std::error_code error;
    if (job_.prints()) fs::create_directories(files_.folder.value_or(""), error);
    require(!error, "cannot make the folder '{}': {}", files_.folder.value_or(""), error.message());
  });
  for (const GaugeHeader& header : headers_)
    for (const Task& task : tasks_) read_record(job_, path_for(header, task, "json"), task.parameters);
}

std::optional<Json> Campaign::finished(const GaugeHeader& header, const Task& task, const Json& identity) const {
  if (!files_.folder) return {};
  const std::string path = path_for(header, task, "json");
  std::optional<Json> record = read_record(job_, path, task.parameters);
  if (!record) return {};
  const Json checksum = record->value("/gauge/checksum"_json_pointer, Json());
  require(checksum == identity.at("checksum") && record->contains("results"),
          "'{}' is for links with the checksum {}, and '{}' has {}; choose another --out", path, text_of(checksum),
          header.path, text_of(identity.at("checksum")));
  if (task.writes_links && !file_exists(job_, path_for(header, task, "ildg"))) return {};
  return record;
}

Json Campaign::compute(const GaugeHeader& header, std::size_t task, const Begin& begin, Measure& measure) try {
  if (files_.folder)
    OutputFile(path_for(header, tasks_[task], "json"), job_.comm()).reserve(1); // a bad folder shows now
  links_output_ = {path_for(header, tasks_[task], "ildg"), OutputFormat::ildg, {}};
  Outputs outputs(job_.comm());
  if (tasks_[task].writes_links) outputs.claim_fields(links_output_.path, 1, bytes_of(job_, links_output_));
  progress_.emplace(job_.prints());
  show("reading");
  if (!measure) {
    GaugeField links = load_links(job_, header).on_device;
    reunitarise(links);
    measure = begin(links);
  }
  Json results = measure(task);
  progress_.reset();
  (void)outputs.commit();
  return results;
} catch (const Error& error) {
  if (std::string_view(error.what()).find(header.path) != std::string_view::npos) throw;
  fail("'{}': {}", header.path, error.what());
}

void Campaign::run(const Begin& begin, const std::function<std::string(const Json&)>& describe) {
  for (std::size_t file = 0; file < headers_.size(); file++) {
    const GaugeHeader& header = headers_[file];
    const Json identity = identity_of(job_, header);
    place_ = fmt::format("file {} of {}", file + 1, headers_.size());
    Measure measure;
    for (std::size_t k = 0; k < tasks_.size(); k++) {
      const std::string path = path_for(header, tasks_[k], "json");
      std::optional<Json> record = finished(header, tasks_[k], identity);
      if (!record) {
        record = new_record(tasks_[k].parameters);
        record->update({{"gauge", identity}, {"results", compute(header, k, begin, measure)}});
        if (files_.folder) write_record(job_, path, *record);
      }
      try {
        const std::string text = describe(*record);
        files_.json ? records_.push_back(*record) : job_.print(text);
      } catch (const Json::exception& error) {
        fail("'{}' is damaged: {}", path, error.what());
      }
    }
  }
}

void Campaign::write(const GaugeField& links) const { write_gauge(links_output_, links); }

FixedGauge Campaign::fix_gauge(const GaugeField& links, const GaugeFixing& how, const char* advice) {
  FixedGauge fixed = quiver::fix_gauge(links, how, [&](int step, const GaugeQuality& quality) {
    show(fmt::format("fixing the gauge, step {}, theta {:.1e}", step, quality.theta));
  });
  require(fixed.converged, "the gauge is not fixed: theta is {:.2e} after {} steps, and should be below {}{}",
          fixed.quality.theta, fixed.steps, how.tolerance, advice);
  return fixed;
}

int Campaign::conclude(Json summary, const std::string& text) const {
  summary["records"] = records_;
  if (files_.json || !text.empty()) job_.print(files_.json ? text_of(summary, -1) : text);
  return EXIT_SUCCESS;
}

void Campaign::show(const std::string& progress) {
  if (progress_) progress_->show(fmt::format("{}: {}", place_, progress));
}

} // namespace quiver::program
